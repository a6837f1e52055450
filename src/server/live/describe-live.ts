import Type, { type Static } from 'typebox';
import type { Report, ReportedDiagnostic } from '../../report/report.js';
import { can, type Actor } from '../access/actor.js';
import type { Db } from '../database/tables.js';
import { Count, Described, Fields, Time, timeOf } from '../http/schemas.js';
import { Digest } from '../programs/sources.js';
import { lackOfRunner } from '../queue/runners.js';
import { planDigest } from '../runs/plan-digest.js';
import type { Storage } from '../server.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { IDLE_MINUTES, isIdle } from './live-jobs.js';
import { applyingRun, nextDraft, programVersion, readPlan, type LiveRow } from './live-plans.js';

const Diagnostics = Type.Unsafe<readonly ReportedDiagnostic[]>(Type.Array(Described('An error or a warning')));

const LiveStatus = Fields({
  /** Names the caller's newest draft. */
  draft: Type.String(),
  /** Only with `current` is `result` that of this draft, and of the stack as the server knows it now. */
  status: Type.Enum(['starting', 'planning', 'waiting', 'current', 'stopped']),
  /** In sentences: what it waits for, or why it has stopped. */
  reason: Type.Optional(Type.String()),
  failure: Type.Optional(Diagnostics),
  /** Goes up when the stack's settings, environments, state or policies change. */
  revision: Count,
  /** Nothing that it shows was read before this time. */
  started: Time,
  /** A run of this plan would wait for someone else. */
  needsApproval: Type.Boolean(),
  hasOutline: Type.Boolean(),
});
export type LiveStatus = Static<typeof LiveStatus>;

export const LivePlan = Fields({
  ...LiveStatus.properties,
  /** Send it as `after` to wait for news. */
  tag: Type.String(),
  /** Only while the status is `current`. With errors it has no report. */
  result: Type.Optional(
    Fields({
      report: Type.Optional(Described<Report>('The plan, as --json prints it')),
      digest: Type.Optional(Digest),
      diagnostics: Diagnostics,
    }),
  ),
});
export type LivePlan = Static<typeof LivePlan>;

type Progress = Pick<LiveStatus, 'status' | 'reason' | 'failure'>;

/** A free runner claims a job sooner than this. */
const CLAIM_MS = 3000;

async function progressOf(storage: Storage, db: Db, stack: StackRow, live: LiveRow): Promise<Progress> {
  if (live.failure !== null) return { status: 'stopped', failure: JSON.parse(live.failure) as ReportedDiagnostic[] };
  if (live.job === null) {
    const reason = `The live plan stops after ${IDLE_MINUTES} minutes without an edit.`;
    return { status: 'stopped', ...(isIdle(storage, live) && { reason }) };
  }
  const run = await applyingRun(db, stack.id);
  if (run !== undefined) return { status: 'waiting', reason: `Run ${run} is changing the stack now.` };
  const job = await db.selectFrom('jobs').selectAll().where('id', '=', live.job).executeTakeFirst();
  if (!job || live.program !== (await programVersion(storage, db, stack.id))) return { status: 'starting' };
  if (job.lease === null && job.created < storage.now() - CLAIM_MS) {
    const busy = 'No runner has room for another live plan.';
    return { status: 'waiting', reason: (await lackOfRunner(storage, db, job.confinement)) ?? busy };
  }
  if (live.planned === nextDraft(live, stack).tag) return { status: 'current' };
  return { status: live.planned?.startsWith(job.id) ? 'planning' : 'starting' };
}

/** Undefined if it is the same as the one tagged `after`. */
export async function describeLive(
  storage: Storage,
  db: Db,
  actor: Actor,
  stack: StackRow,
  live: LiveRow,
  after?: string,
): Promise<LivePlan | undefined> {
  const progress = await progressOf(storage, db, stack, live);
  const outline = await db.selectFrom('outlines').select('stack').where('stack', '=', stack.id).executeTakeFirst();
  const tag = [nextDraft(live, stack).tag, progress.status, progress.reason?.length, !!outline].join(' ');
  if (tag === after) return undefined;

  const plan = progress.status === 'current' ? await readPlan(storage, db, live) : undefined;
  const { report, diagnostics = [] } = plan ?? {};
  // Another draft has been planned since the row was read.
  if (plan && plan.tag !== live.planned) return undefined;
  const isReal = !stack.sandbox || report?.real === true;
  const requiresApproval = stack.requires_approval === 1 || (!stack.sandbox && !stack.approval_chosen);
  return {
    ...progress,
    draft: live.draft,
    revision: stack.revision,
    started: timeOf(live.started),
    needsApproval: requiresApproval || (isReal && !can(actor, 'deploy', nameOf(stack))),
    hasOutline: outline !== undefined,
    tag,
    ...(plan && { result: { diagnostics, ...(report && { report, digest: planDigest(report) }) } }),
  };
}
