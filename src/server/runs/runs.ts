/** A run's row, and the one function that changes its status. */
import type { Selectable, Updateable } from 'kysely';
import type { JsonObject } from '../../core/value.js';
import type { JobResult, Work } from '../../jobs/protocol.js';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { ENDED_STATUSES, type RunStatus } from '../database/run-tables.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { found } from '../http/refusal.js';
import type { Storage } from '../server.js';
import { splitId, stackId, type StackName } from '../stacks/stacks.js';

export type RunRow = Selectable<Tables['runs']>;

/** What was asked for, and what the stack had at that time. It is sealed, since it may hold secrets. */
export interface RunInput {
  readonly work: Work;
  /** The run proposes these settings, as `sealSettings` gives them, in place of those of this version. */
  readonly settings?: { readonly sealed: string; readonly version: number } | undefined;
  readonly deploymentVersion: number;
  /** Consent that came with the request. It counts only where no approval is needed. */
  readonly allowDataLoss?: boolean | readonly string[] | undefined;
  readonly hold?: boolean | undefined;
  /** For a scheduled destroy: who approved it when it was set. */
  readonly approvedBy?: string | undefined;
  /** The live plan that the requester saw, and the stack's revision at that time. The run's plan must be the same. */
  readonly shown?: { readonly digest: string; readonly seed: string; readonly revision: number } | undefined;
  /** The source is the newest of the configured branch, or the stack's current program. */
  readonly isCurrent: boolean;
  /** No person asked for it: a schedule, a push, a team's token or `operator` did. */
  readonly isAutomatic: boolean;
  /** Who answers for the request. */
  readonly asker: Pick<Actor, 'person' | 'team'>;
  /** When the plan began: the deployed program's folder, and the deployed and the newest version of the settings. */
  readonly base?: { readonly folder: string; readonly settings: readonly [number, number] };
}

export const hasEnded = (status: RunStatus): boolean => (ENDED_STATUSES as readonly string[]).includes(status);
export const onlyLooks = (operation: Work['operation']): boolean => operation === 'preview' || operation === 'drift';
export const listIn = (json: string): string[] => JSON.parse(json) as string[];

export const sealInput = ({ vault }: Storage, stack: string, input: RunInput): string =>
  vault.seal(`run ${stack}`, JSON.stringify(input));
export const inputOf = ({ vault }: Storage, { stack, sealed }: RunRow): RunInput =>
  JSON.parse(vault.open(`run ${stack}`, sealed)) as RunInput;

export async function findRun(db: Db, name: StackName & { readonly number: number }): Promise<RunRow> {
  const runs = db.selectFrom('runs').selectAll().where('stack', '=', stackId(name));
  return found(
    await runs.where('number', '=', name.number).executeTakeFirst(),
    `run ${name.number} of ${stackId(name)}`,
  );
}

export function runById(db: Db, id: number | null): Promise<RunRow> {
  return db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}

/** The first result of a phase stands, so sending it again is harmless. */
export async function saveResult(
  { vault }: Storage,
  tx: Tx,
  run: number,
  phase: 'plan' | 'apply',
  result: JobResult,
): Promise<void> {
  await tx
    .insertInto('run_results')
    .values({ run, phase, sealed: vault.seal(`result ${run} ${phase}`, JSON.stringify(result)) })
    .onConflict((existing) => existing.doNothing())
    .execute();
}

export async function readResult(
  { vault }: Storage,
  db: Db,
  run: number,
  phase: 'plan' | 'apply',
): Promise<JobResult | undefined> {
  const results = db.selectFrom('run_results').select('sealed').where('run', '=', run);
  const row = await results.where('phase', '=', phase).executeTakeFirst();
  return row && (JSON.parse(vault.open(`result ${run} ${phase}`, row.sealed)) as JobResult);
}

/** Numbers the events whose keys are new. The caller has locked the stack. */
export async function addEvents(tx: Tx, run: number, events: ReadonlyMap<string, string>): Promise<void> {
  const stored = tx.selectFrom('run_events').where('run', '=', run);
  const known = await stored
    .select('key')
    .where('key', 'in', ['', ...events.keys()])
    .execute();
  const keys = new Set(known.map(({ key }) => key));
  const last = await stored.select('number').orderBy('number', 'desc').limit(1).executeTakeFirst();
  const rows = [...events]
    .filter(([key]) => !keys.has(key))
    .map(([key, body], index) => ({ run, number: (last?.number ?? 0) + index + 1, key, body }));
  if (rows.length > 0) await tx.insertInto('run_events').values(rows).execute();
}

export function auditRun(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  run: RunRow,
  action: string,
  details: JsonObject = {},
): Promise<void> {
  const { operation, requester } = run;
  const subject = { ...splitId(run.stack), target: String(run.number), details: { operation, requester, ...details } };
  return audit(storage, tx, actor, action, subject);
}

const AUDITED_AS: Readonly<Record<RunStatus, string | undefined>> = {
  queued: 'run.request',
  planning: undefined,
  waiting: 'run.waiting',
  approved: 'run.approve',
  applying: 'run.apply',
  done: 'run.done',
  failed: 'run.failed',
  interrupted: 'run.interrupted',
  cancelled: 'run.cancelled',
  declined: 'run.decline',
  outdated: 'run.outdated',
};

/** Gives a run its next status, with an event and a row of the audit log. The caller has locked the stack. */
export async function moveRun(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  { id }: RunRow,
  change: Updateable<Tables['runs']> & { readonly status: RunStatus },
  details: JsonObject = {},
): Promise<RunRow> {
  const { status } = change;
  const update = tx.updateTable('runs').set({ ...change, ended: hasEnded(status) ? storage.now() : null });
  const run = await update.where('id', '=', id).returningAll().executeTakeFirstOrThrow();
  if (hasEnded(status)) await tx.deleteFrom('jobs').where('run', '=', id).where('lease', 'is', null).execute();
  await addEvents(tx, id, new Map([[status, JSON.stringify({ status })]]));
  const action = status === 'approved' && run.approver === null ? undefined : AUDITED_AS[status];
  const summary = run.summary !== null && { summary: JSON.parse(run.summary) as JsonObject };
  if (action) await auditRun(storage, tx, actor, run, action, { ...summary, ...details });
  return run;
}

/** `why` is a clause such as "its settings changed". */
export function voidRun(storage: Storage, tx: Tx, actor: Actor, run: RunRow, why: string): Promise<RunRow> {
  const reason = `The plan no longer holds for this stack: ${why}. Nothing was changed. Ask for a new run.`;
  return moveRun(storage, tx, actor, run, { status: 'outdated', reason }, { why });
}

/** Asks the run's job to stop safely. The run ends when the job does. */
export async function stopJob(tx: Tx, { id }: RunRow, reason: string): Promise<void> {
  await tx.updateTable('jobs').set({ cancelled: 1 }).where('run', '=', id).execute();
  await tx.updateTable('runs').set({ reason }).where('id', '=', id).execute();
}
