import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kysely, PostgresDialect, sql, SqliteDialect, type CompiledQuery, type Dialect } from 'kysely';
import type { ServerOptions } from '../options.js';
import { migrate } from './migrations.js';
import type { Db, Tables, Tx } from './tables.js';

export const SQLITE_FILE = 'server.db';
const WRITES = new Set(['InsertQueryNode', 'UpdateQueryNode', 'DeleteQueryNode']);
const BIGINT = 20;
const CLOCK_CHECK_MS = 60_000;

export interface Database {
  readonly db: Db;
  /** Runs a transaction. SQLite has one connection, so `work` would wait for ever if it used `db`. */
  change<T>(this: void, work: (tx: Tx) => Promise<T>): Promise<T>;
  /** Milliseconds on the database's clock, which all servers share. */
  now(this: void): number;
  close(this: void): Promise<void>;
}

async function sqlite(data: string): Promise<Dialect> {
  const { default: Sqlite } = await import('libsql');
  const file = join(data, SQLITE_FILE);
  writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  const database = new Sqlite(file);
  database.exec('pragma busy_timeout = 10000');
  database.exec('pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on');
  return new (class extends SqliteDialect {
    override createDriver(): ReturnType<Dialect['createDriver']> {
      const driver = super.createDriver();
      // A transaction that starts by reading cannot wait for another process, such as `server token`, when it writes.
      driver.beginTransaction = async () => void database.exec('begin immediate');
      // libsql does not reset a prepared statement that gave up waiting for the lock, and after that nothing can be
      // committed. So `exec` takes the lock for single writes too.
      const acquire = driver.acquireConnection.bind(driver);
      driver.acquireConnection = async () => {
        const connection = await acquire();
        return {
          streamQuery: connection.streamQuery.bind(connection),
          async executeQuery<Row>(query: CompiledQuery) {
            if (database.inTransaction || !WRITES.has(query.query.kind)) return connection.executeQuery<Row>(query);
            database.exec('begin immediate');
            try {
              const result = await connection.executeQuery<Row>(query);
              database.exec('commit');
              return result;
            } finally {
              if (database.inTransaction) database.exec('rollback');
            }
          },
        };
      };
      return driver;
    }
  })({ database });
}

async function postgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  types.setTypeParser(BIGINT, Number);
  const pool = new pg.Pool({ connectionString, types });
  // A connection that breaks is dropped, and the query that needed it fails.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}

/** Opens the database, and brings its tables up to date. */
export async function openDatabase({ data, database, clock = Date.now }: ServerOptions): Promise<Database> {
  const db = new Kysely<Tables>({ dialect: await (database ? postgres(database) : sqlite(data)) });
  let offset = 0;
  const checkClock = async (): Promise<void> => {
    const { rows } = await sql<{ ms: number }>`select (extract(epoch from now()) * 1000)::bigint as ms`.execute(db);
    offset = (rows[0]?.ms ?? Date.now()) - Date.now();
  };
  try {
    await migrate(db, database ? 'postgres' : 'sqlite');
    if (database) await checkClock();
  } catch (thrown) {
    await db.destroy();
    throw thrown;
  }
  const timer = database ? setInterval(() => void checkClock().catch(() => {}), CLOCK_CHECK_MS).unref() : undefined;
  return {
    db,
    change: (work) => db.transaction().execute(work),
    now: () => clock() + offset,
    close() {
      clearInterval(timer);
      return db.destroy();
    },
  };
}
