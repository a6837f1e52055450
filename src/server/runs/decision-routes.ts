/** What people say to a run: approve, decline, cancel and comment. */
import Type, { type Static } from 'typebox';
import { listWords } from '../../core/spelling.js';
import type { Actor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { conflict, Refusal } from '../http/refusal.js';
import { route, type Call, type Route } from '../http/route.js';
import { Fields, numberBefore, Page, pageOf, PAGING, Text, Time, timeOf } from '../http/schemas.js';
import { Digest } from '../programs/sources.js';
import { changeQueue } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { lockStack, type StackName, type StackRow } from '../stacks/stacks.js';
import { approveRun, proposalOf, requireApprover, withoutConsent } from './approval.js';
import { describeRun, mayCancel, mayDecline } from './describe-runs.js';
import { auditRun, findRun, hasEnded, moveRun, runById, stopJob, type RunRow } from './runs.js';
import { DataLossConsent, IN_RUN, Run, RUN_URL } from './schemas.js';

const COMMENT = { comment: Type.Optional(Text(10_000)) };
const Comment = Fields({ author: Type.String(), text: Type.String(), created: Time });
export type Comment = Static<typeof Comment>;

async function addComment({ now }: Storage, tx: Tx, actor: Actor, run: RunRow, text: string): Promise<Comment> {
  const row = { author: actor.name, text, created: now() };
  await tx
    .insertInto('run_comments')
    .values({ ...row, run: run.id })
    .execute();
  return { ...row, created: timeOf(row.created) };
}

/** Makes a decision with the stack locked, keeps its comment, and gives the run as it is afterwards. */
function decide(
  { server, actor, params, body }: Call<StackName & { number: number }, unknown, { comment?: string }>,
  work: (tx: Tx, stack: StackRow, run: RunRow) => Promise<unknown>,
): Promise<Run> {
  return changeQueue(server, params, async (tx, stack) => {
    const run = await findRun(tx, params);
    await work(tx, stack, run);
    if (body.comment) await addComment(server, tx, actor, run, body.comment);
    return describeRun(server, tx, actor, stack, await runById(tx, run.id));
  });
}

function requireWaiting({ number, status, reason }: RunRow): void {
  if (status === 'waiting') return;
  const code = status === 'outdated' ? 'plan-outdated' : 'conflict';
  throw new Refusal(
    409,
    code,
    `run ${number} is not waiting for approval: its status is ${status}`,
    reason ?? undefined,
  );
}

function forbidden({ name }: Actor, doing: string): Refusal {
  return new Refusal(403, 'forbidden', `${name} may not ${doing} this run`, 'Ask an approver or an administrator.');
}

export const DECISION_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: `${RUN_URL}/approve`,
    summary: 'Approve exactly the plan with this digest. Where approval is required, only another person may',
    access: 'request',
    params: IN_RUN,
    body: Fields({
      digest: Digest,
      allowDataLoss: Type.Optional(DataLossConsent),
      /** For an administrator's own request, when nobody else could approve it. */
      override: Type.Optional(Type.Boolean()),
      ...COMMENT,
    }),
    response: Run,
    handle: (call) =>
      decide(call, async (tx, stack, run) => {
        const { server, actor, body } = call;
        const overridden = await requireApprover(tx, actor, stack, proposalOf(run), body.override);
        requireWaiting(run);
        if (body.digest !== run.digest) {
          const hint = 'Look at its plan, and approve that.';
          throw new Refusal(409, 'plan-outdated', `that is not the plan of run ${run.number}`, hint);
        }
        const losses = withoutConsent(run, body.allowDataLoss);
        if (losses.length > 0) {
          const hint = 'If the data may go, consent to its loss as well.';
          throw new Refusal(409, 'data-loss', `this plan would delete data in ${listWords(losses)}`, hint);
        }
        await approveRun(server, tx, actor, run, { approver: actor.name, overridden });
      }),
  }),
  route({
    method: 'POST',
    url: `${RUN_URL}/decline`,
    summary: 'Decline a plan',
    access: 'request',
    params: IN_RUN,
    body: Fields(COMMENT),
    response: Run,
    handle: (call) =>
      decide(call, async (tx, stack, run) => {
        const { server, actor } = call;
        if (!mayDecline(actor, stack, run)) throw forbidden(actor, 'decline');
        requireWaiting(run);
        await moveRun(server, tx, actor, run, { status: 'declined', reason: `${actor.name} declined it.` });
      }),
  }),
  route({
    method: 'POST',
    url: `${RUN_URL}/cancel`,
    summary: 'Cancel a run. An apply starts nothing new, and saves what it has done',
    access: 'request',
    params: IN_RUN,
    body: Fields(COMMENT),
    response: Run,
    handle: (call) =>
      decide(call, async (tx, stack, run) => {
        const { server, actor } = call;
        if (!mayCancel(actor, stack, run)) throw forbidden(actor, 'cancel');
        if (hasEnded(run.status)) throw conflict(`run ${run.number} has ended already: its status is ${run.status}`);
        await auditRun(server, tx, actor, run, 'run.cancel');
        if (run.status === 'planning' || run.status === 'applying') {
          await stopJob(tx, run, `${actor.name} asked it to stop.`);
        } else {
          await moveRun(server, tx, actor, run, { status: 'cancelled', reason: `${actor.name} cancelled it.` });
        }
      }),
  }),
  route({
    method: 'GET',
    url: `${RUN_URL}/comments`,
    summary: "List a run's comments, the newest first",
    access: 'read',
    params: IN_RUN,
    query: PAGING,
    response: Page(Comment),
    async handle({ server: { db }, params, query }) {
      const run = await findRun(db, params);
      const rows = db.selectFrom('run_comments').selectAll().where('run', '=', run.id).orderBy('id', 'desc');
      const page = await pageOf(rows.where('id', '<', numberBefore(query.after)), query, ({ id }) => id);
      return {
        ...page,
        items: page.items.map(({ author, text, created }) => ({ author, text, created: timeOf(created) })),
      };
    },
  }),
  route({
    method: 'POST',
    url: `${RUN_URL}/comments`,
    summary: 'Comment on a run',
    access: 'request',
    params: IN_RUN,
    body: Fields({ text: Type.String({ minLength: 1, maxLength: 10_000 }) }),
    response: Comment,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => {
        await lockStack(tx, params);
        const run = await findRun(tx, params);
        await auditRun(server, tx, actor, run, 'run.comment');
        return addComment(server, tx, actor, run, body.text);
      }),
  }),
];
