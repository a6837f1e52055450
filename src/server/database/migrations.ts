import { sql } from 'kysely';
import { error, Failure } from '../../core/diagnostic.js';
import { FIRST_TABLES, type Db, type Tx } from './tables.js';

/** The statements that lead to each version of the database, from 1. A released entry never changes. */
const MIGRATIONS: readonly string[] = [FIRST_TABLES];

export const DATABASE_VERSION = MIGRATIONS.length;

/** Any number that no other program is likely to lock. */
const MIGRATION_LOCK = 7_310_518;
const SERIAL = { sqlite: 'integer primary key autoincrement', postgres: 'bigserial primary key' };

export type Engine = keyof typeof SERIAL;

export interface TableSpec {
  readonly name: string;
  /** The database numbers its `id`. */
  readonly isNumbered: boolean;
  /** One row may have many megabytes. */
  readonly isBulky: boolean;
}

/** The tables of a version, each after those that it refers to. */
export function tablesOf(version: number): TableSpec[] {
  const text = MIGRATIONS.slice(0, version).join(';');
  return Array.from(text.matchAll(/create table (\w+)([^;]*)/g), ([, name = '', columns = '']) => ({
    name,
    isNumbered: columns.includes('id SERIAL'),
    isBulky: /\b(?:sealed|content|outline) text/.test(columns),
  }));
}

/** 0 for a database without tables. It throws if the version is newer than this program's. */
export async function versionOf(db: Db, engine: Engine): Promise<number> {
  const lookUp =
    engine === 'sqlite'
      ? sql`select 1 from sqlite_master where name = 'migrations'`
      : sql`select 1 where to_regclass('migrations') is not null`;
  if ((await lookUp.execute(db)).rows.length === 0) return 0;
  const { length } = await db.selectFrom('migrations').select('version').execute();
  if (length <= DATABASE_VERSION) return length;
  const hint = 'Upgrade Drystone, or restore a backup from before the upgrade.';
  throw new Failure(error('newer-format', 'the database belongs to a newer version of Drystone', { hint }));
}

/** All in one transaction, so that a server which is killed meanwhile leaves the earlier version whole. */
export async function migrate(tx: Tx, engine: Engine, target: number = DATABASE_VERSION): Promise<void> {
  if (engine === 'postgres') await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(tx);
  await sql`create table if not exists migrations (version integer primary key)`.execute(tx);
  for (const [index, text] of [...MIGRATIONS.entries()].slice(await versionOf(tx, engine), target)) {
    const statements = text.replaceAll('SERIAL', SERIAL[engine]).split(';');
    for (const statement of statements) if (statement.trim()) await sql.raw(statement).execute(tx);
    await tx
      .insertInto('migrations')
      .values({ version: index + 1 })
      .execute();
  }
}
