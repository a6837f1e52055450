/** The jobs of live plans: what they are given, and when they end. */
import type { ReportedDiagnostic } from '../../report/report.js';
import { serverActor } from '../access/actor.js';
import type { Db, Tx } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import { readDeployment } from '../programs/deployment.js';
import { changeQueue, type JobOwner } from '../queue/jobs.js';
import { repeat } from '../repeat.js';
import { defaultSource } from '../runs/request-run.js';
import { jobRights, sourceOf } from '../runs/start-phase.js';
import type { Server, Storage } from '../server.js';
import { splitId, type StackRow } from '../stacks/stacks.js';
import { liveOfJob, programVersion, startJob, stopJob, type LiveRow } from './live-plans.js';

const MINUTE_MS = 60_000;
/** An open form asks for its plan more often than this. */
const GONE_MS = 2 * MINUTE_MS;
export const IDLE_MINUTES = 10;
/** A new job fetches the branch and reads the real resources again. */
const OLDEST_JOB_MS = 15 * MINUTE_MS;

const LOST: ReportedDiagnostic = { severity: 'error', code: 'interrupted', message: 'the runner stopped answering' };

export const LIVE_JOBS: JobOwner = {
  async start(server, tx, _runner, stack, job) {
    const live = await liveOfJob(tx, job.id);
    // The job was confined for the program of that time. `tend` queues another.
    if (!live || live.program !== (await programVersion(server, tx, stack.id))) return undefined;
    const deployment = await readDeployment(server, tx, stack.id);
    const { source = null, branch = null, folder } = await defaultSource(server, tx, stack);
    return {
      name: `${stack.id}#live`,
      source,
      access: { requester: live.editor, applies: false, rights: jobRights(stack, deployment, true, false) },
      job: {
        ...(deployment.baseStack !== undefined && { baseStack: deployment.baseStack }),
        source: sourceOf(server, { source, branch, git_commit: null }, deployment),
        work: { operation: 'preview' },
        trusted: true,
        folder,
        requester: live.editor,
        message: '',
      },
    };
  },
  fetched: async () => {},
  async ended(_storage, tx, _actor, _stack, job, end) {
    const failure = JSON.stringify(end?.diagnostics.length ? end.diagnostics : [LOST]);
    await tx.updateTable('live_plans').set({ job: null, failure }).where('job', '=', job.id).execute();
  },
};

export const isIdle = ({ now }: Storage, { edited }: LiveRow): boolean => edited < now() - IDLE_MINUTES * MINUTE_MS;

async function whatIsDue(server: Server, db: Db, live: LiveRow): Promise<'remove' | 'stop' | 'restart' | undefined> {
  const now = server.now();
  if (live.seen < now - GONE_MS) return 'remove';
  if (live.job === null) return undefined;
  if (isIdle(server, live)) return 'stop';
  const isOld = live.started < now - OLDEST_JOB_MS || live.program !== (await programVersion(server, db, live.stack));
  return isOld ? 'restart' : undefined;
}

export async function removeLive(tx: Tx, live: LiveRow): Promise<void> {
  await stopJob(tx, live);
  await tx.deleteFrom('live_plans').where('id', '=', live.id).execute();
}

async function tend(server: Server, tx: Tx, stack: StackRow, id: string): Promise<void> {
  const live = await tx.selectFrom('live_plans').selectAll().where('id', '=', id).executeTakeFirst();
  const due = live && (await whatIsDue(server, tx, live));
  if (!live || !due) return;
  if (due !== 'restart') return (due === 'stop' ? stopJob : removeLive)(tx, live);
  await startJob(server, tx, serverActor('live'), stack, live).catch((thrown: unknown) => {
    // The stack no longer has a program. The editor's next draft is told so.
    if (!(thrown instanceof Refusal)) throw thrown;
  });
}

export async function tendLivePlans(server: Server): Promise<void> {
  for (const live of await server.db.selectFrom('live_plans').selectAll().execute()) {
    if (!(await whatIsDue(server, server.db, live))) continue;
    await changeQueue(server, splitId(live.stack), (tx, stack) => tend(server, tx, stack, live.id));
  }
}

export const liveTask = (server: Server): Promise<void> => repeat(server, 1000, () => tendLivePlans(server));
