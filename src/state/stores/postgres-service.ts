import pg from 'pg';
import { codeOf, messageOf } from '../../core/diagnostic.js';
import { loginOf, NoPassword, queriesAs } from './postgres-pool.js';
import { commonTrouble, unless, type Environment, type Service, type Trouble } from './service.js';
import type { StoreAddress } from './store-address.js';

const PAGE = 5000;
/** Files are read in pieces: the server sends bytes as hex, and a large file would exceed the longest possible string. */
const PIECE_BYTES = 16 * 2 ** 20;
const isTableMissing = (thrown: unknown): boolean => codeOf(thrown) === '42P01';
/** The errors that CREATE TABLE gives when another run has just created the table. */
const isTableTaken = (thrown: unknown): boolean => /^(23505|42P07|42710)$/.test(codeOf(thrown) ?? '');

/** PgBouncer gives all of its own errors the code 08P01, so only the message tells them apart. */
const POOLER_ERRORS: readonly (readonly [RegExp, Trouble])[] = [
  [/authentication failed|no such user|login rejected|empty password/, 'bad-credentials'],
  [/no such database|database ".*" does not exist/, 'missing'],
  [/no more connections allowed|client connections exceeded|query_wait_timeout/, 'throttled'],
  [/shutting down|server conn crashed|cannot connect|server login has been failing|_timeout/, 'unreachable'],
];

function troubleOf(thrown: unknown): Trouble | undefined {
  const code = codeOf(thrown) ?? '';
  if (thrown instanceof NoPassword) return 'no-credentials';
  if (code.startsWith('28')) return 'bad-credentials';
  if (code === '42501') return 'denied';
  if (code === '3D000') return 'missing';
  if (/^(53300|40001|40P01)$/.test(code)) return 'throttled';
  if (code === '08P01') return POOLER_ERRORS.find(([pattern]) => pattern.test(messageOf(thrown)))?.[1];
  if (/^(08|57P0)/.test(code) || messageOf(thrown).startsWith('Connection terminated')) return 'unreachable';
  return commonTrouble(thrown, undefined);
}

/** SQL that creates the table and, in the same transaction, revokes what the default privileges grant on it. */
function createPrivately(table: string): string {
  const name = `${pg.escapeLiteral(table)}::regclass`;
  const body = `DECLARE other text; BEGIN
    CREATE TABLE ${table} (path text COLLATE "C" PRIMARY KEY, content bytea NOT NULL, modified timestamptz NOT NULL);
    FOR other IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
      FROM pg_class, aclexplode(relacl) WHERE pg_class.oid = ${name} AND grantee <> relowner
    LOOP EXECUTE format('REVOKE ALL ON %s FROM %s', ${name}, other); END LOOP;
  END`;
  return `DO ${pg.escapeLiteral(body)}`;
}

/** Keeps each file as a row of one table, which the first write creates. The primary key makes `create` conditional. */
export function postgresService(address: StoreAddress, env: Environment): Service {
  const login = loginOf(address, env);
  const query = queriesAs(login);
  const schema = address.options.schema ?? 'public';
  // The name includes the schema, so that users with different search paths share one table.
  const table = `${pg.escapeIdentifier(schema)}.drystone_state`;

  async function rows<Row extends pg.QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    const found = await unless(query<Row>(sql, values), isTableMissing, undefined);
    // A missing table means that there is no state yet. A missing schema is a mistake, and makes this query fail.
    if (!found) await query('SELECT $1::regnamespace', [pg.escapeIdentifier(schema)]);
    return found?.rows ?? [];
  }

  async function insert(key: string, text: string, onConflict: string): Promise<boolean> {
    const sql = `INSERT INTO ${table} (path, content, modified) VALUES ($1, $2, clock_timestamp()) ON CONFLICT (path) ${onConflict}`;
    const values = [key, Buffer.from(text)];
    const result = await unless(query(sql, values), isTableMissing, undefined);
    if (result) return result.rowCount === 1;
    await unless(query(createPrivately(table)), isTableTaken, undefined);
    return (await query(sql, values)).rowCount === 1;
  }

  return {
    standIn: false,
    // The server never repeats the password. Hiding a password such as "postgres" in messages would reveal it.
    secrets: [],
    hints: {
      credentials:
        'Check the user in the setting state, and put their password in the environment variable PGPASSWORD. A client certificate goes in sslcert and sslkey.',
      denied: `${login.user} needs SELECT, INSERT, UPDATE and DELETE on the table ${schema}.drystone_state, and CREATE on its schema the first time.`,
      missing: 'Check the spelling, or create the database first: Drystone only creates its table.',
    },
    troubleOf,
    async page(prefix, after = prefix) {
      // A prefix ends in a slash, and 0 is the character after that.
      const sql = `SELECT path FROM ${table} WHERE path > $1 AND path < $2 ORDER BY path LIMIT ${PAGE}`;
      const keys = (await rows<{ path: string }>(sql, [after, prefix.replace(/\/$/, '0')])).map(({ path }) => path);
      return { keys, next: keys[PAGE - 1] };
    },
    async read(key) {
      const sql = `SELECT substring(content FROM start FOR ${PIECE_BYTES}) AS piece
        FROM ${table}, generate_series(1, length(content) + 1, ${PIECE_BYTES}) AS start WHERE path = $1 ORDER BY start`;
      const found = await rows<{ piece: Buffer }>(sql, [key]);
      return found.length > 0 ? Buffer.concat(found.map(({ piece }) => piece)).toString() : undefined;
    },
    modified: async (key) =>
      (
        await rows<{ ms: number }>(
          `SELECT (extract(epoch FROM modified) * 1000)::float8 AS ms FROM ${table} WHERE path = $1`,
          [key],
        )
      )[0]?.ms,
    create: (key, text) => insert(key, text, 'DO NOTHING'),
    replace: (key, text) => insert(key, text, 'DO UPDATE SET content = excluded.content, modified = excluded.modified'),
    remove: (key) => rows(`DELETE FROM ${table} WHERE path = $1`, [key]),
  };
}
