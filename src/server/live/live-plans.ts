/** A live plan's row: the draft of one person, and the job that plans it. */
import type { Selectable } from 'kysely';
import type { LiveDraft, LiveResult } from '../../jobs/protocol.js';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { readDeployment } from '../programs/deployment.js';
import { currentProgram } from '../programs/sources.js';
import { addJob, lostJob } from '../queue/jobs.js';
import { defaultSource } from '../runs/request-run.js';
import type { Storage } from '../server.js';
import { editSettings, type SettingsEdit } from '../settings/settings.js';
import type { Values } from '../settings/values.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';

export type LiveRow = Selectable<Tables['live_plans']>;
export type PlanResult = Extract<LiveResult, { tag: string }>;

export const sealDraft = ({ vault }: Storage, id: string, edit: SettingsEdit): string =>
  vault.seal(`draft ${id}`, JSON.stringify(edit));
export const draftOf = ({ vault }: Storage, { id, sealed }: LiveRow): SettingsEdit =>
  JSON.parse(vault.open(`draft ${id}`, sealed)) as SettingsEdit;

/** Every apply raises the revision, so no seed outlives one. */
export function nextDraft({ id, draft, job }: LiveRow, { revision }: Pick<StackRow, 'revision'>): LiveDraft {
  return { tag: `${job} ${draft} ${revision}`, seed: `${id} ${revision}` };
}

export function findLive(db: Db, stack: string, { name }: Actor): Promise<LiveRow | undefined> {
  const plans = db.selectFrom('live_plans').selectAll().where('stack', '=', stack);
  return plans.where('editor', '=', name).executeTakeFirst();
}

export function liveOfJob(db: Db, job: string | undefined): Promise<LiveRow | undefined> {
  return db
    .selectFrom('live_plans')
    .selectAll()
    .where('job', '=', job ?? '')
    .executeTakeFirst();
}

export async function requireLiveJob(db: Db, { job }: Actor): Promise<LiveRow> {
  const live = await liveOfJob(db, job?.id);
  if (!live) throw lostJob();
  return live;
}

/** The stack's settings with the draft on top. */
export async function draftSettings(storage: Storage, db: Db, live: LiveRow): Promise<Values> {
  return (await editSettings(storage, db, live.stack, draftOf(storage, live))).values;
}

/** A live job reads the secrets for each draft. True unless the audit log has these names for it already. */
export async function isNewReading(tx: Tx, live: LiveRow, names: readonly string[]): Promise<boolean> {
  const revealed = JSON.stringify(names);
  await tx.updateTable('live_plans').set({ revealed }).where('id', '=', live.id).execute();
  return revealed !== live.revealed;
}

export async function readPlan({ vault }: Storage, db: Db, { id }: LiveRow): Promise<PlanResult | undefined> {
  const row = await db.selectFrom('live_results').select('sealed').where('live', '=', id).executeTakeFirst();
  return row && (JSON.parse(vault.open(`live plan ${id}`, row.sealed)) as PlanResult);
}

export async function savePlan({ vault }: Storage, tx: Tx, { id }: LiveRow, result: PlanResult): Promise<void> {
  const row = { live: id, sealed: vault.seal(`live plan ${id}`, JSON.stringify(result)) };
  await tx
    .insertInto('live_results')
    .values(row)
    .onConflict((existing) => existing.column('live').doUpdateSet(row))
    .execute();
  await tx.updateTable('live_plans').set({ planned: result.tag }).where('id', '=', id).execute();
}

/** The number of the run that is changing the stack now. A plan of its half-done work would mean nothing. */
export async function applyingRun(db: Db, stack: string): Promise<number | undefined> {
  const runs = db.selectFrom('runs').select('number').where('stack', '=', stack).where('status', '=', 'applying');
  return (await runs.executeTakeFirst())?.number;
}

/** Text that changes when the server learns that an `up` would get another program, or other rights. */
export async function programVersion(storage: Storage, db: Db, stack: string): Promise<string> {
  const { version, git } = await readDeployment(storage, db, stack);
  if (!git) {
    const program = await currentProgram(db, stack);
    return JSON.stringify([version, program?.source, program?.folder, program?.confinement]);
  }
  const fetched = await db
    .selectFrom('runs')
    .select('git_commit')
    .where('stack', '=', stack)
    .where('origin', '=', 'git')
    .where('trusted', '=', 1)
    .where('git_commit', 'is not', null)
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  return JSON.stringify([version, fetched?.git_commit]);
}

/** Makes the stack's live plans stale, and has them fetch the program and read the real resources again. */
export async function restartLivePlans(tx: Tx, stack: string): Promise<void> {
  await tx.updateTable('live_plans').set({ program: '' }).where('stack', '=', stack).execute();
}

/** The caller has locked the stack, here and below. */
export async function stopJob(tx: Tx, { id, job }: LiveRow): Promise<void> {
  if (job === null) return;
  await tx.deleteFrom('jobs').where('id', '=', job).where('lease', 'is', null).execute();
  await tx.updateTable('jobs').set({ cancelled: 1 }).where('id', '=', job).execute();
  await tx.updateTable('live_plans').set({ job: null }).where('id', '=', id).execute();
}

/** Queues a job in place of the present one. It refuses if the stack has no program. */
export async function startJob(storage: Storage, tx: Tx, actor: Actor, stack: StackRow, live: LiveRow): Promise<void> {
  await stopJob(tx, live);
  const { confinement } = await defaultSource(storage, tx, stack);
  const job = await addJob(storage, tx, { stack: stack.id, run: null, phase: 'live', in_order: 0, confinement });
  const program = await programVersion(storage, tx, stack.id);
  await tx
    .updateTable('live_plans')
    .set({ job, program, started: storage.now(), revealed: null, failure: null })
    .where('id', '=', live.id)
    .execute();
  await audit(storage, tx, actor, 'live.start', { ...nameOf(stack), target: live.editor });
}
