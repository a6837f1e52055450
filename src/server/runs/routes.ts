import Type, { type Static } from 'typebox';
import { can, requireRight, type Actor } from '../access/actor.js';
import type { Db } from '../database/tables.js';
import { found } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields, IN_STACK, Name, numberBefore, Page, pageOf, PAGING, STACK_URL } from '../http/schemas.js';
import { diffSources, FileChange } from '../programs/source-diff.js';
import { Digest, readSource } from '../programs/sources.js';
import { changeQueue } from '../queue/jobs.js';
import { allowing, findStack, type StackRow } from '../stacks/stacks.js';
import { BRIEF_COLUMNS, briefOf, describeRun } from './describe-runs.js';
import { requestRun } from './request-run.js';
import { findRun, inputOf } from './runs.js';
import { IN_RUN, Operation, Run, RUN_URL, RunBrief, RunRequest, Status } from './schemas.js';

/** It has room for the state of an import. */
const REQUEST_LIMIT = 32 * 2 ** 20;

const FILTER = { ...PAGING, status: Type.Optional(Status), operation: Type.Optional(Operation) };
const RunPage = Page(RunBrief);

const SourceChanges = Fields({
  /** The program that was deployed when the plan began. Left out if there was none. */
  base: Type.Optional(Fields({ digest: Digest, folder: Type.String() })),
  files: Type.Array(FileChange),
});
export type SourceChanges = Static<typeof SourceChanges>;

async function listRuns(
  db: Db,
  actor: Actor,
  query: Static<Type.TObject<typeof FILTER>> & { readonly project?: string; readonly stack?: string },
): Promise<Static<typeof RunPage>> {
  let stacks = db.selectFrom('stacks').where(allowing(actor, 'read'));
  if (query.project) stacks = stacks.where('project', '=', query.project);
  if (query.stack) stacks = stacks.where('name', '=', query.stack);
  let rows = db.selectFrom('runs').select(BRIEF_COLUMNS).where('stack', 'in', stacks.select('id'));
  if (query.status) rows = rows.where('status', '=', query.status);
  if (query.operation) rows = rows.where('operation', '=', query.operation);
  const page = await pageOf(
    rows.where('id', '<', numberBefore(query.after)).orderBy('id', 'desc'),
    query,
    ({ id }) => id,
  );
  const ids = ['', ...new Set(page.items.map(({ stack }) => stack))];
  const owners = await db.selectFrom('stacks').selectAll().where('id', 'in', ids).execute();
  const byId = new Map<string, StackRow>(owners.map((stack) => [stack.id, stack]));
  const items = page.items.flatMap((run) => {
    const stack = byId.get(run.stack);
    return stack ? briefOf(actor, stack, run) : [];
  });
  return { ...page, items };
}

export const RUN_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/runs',
    summary: 'List the runs of all stacks that the caller may see, the newest first',
    access: 'signed-in',
    query: { ...FILTER, project: Type.Optional(Name) },
    response: RunPage,
    handle: ({ server, actor, query }) => listRuns(server.db, actor, query),
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/runs`,
    summary: "List a stack's runs, the newest first",
    access: 'read',
    params: IN_STACK,
    query: FILTER,
    response: RunPage,
    async handle({ server: { db }, actor, params, query }) {
      await findStack(db, params);
      return listRuns(db, actor, { ...query, ...params });
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/runs`,
    summary: 'Ask for a run. It is planned, approved if it must be, and then applied',
    access: 'request',
    params: IN_STACK,
    body: RunRequest,
    bodyLimit: REQUEST_LIMIT,
    response: Run,
    handle: ({ server, actor, params, body }) =>
      changeQueue(server, params, async (tx, stack) =>
        describeRun(server, tx, actor, stack, await requestRun(server, tx, actor, stack, body)),
      ),
  }),
  route({
    method: 'GET',
    url: RUN_URL,
    summary: 'Get a run, with its plan and its result',
    access: 'read',
    params: IN_RUN,
    response: Run,
    handle: async ({ server, actor, params }) =>
      describeRun(server, server.db, actor, await findStack(server.db, params), await findRun(server.db, params)),
  }),
  route({
    method: 'GET',
    url: `${RUN_URL}/diff`,
    summary: "Get how a run's source differs from the deployed one. It is for approvers and deployers",
    access: 'request',
    params: IN_RUN,
    response: SourceChanges,
    async handle({ server, actor, params }) {
      const run = await findRun(server.db, params);
      if (!can(actor, 'change-program', params)) requireRight(actor, 'approve', params);
      const { folder } = found(inputOf(server, run).base, `diff for run ${run.number}, since its plan has not begun`);
      const source = run.base_source;
      const base = source !== null && { base: { digest: source, folder } };
      if (base && source === run.source) return { ...base, files: [] };
      const before = base ? await readSource(server, run.stack, source) : undefined;
      return { ...base, files: await diffSources(before, await readSource(server, run.stack, run.source)) };
    },
  }),
];
