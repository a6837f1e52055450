/** What becomes of a run when its job has ended. */
import { createHash } from 'node:crypto';
import type { JobEnd, JobResult } from '../../jobs/protocol.js';
import type { Report, ReportedDiagnostic } from '../../report/report.js';
import { serverActor, type Actor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { restartLivePlans } from '../live/live-plans.js';
import { saveOutline } from '../programs/sources.js';
import type { JobRow } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import type { StackRow } from '../stacks/stacks.js';
import { approveRun, withoutConsent } from './approval.js';
import { planDigest } from './plan-digest.js';
import {
  auditRun,
  inputOf,
  moveRun,
  onlyLooks,
  readResult,
  runById,
  saveResult,
  voidRun,
  type RunInput,
  type RunRow,
} from './runs.js';
import { jobName } from './start-phase.js';

/** The result of a job that sent none. */
function missingResult({ phase, cancelled }: JobRow, end: JobEnd | undefined): JobResult {
  const hint =
    phase === 'apply'
      ? 'What was done is saved, and it is not tried again by itself. Ask for a new run to do the rest.'
      : 'Nothing was changed. Ask for a new run.';
  const message = end ? 'the job ended without a result' : 'the runner stopped answering';
  const interrupted: ReportedDiagnostic = { severity: 'error', code: 'interrupted', message, hint };
  const diagnostics = end?.diagnostics ?? [];
  const hasFailed = phase === 'plan' && !cancelled && diagnostics.length > 0;
  return hasFailed
    ? { status: 'failed', diagnostics }
    : { status: 'interrupted', diagnostics: [...diagnostics, interrupted] };
}

/** Why a plan that the job calls good cannot be applied. */
function faultOf(stack: StackRow, { operation, source }: RunRow, { report, plan }: JobResult): string | undefined {
  if (source === null) return 'The runner did not store the source that it fetched.';
  if (report && report.sandbox !== (stack.sandbox === 1)) {
    return `The plan is for ${report.sandbox ? 'a sandbox' : 'a real stack'}, which this stack is not.`;
  }
  if (operation !== 'up' && operation !== 'destroy') return undefined;
  return report?.status === 'planned' && plan ? undefined : 'The job saved no plan that could be applied.';
}

function dataLossIn(report: Report | undefined): string[] {
  const losses = [...(report?.changes ?? []), ...(report?.atRisk ?? [])].filter(({ dataLoss }) => dataLoss);
  return [...new Set(losses.map(({ address }) => address))];
}

/** True if nobody need be asked, since the apply would change neither the stack nor what the server keeps for it. */
async function changesNothing(
  tx: Tx,
  run: RunRow,
  { settings, base }: RunInput,
  { report }: JobResult,
): Promise<boolean> {
  if (!report || run.operation !== 'up' || settings || run.base_source === null) return false;
  if (run.origin === 'upload' && (run.base_source !== run.source || base?.folder !== run.folder)) return false;
  if (report.changes.length + report.drift.length + report.outputChanges.length > 0) return false;
  // After an apply that did not finish, the next one records what became of its calls.
  const lastApply = await tx
    .selectFrom('runs')
    .innerJoin('run_results', 'run_results.run', 'runs.id')
    .select('status')
    .where('stack', '=', run.stack)
    .where('phase', '=', 'apply')
    .orderBy('ended', 'desc')
    .limit(1)
    .executeTakeFirst();
  return (lastApply?.status ?? 'done') === 'done';
}

async function noteDrift(storage: Storage, tx: Tx, actor: Actor, run: RunRow, { drift }: Report): Promise<void> {
  const checked = { drift: drift.length, drift_checked: storage.now() };
  await tx.updateTable('stacks').set(checked).where('id', '=', run.stack).execute();
  if (drift.length > 0) await auditRun(storage, tx, actor, run, 'drift.found', { count: drift.length });
}

async function afterPlan(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  planning: RunRow,
  result: JobResult,
): Promise<RunRow> {
  const { report } = result;
  const input = inputOf(storage, planning);
  const fault = faultOf(stack, planning, result);
  if (fault) return moveRun(storage, tx, actor, planning, { status: 'failed', reason: fault });
  const { id, revision, source, folder, sealed } = planning;
  const facts = {
    digest: createHash('sha256')
      .update(JSON.stringify([id, revision, source, folder, sealed, result]))
      .digest('hex'),
    summary: report ? JSON.stringify(report.summary) : null,
    data_loss: JSON.stringify(dataLossIn(report)),
    is_real: Number(!stack.sandbox || report?.real === true || report?.changes.some(({ real }) => real) === true),
  };
  await tx.updateTable('runs').set(facts).where('id', '=', id).execute();
  const run = { ...planning, ...facts };
  if (report && run.operation === 'drift') await noteDrift(storage, tx, actor, run, report);
  if (onlyLooks(run.operation)) return moveRun(storage, tx, actor, run, { status: 'done' });
  if (revision !== stack.revision) return voidRun(storage, tx, actor, run, 'it changed while the plan was made');
  if (input.shown && input.shown.digest !== (report && planDigest(report))) {
    await restartLivePlans(tx, stack.id);
    const reason = `Its plan differs from the one that ${run.requester} saw, because the program or a real resource has changed meanwhile. Nothing was changed. Look at the new plan in the stack's settings, and ask again.`;
    return moveRun(storage, tx, actor, run, { status: 'outdated', reason }, { why: 'it differs from the live plan' });
  }

  const queue = serverActor('queue');
  if (input.approvedBy !== undefined) return approveRun(storage, tx, queue, run, { approver: input.approvedBy });
  const needsNobody = !stack.requires_approval && !input.hold && (run.may_deploy === 1 || !run.is_real);
  if (needsNobody && withoutConsent(run, input.allowDataLoss).length === 0) {
    return approveRun(storage, tx, queue, run, {});
  }
  const status = (await changesNothing(tx, run, input, result)) ? 'done' : 'waiting';
  return moveRun(storage, tx, actor, run, { status });
}

/** A holder that has died on another computer would block the stack for a minute. Other people's locks stay. */
async function removeLocks(tx: Tx, run: RunRow): Promise<void> {
  const locks = tx.selectFrom('files').select(['path', 'content']).where('stack', '=', run.stack);
  const holder = `"user":${JSON.stringify(`job:${jobName(run)}`)}`;
  const held = (await locks.where('path', 'like', 'locks/%').execute()).filter(({ content }) =>
    content.includes(holder),
  );
  for (const { path } of held)
    await tx.deleteFrom('files').where('stack', '=', run.stack).where('path', '=', path).execute();
}

export async function endPhase(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  job: JobRow,
  end?: JobEnd,
): Promise<void> {
  const run = await runById(tx, job.run);
  const phase = job.phase === 'apply' ? 'apply' : 'plan';
  const result = (await readResult(storage, tx, run.id, phase)) ?? missingResult(job, end);
  await saveResult(storage, tx, run.id, phase, result);
  await removeLocks(tx, run);
  // A plan that fails for want of a setting has an outline too, and the form needs it most then.
  if (result.outline && inputOf(storage, run).isCurrent) await saveOutline(tx, stack.id, result.outline);

  if (job.cancelled && phase === 'plan') {
    await moveRun(storage, tx, actor, run, { status: 'cancelled' });
  } else if (result.status === 'planned') {
    await afterPlan(storage, tx, actor, stack, run, result);
  } else {
    const summary = result.report && { summary: JSON.stringify(result.report.summary) };
    await moveRun(storage, tx, actor, run, { ...summary, status: result.status });
  }
  // What the last check found may have been put right.
  if (result.status === 'done' && ['up', 'destroy', 'refresh'].includes(run.operation)) {
    await tx.updateTable('stacks').set({ drift: null, drift_checked: null }).where('id', '=', stack.id).execute();
  }
}
