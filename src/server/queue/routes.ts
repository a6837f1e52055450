/** What runners call. */
import Type, { type Static } from 'typebox';
import type { Job } from '../../jobs/protocol.js';
import type { ReportedDiagnostic } from '../../report/report.js';
import { conflict } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Described, Done, Fields, Page, Text, Time, timeOf } from '../http/schemas.js';
import { ANY_TEXT } from '../http/validate.js';
import { waitFor } from '../http/waiting.js';
import { Commit } from '../programs/deployment.js';
import { readSource, saveSource, sealSource, SOURCE_LIMIT, ZIP, Zip } from '../programs/sources.js';
import { QUEUE } from './jobs.js';
import { changeJob, claimJob, endJob, heldJob, leaseSeconds, ownerOf, renewLease } from './leases.js';
import { isOnline } from './runners.js';

const JOB_URL = '/api/jobs/:id';
const IN_JOB = { id: Text(100) };
const MOST_RUNNERS = 1000;

export const Diagnostics = Type.Unsafe<readonly ReportedDiagnostic[]>(
  Type.Array(Type.Object({ severity: Type.Enum(['error', 'warning']), code: Text(100), message: Type.String() })),
);

const Runner = Fields({
  name: Type.String(),
  /** As the audit log names its token. */
  actor: Type.String(),
  version: Type.String(),
  isolated: Type.Boolean(),
  builtIn: Type.Boolean(),
  online: Type.Boolean(),
  seen: Time,
  /** The stacks on which it has a job now. */
  stacks: Type.Array(Type.String()),
});
export type Runner = Static<typeof Runner>;

export const QUEUE_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: '/api/jobs/claim',
    summary: 'Take the next job, waiting for one if there is none',
    access: 'take-jobs',
    body: Fields({
      runner: Text(200),
      version: Text(100),
      isolated: Type.Boolean(),
      builtIn: Type.Boolean(),
      live: Type.Optional(Type.Boolean()),
      waitSeconds: Type.Number({ minimum: 0, maximum: 60 }),
    }),
    response: Fields({ job: Type.Optional(Described<Job>('The job, with its token')) }),
    async handle({ server, actor, body, reply }) {
      const stop = waitFor(server, reply, body.waitSeconds);
      const token = server.db
        .selectFrom('tokens')
        .select('id')
        .where('id', '=', actor.token ?? '');
      const flags = { isolated: Number(body.isolated), built_in: Number(body.builtIn) };
      const row = { name: body.runner, token_name: actor.name, version: body.version, ...flags, seen: server.now() };
      await server.db
        .insertInto('runners')
        .values({ ...row, token: actor.token ?? '' })
        .onConflict((existing) => existing.columns(['token', 'name']).doUpdateSet(row))
        .execute();
      // A token that is revoked during the wait gets no job.
      const look = async (): Promise<Job | undefined> =>
        (await token.executeTakeFirst()) && claimJob(server, actor, body);
      const job = await (body.waitSeconds === 0 ? look() : server.signals.until(QUEUE, stop, look));
      return job ? { job } : {};
    },
  }),
  route({
    method: 'POST',
    url: `${JOB_URL}/heartbeat`,
    summary: "Renew a job's lease, and wait a quarter of it for a cancel",
    access: 'take-jobs',
    params: IN_JOB,
    response: Fields({ cancel: Type.Boolean() }),
    async handle({ server, actor, params: { id }, reply }) {
      const job = await renewLease(server, actor, id);
      const stop = waitFor(server, reply, leaseSeconds(server) / 4);
      const isNews = async (): Promise<true | undefined> =>
        ((await heldJob(server, server.db, actor, id)).cancelled === 1 && !job.knows_cancel) || undefined;
      return { cancel: (await server.signals.until(job.stack, stop, isNews)) ?? job.cancelled === 1 };
    },
  }),
  route({
    method: 'GET',
    url: `${JOB_URL}/source`,
    summary: "Download a job's program",
    access: 'take-jobs',
    params: IN_JOB,
    response: Zip,
    produces: ZIP,
    async handle({ server, actor, params: { id }, reply }) {
      const { stack, source } = await heldJob(server, server.db, actor, id);
      const bytes = await readSource(server, stack, source);
      reply.type(ZIP);
      return bytes;
    },
  }),
  route({
    method: 'PUT',
    url: `${JOB_URL}/source`,
    summary: 'Store the program that the runner has fetched from git',
    access: 'take-jobs',
    params: IN_JOB,
    query: { commit: Commit },
    body: Zip,
    accepts: ZIP,
    bodyLimit: SOURCE_LIMIT,
    response: Done,
    async handle({ server, actor, params: { id }, query, body }) {
      const source = await sealSource(server, (await heldJob(server, server.db, actor, id)).stack, body);
      return changeJob(server, actor, id, async (tx, job) => {
        if (job.source === source.digest) return {};
        if (job.source !== null) throw conflict('this job has its source already');
        await ownerOf(job).fetched(tx, job, source.digest, query.commit);
        await saveSource(server, tx, job.stack, source);
        await tx.updateTable('jobs').set({ source: source.digest }).where('id', '=', id).execute();
        return {};
      });
    },
  }),
  route({
    method: 'POST',
    url: `${JOB_URL}/end`,
    summary: "Say that a job's process has gone. Its token ends, and the stack's next job can start",
    access: 'take-jobs',
    params: IN_JOB,
    body: { ...Fields({ diagnostics: Diagnostics }), ...ANY_TEXT },
    response: Done,
    async handle({ server, actor, params: { id }, body }) {
      await changeJob(server, actor, id, (tx, job, stack) => endJob(server, tx, actor, stack, job, body));
      return {};
    },
  }),
  route({
    method: 'GET',
    url: '/api/runners',
    summary: 'List the runners that have asked for a job in the last day, the latest first',
    access: 'administer',
    response: Fields({ ...Page(Runner).properties, queued: Count }),
    async handle({ server }) {
      const { db } = server;
      const runners = await db.selectFrom('runners').selectAll().orderBy('seen', 'desc').limit(MOST_RUNNERS).execute();
      const jobs = await db
        .selectFrom('jobs')
        .select(['stack', 'runner', 'runner_token'])
        .where('phase', '!=', 'live')
        .execute();
      const items = runners.map(({ token, name, token_name, version, isolated, built_in, seen }) => ({
        name,
        actor: token_name,
        version,
        isolated: isolated === 1,
        builtIn: built_in === 1,
        online: isOnline(server, seen),
        seen: timeOf(seen),
        stacks: jobs.filter((job) => job.runner_token === token && job.runner === name).map(({ stack }) => stack),
      }));
      return { items, queued: jobs.filter(({ runner }) => runner === null).length };
    },
  }),
];
