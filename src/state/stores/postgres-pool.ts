import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import pg from 'pg';
import { codeOf, error, Failure, messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import { SILENCE_MS, type Environment } from './service.js';
import { isLoopback, type StoreAddress } from './store-address.js';

const SSL_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'];

export interface Login {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
  readonly database: string;
  readonly sslmode: string;
  readonly ca: string | undefined;
}

export class NoPassword extends Error {}

/** Each part comes from the address, or else from the variable that psql would read. */
export function loginOf({ server, container, options }: StoreAddress, env: Environment): Login {
  const host = options.host ?? (server?.host || env.PGHOST || 'localhost');
  const usual = env.PGSSLMODE || 'prefer';
  // Only the address can allow plain text to another computer.
  const isExposed = !isLoopback(host) && !host.startsWith('/') && (usual === 'prefer' || usual === 'disable');
  const sslmode = options.sslmode ?? (isExposed ? 'verify-full' : usual);
  if (!SSL_MODES.includes(sslmode)) {
    throw new Failure(
      error('invalid-value', "the sslmode for this stack's state is unknown", {
        hint: `Use one of: ${SSL_MODES.join(', ')}.`,
      }),
    );
  }
  const certificate = options.sslrootcert ?? env.PGSSLROOTCERT;
  return {
    host,
    port: Number(server?.port || env.PGPORT || 5432),
    user: server?.user || env.PGUSER || userInfo().username,
    password: server?.password || env.PGPASSWORD || '',
    database: container,
    sslmode,
    ca: certificate && certificate !== 'system' ? decodeText(readFileSync(certificate)).text : undefined,
  };
}

/** The modes mean what they do in psql. */
function tlsOf({ host, sslmode, ca }: Login): pg.PoolConfig['ssl'] {
  if (sslmode === 'disable' || host.startsWith('/')) return false;
  if (sslmode === 'verify-full') return { ca };
  return sslmode === 'verify-ca' || ca ? { ca, checkServerIdentity: () => undefined } : { rejectUnauthorized: false };
}

/** Shared, because each call of the API makes a store of its own and a server takes only so many connections. */
const pools = new Map<string, pg.Pool>();

function poolFor(login: Login): pg.Pool {
  const key = JSON.stringify(login);
  const existing = pools.get(key);
  if (existing) return existing;
  const { host, port, user, password, database } = login;
  const pool = new pg.Pool({
    host,
    port,
    user,
    database,
    // As a function, so that an empty one is not made up for from `process.env`.
    password: () => (password ? Promise.resolve(password) : Promise.reject(new NoPassword())),
    ssl: tlsOf(login),
    application_name: 'drystone',
    max: 4,
    idleTimeoutMillis: 5000,
    allowExitOnIdle: true,
    connectionTimeoutMillis: SILENCE_MS,
    query_timeout: 4 * SILENCE_MS,
  });
  // An idle connection that breaks is dropped, and the next query makes another.
  pool.on('error', () => undefined);
  pool.on('remove', () => {
    if (pool.totalCount === 0 && pools.get(key) === pool) pools.delete(key);
  });
  pools.set(key, pool);
  return pool;
}

export type Query = <Row extends pg.QueryResultRow>(sql: string, values?: unknown[]) => Promise<pg.QueryResult<Row>>;

/** Each query stands alone, so a pooler in between, or a connection that is cut, loses nothing. */
export function queriesAs(given: Login): Query {
  let login = given;
  return async (sql, values) => {
    try {
      return await poolFor(login).query(sql, values);
    } catch (thrown) {
      if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(codeOf(thrown) ?? '')) {
        const message = `the certificate of this stack's state server, ${given.host}, is not trusted: ${messageOf(thrown)}`;
        const hint =
          'Name the file of its certificate authority with sslrootcert in the address, or in PGSSLROOTCERT. To encrypt without checking who the server is, put sslmode=require in the address.';
        throw new Failure(error('state-unavailable', message, { hint }));
      }
      if (!/does not support SSL/.test(messageOf(thrown))) throw thrown;
      if (given.sslmode !== 'prefer') {
        throw new Failure(
          error('state-unavailable', `the server of this stack's state, ${given.host}, does not support SSL`, {
            hint: 'Turn on TLS there. To send the state as plain text instead, put sslmode=disable in its address.',
          }),
        );
      }
      login = { ...given, sslmode: 'disable' };
      return poolFor(login).query(sql, values);
    }
  };
}
