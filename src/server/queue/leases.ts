/** A job's life on a runner: the claim, the lease that keeps its token valid, and the end. */
import type { Expression, ExpressionBuilder, SelectQueryBuilder, SqlBool } from 'kysely';
import type { ClaimRequest, Job, JobEnd } from '../../jobs/protocol.js';
import { serverActor, type Actor } from '../access/actor.js';
import { issueToken } from '../access/tokens.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { LIVE_JOBS } from '../live/live-jobs.js';
import { RUN_JOBS } from '../runs/run-jobs.js';
import type { Server } from '../server.js';
import { lockStack, nameOf, splitId, type StackRow } from '../stacks/stacks.js';
import { changeQueue, confinementsFor, lostJob, type JobOwner, type JobRow } from './jobs.js';

const OWNERS: Readonly<Record<Job['phase'], JobOwner>> = { plan: RUN_JOBS, apply: RUN_JOBS, live: LIVE_JOBS };
const CANDIDATES = 20;

export const ownerOf = ({ phase }: JobRow): JobOwner => OWNERS[phase];
export const leaseSeconds = ({ options }: Server): number => options.leaseSeconds ?? 30;

/** A run's job waits while another one runs on its stack, and a change waits for earlier changes. */
function isReady(where: ExpressionBuilder<Tables, 'jobs'>): Expression<SqlBool> {
  const ahead = where
    .selectFrom('jobs as other')
    .select('other.id')
    .whereRef('other.stack', '=', 'jobs.stack')
    .where('other.run', 'is not', null)
    .where((other) =>
      other.or([
        other('other.lease', 'is not', null),
        other.and([
          other('other.in_order', '=', 1),
          other('jobs.in_order', '=', 1),
          other('other.run', '<', other.ref('jobs.run')),
        ]),
      ]),
    );
  const isFree = where.or([where('jobs.run', 'is', null), where.not(where.exists(ahead))]);
  return where.and([where('jobs.lease', 'is', null), isFree]);
}

async function startJob(
  server: Server,
  tx: Tx,
  runner: Actor,
  request: ClaimRequest,
  stack: StackRow,
  id: string,
): Promise<Job | undefined> {
  const row = await tx.selectFrom('jobs').selectAll().where('id', '=', id).where(isReady).executeTakeFirst();
  if (!row) return undefined;
  const start = await ownerOf(row).start(server, tx, runner, stack, row);
  if (!start) {
    await tx.deleteFrom('jobs').where('id', '=', id).execute();
    return undefined;
  }
  const seconds = leaseSeconds(server);
  const access = { ...start.access, id };
  const issued = await issueToken(server, tx, {
    kind: 'job',
    name: start.name,
    job: access,
    lifetimeMs: seconds * 1000,
  });
  const claim = { runner: request.runner, runner_token: runner.token, token: issued.id, lease: issued.expires };
  await tx
    .updateTable('jobs')
    .set({ ...claim, source: start.source })
    .where('id', '=', id)
    .execute();
  const about = { ...nameOf(stack), sandbox: stack.sandbox === 1, phase: row.phase };
  return { ...start.job, ...about, id, token: issued.token, leaseSeconds: seconds };
}

/** The stack's lock decides between two servers that have found the same job. */
export async function claimJob(server: Server, runner: Actor, request: ClaimRequest): Promise<Job | undefined> {
  const candidates = await server.db
    .selectFrom('jobs')
    .select(['id', 'stack'])
    .where(isReady)
    .where('phase', request.live ? '=' : '!=', 'live')
    .where('confinement', 'in', confinementsFor(request))
    .orderBy('created')
    .orderBy('run')
    .limit(CANDIDATES)
    .execute();
  for (const { id, stack: name } of candidates) {
    const job = await server.change(async (tx) => {
      const lock = tx
        .updateTable('stacks')
        .set({ name: splitId(name).stack })
        .where('id', '=', name);
      const stack = await lock.returningAll().executeTakeFirst();
      return stack && startJob(server, tx, runner, request, stack, id);
    });
    if (!job) continue;
    server.signals.notify(name);
    return job;
  }
  // Each was dropped, or taken by another runner. The jobs behind them may be ready now.
  return candidates.length > 0 ? claimJob(server, runner, request) : undefined;
}

/** The job, if this runner's token claimed it and its lease has not run out. */
export async function heldJob({ now }: Server, db: Db, runner: Actor, id: string): Promise<JobRow> {
  const held = db.selectFrom('jobs').selectAll().where('id', '=', id).where('lease', '>', now());
  const job = await held.where('runner_token', '=', runner.token ?? '').executeTakeFirst();
  if (!job) throw lostJob();
  return job;
}

/** Runs a transaction on a job that the runner holds, with its stack locked. */
export async function changeJob<T>(
  server: Server,
  runner: Actor,
  id: string,
  work: (tx: Tx, job: JobRow, stack: StackRow) => Promise<T>,
): Promise<T> {
  const name = splitId((await heldJob(server, server.db, runner, id)).stack);
  return changeQueue(server, name, async (tx, stack) => work(tx, await heldJob(server, tx, runner, id), stack));
}

/** Gives the job as it was before. It wakes nobody, since the queue stays as it is. */
export async function renewLease(server: Server, runner: Actor, id: string): Promise<JobRow> {
  const name = splitId((await heldJob(server, server.db, runner, id)).stack);
  return server.change(async (tx) => {
    await lockStack(tx, name);
    const job = await heldJob(server, tx, runner, id);
    const lease = server.now() + leaseSeconds(server) * 1000;
    await tx.updateTable('jobs').set({ lease, knows_cancel: job.cancelled }).where('id', '=', id).execute();
    await tx.updateTable('tokens').set({ expires: lease }).where('id', '=', job.token).execute();
    const seen = tx.updateTable('runners').set({ seen: server.now() });
    await seen.where('token', '=', job.runner_token).where('name', '=', job.runner).execute();
    return job;
  });
}

export async function endJob(
  server: Server,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  job: JobRow,
  end?: JobEnd,
): Promise<void> {
  await tx.deleteFrom('jobs').where('id', '=', job.id).execute();
  await tx.deleteFrom('tokens').where('id', '=', job.token).execute();
  await ownerOf(job).ended(server, tx, actor, stack, job, end);
}

export async function endLostJobs(server: Server): Promise<void> {
  const lost = (db: Db): SelectQueryBuilder<Tables, 'jobs', JobRow> =>
    db.selectFrom('jobs').selectAll().where('lease', '<=', server.now());
  for (const { id, stack: name } of await lost(server.db).execute()) {
    await changeQueue(server, splitId(name), async (tx, stack) => {
      const job = await lost(tx).where('id', '=', id).executeTakeFirst();
      if (job) await endJob(server, tx, serverActor('queue'), stack, job);
    }).catch((err: unknown) => server.log.error({ err }, 'a lost job could not be ended'));
  }
}
