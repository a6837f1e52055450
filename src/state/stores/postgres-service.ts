import pg from 'pg';
import { codeOf, messageOf } from '../../core/diagnostic.js';
import { loginOf, NoPassword, queriesAs } from './postgres-pool.js';
import { commonTrouble, unless, type Environment, type Service, type Trouble } from './service.js';
import type { StoreAddress } from './store-address.js';

const PAGE = 5000;
/** The server sends bytes as hex text, which for a whole large file would be longer than a string can be. */
const PIECE_BYTES = 16 * 2 ** 20;
const isTableMissing = (thrown: unknown): boolean => codeOf(thrown) === '42P01';
/** The ways in which creating the table fails when another run has just done it. */
const isTableTaken = (thrown: unknown): boolean => /^(23505|42P07|42710)$/.test(codeOf(thrown) ?? '');

function troubleOf(thrown: unknown): Trouble | undefined {
  const code = codeOf(thrown) ?? '';
  if (thrown instanceof NoPassword) return 'no-credentials';
  if (code.startsWith('28')) return 'bad-credentials';
  if (code === '42501') return 'denied';
  if (code === '3D000') return 'missing';
  if (/^(53300|40001|40P01)$/.test(code)) return 'throttled';
  if (/^(08|57P0)/.test(code) || messageOf(thrown).startsWith('Connection terminated')) return 'unreachable';
  return commonTrouble(thrown, undefined);
}

/** One transaction, which also takes back what the database's default privileges grant on every new table. */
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

/** A file is a row of one table, which the first write makes. Its primary key is the conditional write. */
export function postgresService(address: StoreAddress, env: Environment): Service {
  const login = loginOf(address, env);
  const query = queriesAs(login);
  const schema = address.options.schema ?? 'public';
  // Named in full, so that users with different search paths share one table.
  const table = `${pg.escapeIdentifier(schema)}.drystone_state`;

  async function rows<Row extends pg.QueryResultRow>(sql: string, values: unknown[]): Promise<Row[]> {
    const found = await unless(query<Row>(sql, values), isTableMissing, undefined);
    // No table means no state yet, but no schema is a mistake: this fails if there is none.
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
    // The server never repeats the password, and blanking a word such as "postgres" would give it away.
    secrets: [],
    hints: {
      credentials:
        'Check the user in the setting state, and put their password in the environment variable PGPASSWORD.',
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
