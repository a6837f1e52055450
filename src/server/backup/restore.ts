import { sql } from 'kysely';
import { messageOf } from '../../core/diagnostic.js';
import { serverActor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { migrate, tablesOf, versionOf, type Engine } from '../database/migrations.js';
import { connectDatabase, databaseName, rememberEngine } from '../database/open.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import type { Tx } from '../database/tables.js';
import { readMasterKey } from '../master-key.js';
import { cannotUse, type ServerOptions } from '../options.js';
import { moveRun } from '../runs/runs.js';
import { updateSchedule, type ScheduleDefinition } from '../schedules/schedules.js';
import type { Storage } from '../server.js';
import { makeDataFolder } from '../storage.js';
import { keyRows, openVault } from '../vault.js';
import { badBackup, readBackup, type Batch } from './format.js';

const ACTOR = serverActor('restore');

export interface Restored {
  /** When the backup was made. */
  readonly created: string;
  readonly endedRuns: readonly string[];
  readonly pausedSchedules: readonly string[];
}

async function fillTables(
  tx: Tx,
  engine: Engine,
  version: number,
  file: string,
  batches: AsyncIterable<Batch>,
): Promise<void> {
  await migrate(tx, engine, version);
  for await (const { table, rows } of batches) {
    await tx
      .withTables<Record<string, Batch['rows'][number]>>()
      .insertInto(table)
      .values(rows)
      .execute()
      .catch((thrown: unknown) => {
        throw cannotUse(
          `the table ${table} of ${file} could not be filled (${messageOf(thrown)})`,
          'Nothing was restored.',
        );
      });
  }
  for (const { name } of tablesOf(version).filter(({ isNumbered }) => isNumbered && engine === 'postgres')) {
    await sql`select setval(pg_get_serial_sequence(${name}, 'id'), max(id)) from ${sql.table(name)}`.execute(tx);
  }
  await migrate(tx, engine);
}

/** What was under way has long ended: its jobs, locks, sessions and links, and the deliveries that were due. */
async function dropWhatWasUnderWay(tx: Tx): Promise<void> {
  for (const table of ['servers', 'runners', 'jobs', 'live_plans', 'links', 'logins'] as const)
    await tx.deleteFrom(table).execute();
  await tx.deleteFrom('tokens').where('kind', 'in', ['job', 'session']).execute();
  await tx.deleteFrom('files').where('path', 'like', 'locks/%').execute();
  await tx.updateTable('deliveries').set({ status: 'failed', next_at: null }).where('status', '=', 'pending').execute();
}

async function endRuns(storage: Storage, tx: Tx): Promise<string[]> {
  const runs = await tx.selectFrom('runs').selectAll().where('status', 'in', ACTIVE_STATUSES).orderBy('id').execute();
  const reason =
    'The server was restored from a backup, which does not say what became of this run. Ask for a new one.';
  for (const run of runs) await moveRun(storage, tx, ACTOR, run, { status: 'interrupted', reason });
  return runs.map(({ stack, number }) => `${stack} run ${number}`);
}

/** The state may be behind the cloud now, and a destroy may have been called off since, so a person must look first. */
async function pauseSchedules(tx: Tx): Promise<string[]> {
  await tx.updateTable('orders').set({ approver: null }).execute();
  const paused: string[] = [];
  const problem = 'it was paused when the server was restored from a backup. Set it again to resume it';
  for (const row of await tx.selectFrom('schedules').selectAll().where('next_at', 'is not', null).execute()) {
    const old = JSON.parse(row.definition) as ScheduleDefinition;
    if (old.operation === 'drift') continue;
    const definition = JSON.stringify({ ...old, active: false });
    await updateSchedule(tx, row).set({ definition, next_at: null, approver: null, overridden: 0, problem }).execute();
    paused.push(`${row.stack} ${row.name}`);
  }
  return paused;
}

/** It is one transaction, so a restore that fails or is killed leaves the database empty. */
export async function restoreBackup(options: ServerOptions, file: string): Promise<Restored> {
  const { header, batches } = await readBackup(file);
  makeDataFolder(options);
  readMasterKey(options);
  const database = await connectDatabase(options);
  try {
    const restored = await database.change(async (tx) => {
      if ((await versionOf(tx, database.engine)) > 0) {
        const hint = `Restore into a new ${options.database ? 'database' : 'folder'}, before a server has started on it.`;
        throw cannotUse(`${databaseName(options)} holds a server's data, which a restore never overwrites`, hint);
      }
      await fillTables(tx, database.engine, header.database, file, batches);
      if ((await keyRows(tx)).length === 0) throw badBackup(file, 'it has no keys');
      const storage = { ...database, vault: await openVault(tx, options) };
      await dropWhatWasUnderWay(tx);
      const { created } = header;
      const [endedRuns, pausedSchedules] = [await endRuns(storage, tx), await pauseSchedules(tx)];
      await audit(storage, tx, ACTOR, 'server.restore', { details: { created, pausedSchedules } });
      return { created, endedRuns, pausedSchedules };
    });
    rememberEngine(options);
    return restored;
  } finally {
    await database.close();
  }
}
