/** Finds and creates the table that holds the state. */
import pg from 'pg';
import { codeOf, error, Failure } from '../../core/diagnostic.js';
import type { Query } from './postgres-pool.js';
import { unless } from './service.js';

export const TABLE = 'drystone_state';
/** New state stays out of `public`, because some hosts serve that schema over HTTP. */
const OWN_SCHEMA = 'drystone_remote_state';
/** Lists the schemas that have the table, among those used for an address that names none. It needs no privileges. */
const FIND_TABLE = `SELECT schemaname FROM pg_catalog.pg_tables
  WHERE tablename = '${TABLE}' AND schemaname IN ('${OWN_SCHEMA}', 'public')`;

const isTableMissing = (thrown: unknown): boolean => codeOf(thrown) === '42P01';
/** The errors that CREATE TABLE gives when another run has just created the table. */
const isTableTaken = (thrown: unknown): boolean => /^(23505|42P07|42710)$/.test(codeOf(thrown) ?? '');

/** The name includes the schema, so that users with different search paths share one table. */
const tableIn = (schema: string): string => `${pg.escapeIdentifier(schema)}.${TABLE}`;

/** Statements that create the table, and revoke what the database's default privileges grant on it. */
function createPrivately(schema: string): string {
  const table = tableIn(schema);
  const name = `${pg.escapeLiteral(table)}::regclass`;
  return `DECLARE other text; BEGIN
    CREATE TABLE ${table} (path text COLLATE "C" PRIMARY KEY, content bytea NOT NULL, modified timestamptz NOT NULL);
    FOR other IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
      FROM pg_class, aclexplode(relacl) WHERE pg_class.oid = ${name} AND grantee <> relowner
    LOOP EXECUTE format('REVOKE ALL ON %s FROM %s', ${name}, other); END LOOP;
  END`;
}

/** A user who may not create a schema gets the table in `public`. The lock keeps two users from creating one each. */
const CREATE_BY_DEFAULT = `BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('${OWN_SCHEMA}'));
  IF EXISTS (${FIND_TABLE}) THEN RETURN; END IF;
  IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = '${OWN_SCHEMA}') THEN
    IF NOT has_database_privilege(current_database(), 'CREATE') THEN ${createPrivately('public')}; RETURN; END IF;
    CREATE SCHEMA ${OWN_SCHEMA};
  END IF;
  ${createPrivately(OWN_SCHEMA)};
END`;

async function findSchema(query: Query): Promise<string | undefined> {
  const { rows } = await query<{ schemaname: string }>(FIND_TABLE);
  if (rows.length < 2) return rows[0]?.schemaname;
  const message = `the database of this stack's state has a table ${TABLE} in two schemas, ${OWN_SCHEMA} and public`;
  const hint = `Name the one that holds this project's state: put schema=${OWN_SCHEMA} or schema=public in the address.`;
  throw new Failure(error('state-unavailable', message, { hint }));
}

export interface StateTable {
  /** Runs the statement that `sql` builds from the table's name. Returns undefined if there is no table yet. */
  run<Row extends pg.QueryResultRow>(
    sql: (table: string) => string,
    values: unknown[],
  ): Promise<pg.QueryResult<Row> | undefined>;
  /** Creates the table, unless another run has just done so. */
  create(): Promise<unknown>;
}

/** `namedSchema` is the address's `schema` option. */
export function stateTable(query: Query, namedSchema: string | undefined): StateTable {
  let schema = namedSchema;
  return {
    async run<Row extends pg.QueryResultRow>(sql: (table: string) => string, values: unknown[]) {
      schema ??= await findSchema(query);
      if (schema === undefined) return undefined;
      const statement = sql(tableIn(schema));
      // A table that was found and is now gone must not pass for empty state.
      if (namedSchema === undefined) return query<Row>(statement, values);
      const result = await unless(query<Row>(statement, values), isTableMissing, undefined);
      // A missing table means that there is no state yet. A missing schema is a mistake, and makes this query fail.
      if (!result) await query('SELECT $1::regnamespace', [pg.escapeIdentifier(namedSchema)]);
      return result;
    },
    create() {
      const block = namedSchema === undefined ? CREATE_BY_DEFAULT : createPrivately(namedSchema);
      return unless(query(`DO ${pg.escapeLiteral(block)}`), isTableTaken, undefined);
    },
  };
}
