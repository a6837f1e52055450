/** The queue of jobs. It knows claims, leases and tokens, and leaves what a job is for to the job's owner. */
import { randomUUID } from 'node:crypto';
import type { Insertable, Selectable } from 'kysely';
import type { Job, JobEnd } from '../../jobs/protocol.js';
import type { Actor, JobAccess } from '../access/actor.js';
import type { Confinement } from '../database/run-tables.js';
import type { Tables, Tx } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import type { Server, Storage } from '../server.js';
import { lockStack, stackId, type StackName, type StackRow } from '../stacks/stacks.js';

export type JobRow = Selectable<Tables['jobs']>;

/** The signal that a job may be ready for a runner. A stack's id is the signal for its runs. */
export const QUEUE = 'queue';

export const lostJob = (): Refusal =>
  new Refusal(409, 'job-lost', 'this job has ended, or belongs to another runner', 'Stop its process.');

/** What an owner gives to a job that a runner has claimed. */
export interface JobStart {
  /** Names the job in the audit log and in locks. */
  readonly name: string;
  readonly job: Omit<Job, 'id' | 'token' | 'leaseSeconds' | 'project' | 'stack' | 'sandbox' | 'phase'>;
  readonly access: Omit<JobAccess, 'id'>;
  /** The digest of the stored source, if it has one yet. */
  readonly source: string | null;
}

/** What a job belongs to, such as a run. Each call is made with the stack locked. */
export interface JobOwner {
  /** Undefined drops the job. */
  start(server: Server, tx: Tx, runner: Actor, stack: StackRow, job: JobRow): Promise<JobStart | undefined>;
  /** The runner has stored what it fetched from git. */
  fetched(tx: Tx, job: JobRow, source: string, commit: string): Promise<void>;
  /** The job's token has been revoked. There is no `end` if its lease ran out. */
  ended(storage: Storage, tx: Tx, actor: Actor, stack: StackRow, job: JobRow, end?: JobEnd): Promise<void>;
}

export async function addJob(
  { now }: Storage,
  tx: Tx,
  job: Pick<Insertable<Tables['jobs']>, 'stack' | 'run' | 'phase' | 'in_order' | 'confinement'>,
): Promise<string> {
  const id = randomUUID();
  await tx
    .insertInto('jobs')
    .values({ ...job, id, created: now() })
    .execute();
  return id;
}

/**
 * A job that is not isolated can read all that its runner can: on the server the master key, and elsewhere the
 * runner's token, with which it could claim other jobs.
 */
export function confinementsFor(runner: { readonly isolated: boolean; readonly builtIn: boolean }): Confinement[] {
  if (runner.isolated) return ['none', 'off-server', 'isolated'];
  return runner.builtIn ? ['none'] : ['none', 'off-server'];
}

/** Runs a transaction with the stack locked, then wakes the runners and those who follow the stack's runs. */
export async function changeQueue<T>(
  server: Server,
  name: StackName,
  work: (tx: Tx, stack: StackRow) => Promise<T>,
): Promise<T> {
  const result = await server.change(async (tx) => work(tx, await lockStack(tx, name)));
  server.signals.notify(QUEUE);
  server.signals.notify(stackId(name));
  return result;
}
