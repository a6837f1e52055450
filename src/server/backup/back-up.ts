import { randomBytes } from 'node:crypto';
import { createWriteStream, existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sql } from 'kysely';
import { messageOf } from '../../core/diagnostic.js';
import { renameWithRetry } from '../../platform/rename.js';
import { syncFolder } from '../../platform/sync-folder.js';
import { tablesOf, versionOf, type Engine, type TableSpec } from '../database/migrations.js';
import type { Database } from '../database/open.js';
import type { Db } from '../database/tables.js';
import { timeOf } from '../http/schemas.js';
import { cannotUse, type ServerOptions } from '../options.js';
import { withExistingData } from '../storage.js';
import { FORMAT, type Batch, type Header, type Row } from './format.js';

/** All that is read after these is of one moment, and no writer has to wait. */
const BEGIN: Readonly<Record<Engine, string>> = {
  sqlite: 'begin deferred',
  postgres: 'begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0',
};

async function* batchesOf(db: Db, engine: Engine, { name, isBulky }: TableSpec): AsyncGenerator<Row[]> {
  const [table, size] = [sql.table(name), sql.lit(isBulky ? 2 : 500)];
  if (engine === 'postgres') await sql`close all; declare backup cursor for select * from ${table}`.execute(db);
  for (let last: Row[string] | undefined = 0; ;) {
    const next =
      engine === 'postgres'
        ? sql<Row>`fetch ${size} from backup`
        : sql<Row>`select rowid as "#", * from ${table} where rowid > ${last} order by rowid limit ${size}`;
    const rows: Row[] = (await next.execute(db)).rows;
    if (rows.length === 0) return;
    last = rows.at(-1)?.['#'];
    for (const row of rows) delete row['#'];
    yield rows;
  }
}

/** Gives the number of rows. */
async function writeBackup({ engine, now }: Database, db: Db, file: string): Promise<number> {
  await sql.raw(BEGIN[engine]).execute(db);
  const header: Header = { ...FORMAT, database: await versionOf(db, engine), created: timeOf(now()) };
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify(header)}\n`;
    for (const table of tablesOf(header.database)) {
      for await (const rows of batchesOf(db, engine, table)) {
        count += rows.length;
        yield `${JSON.stringify({ table: table.name, rows } satisfies Batch)}\n`;
      }
    }
  }
  await pipeline(lines, createGzip(), createWriteStream(file, { flags: 'wx', mode: 0o600, flush: true }));
  return count;
}

/** It needs no master key, and changes nothing in the database. The file gets its name only once it is whole. */
export async function backUp(options: ServerOptions, file: string): Promise<{ file: string; rows: number }> {
  if (existsSync(file)) throw cannotUse(`${file} exists already`, 'Give the backup a new name.');
  const partial = `${file}.${randomBytes(4).toString('hex')}.partial`;
  return withExistingData(options, async (database) => {
    try {
      const rows = await database.db.connection().execute((db) => writeBackup(database, db, partial));
      await renameWithRetry(partial, file);
      await syncFolder(dirname(file));
      return { file, rows };
    } catch (thrown) {
      if (existsSync(partial)) rmSync(partial);
      const hint = 'Check that its folder exists, that this user may write there, and that the disk has room.';
      throw cannotUse(`the backup ${file} could not be made (${messageOf(thrown)})`, hint);
    }
  });
}
