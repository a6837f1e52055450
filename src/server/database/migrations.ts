import { sql } from 'kysely';
import { error, Failure } from '../../core/diagnostic.js';
import { FIRST_TABLES, type Db } from './tables.js';

/** The statements that lead to each version of the database, from 1. A released entry never changes. */
const MIGRATIONS: readonly string[] = [FIRST_TABLES];

export const DATABASE_VERSION = MIGRATIONS.length;

/** Any number that no other program is likely to lock. */
const MIGRATION_LOCK = 7_310_518;
const SERIAL = { sqlite: 'integer primary key autoincrement', postgres: 'bigserial primary key' };

/** All in one transaction, so that a server which is killed meanwhile leaves the earlier version whole. */
export async function migrate(db: Db, kind: keyof typeof SERIAL): Promise<void> {
  await db.transaction().execute(async (tx) => {
    if (kind === 'postgres') await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(tx);
    await sql`create table if not exists migrations (version integer primary key)`.execute(tx);
    const applied = (await tx.selectFrom('migrations').select('version').execute()).length;
    if (applied > DATABASE_VERSION) {
      const hint = 'Upgrade Drystone, or restore a backup from before the upgrade.';
      throw new Failure(error('newer-format', 'the database belongs to a newer version of Drystone', { hint }));
    }
    for (const [index, text] of [...MIGRATIONS.entries()].slice(applied)) {
      const statements = text.replaceAll('SERIAL', SERIAL[kind]).split(';');
      for (const statement of statements) if (statement.trim()) await sql.raw(statement).execute(tx);
      await tx
        .insertInto('migrations')
        .values({ version: index + 1 })
        .execute();
    }
  });
}
