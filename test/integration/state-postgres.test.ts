import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { loginOf } from '../../src/state/stores/postgres-pool.js';
import { parseStoreAddress } from '../../src/state/stores/store-address.js';
import { storeConformance } from '../state/store-conformance.js';
import { begin, keysIn, open, put, refusal, run } from '../state/support.js';
import { condaEnvironment } from '../support/conda.js';
import { postgresPlace, storeAt } from './stores/places.js';

const TABLE = 'drystone_remote_state.drystone_state';
const COLUMNS = 'path text COLLATE "C" PRIMARY KEY, content bytea NOT NULL, modified timestamptz NOT NULL';

let place: Awaited<ReturnType<typeof postgresPlace>>;
beforeAll(async () => {
  place = await postgresPlace();
});
afterAll(() => place.stop());

const store = (stack: string, options = '') => storeAt(place.setting() + options, stack, place.env);
storeConformance(store);

test('reading makes no table, and many who write at once make one', async () => {
  await place.query('CREATE SCHEMA "odd ""name"', 'state');
  const option = '?schema=odd%20%22name';
  const tables = () => place.query(`SELECT FROM pg_tables WHERE schemaname LIKE 'odd%'`, 'state');
  expect([await keysIn(store('dev', option)), await tables()]).toEqual([[], []]);
  expect(await Promise.all('abcd'.split('').map((name) => store('dev', option).create(`a/${name}`, '')))).toEqual([
    true,
    true,
    true,
    true,
  ]);
  expect(await tables()).toHaveLength(1);
});

test('a listing goes on past its first page', async () => {
  await store('big').create('a/0', '');
  await place.query(
    `INSERT INTO ${TABLE} SELECT 'shop/big/a/' || n, '', now() FROM generate_series(1, 10000) n`,
    'state',
  );
  expect(new Set(await store('big').list('a')).size).toBe(10_001);
});

test('a missing database or schema is not an empty stack', async () => {
  const absent = storeAt(place.setting({ container: 'absent' }), 'dev', place.env);
  expect((await refusal(keysIn(absent))).message).toContain('there is no database named absent');
  expect((await refusal(keysIn(store('dev', '?schema=absent')))).message).toContain('schema "absent" does not exist');
});

test('a password in the address works, and a wrong or missing one is explained without being shown', async () => {
  vi.stubEnv('PGPASSWORD', place.password);
  onTestFinished(() => void vi.unstubAllEnvs());
  const withPassword = (text: string) =>
    storeAt(place.setting().replace('@', `:${encodeURIComponent(text)}@`), 'login', {});
  await run(withPassword(place.password), put('a'));
  for (const password of ['hunter2', '']) {
    const diagnostic = await refusal(keysIn(withPassword(password)));
    expect(diagnostic).toMatchObject({ code: 'no-credentials', hint: expect.stringContaining('PGPASSWORD') });
    expect(JSON.stringify(diagnostic)).not.toContain('hunter2');
  }
});

test('a user is told which permissions they lack, and needs no more than those', async () => {
  await run(store('guarded'), put('a'));
  await place.query(`CREATE USER guest PASSWORD 'dummy'`);
  const guest = storeAt(place.setting().replace('admin', 'guest'), 'guarded', { PGPASSWORD: 'dummy' });
  expect((await refusal(keysIn(guest))).hint).toContain('guest needs SELECT');
  await place.query(`GRANT USAGE ON SCHEMA drystone_remote_state TO guest; GRANT SELECT ON ${TABLE} TO guest`, 'state');
  expect(await keysIn(guest)).toEqual(['a']);
  expect((await refusal(open(guest))).message).toContain('permission was refused');
  await place.query(`GRANT INSERT, UPDATE, DELETE ON ${TABLE} TO guest`, 'state');
  await run(guest, put('b'));
});

test('a server without TLS is refused if the address requires it', async () => {
  expect(await refusal(keysIn(store('dev', '?sslmode=require')))).toMatchObject({
    message: expect.stringContaining('does not support SSL'),
    hint: expect.stringContaining('sslmode=disable'),
  });
});

test("TLS checks the server's certificate, binds the channel and presents a client certificate", async () => {
  const secure = await postgresPlace();
  onTestFinished(() => secure.stop());
  const [{ data_directory: data }] = await secure.query('SHOW data_directory');
  const [key, certificate] = [join(data, 'server.key'), join(data, 'server.crt')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1';
  const openssl = join(await condaEnvironment(), 'bin/openssl');
  execFileSync(openssl, [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'pipe' });
  chmodSync(key, 0o600);
  chownSync(key, statSync(data).uid, statSync(data).gid);
  await secure.query('ALTER SYSTEM SET ssl = on');
  await secure.query('SELECT pg_reload_conf()');

  const at = (options: string) => keysIn(storeAt(`${secure.setting()}?${options}`, 'dev', secure.env));
  await vi.waitFor(() => at('sslmode=require'), { timeout: 10_000 });
  expect(await refusal(at('sslmode=verify-full'))).toMatchObject({
    message: expect.stringContaining('is not trusted'),
    hint: expect.stringContaining('sslrootcert'),
  });
  expect(await at(`sslmode=verify-full&sslrootcert=${certificate}`)).toEqual([]);
  expect(await at('sslmode=require&channel_binding=require')).toEqual([]);
  expect((await refusal(at('sslmode=disable&channel_binding=require'))).message).toContain('channel binding');
  expect(await at('sslmode=disable&channel_binding=prefer')).toEqual([]);

  // The server's certificate serves as the client's too, so the user has its name.
  await secure.query('CREATE USER localhost');
  await secure.query(`ALTER SYSTEM SET ssl_ca_file = '${certificate}'`);
  writeFileSync(join(data, 'pg_hba.conf'), 'hostssl all localhost all cert\nhost all admin all scram-sha-256\n');
  await secure.query('SELECT pg_reload_conf()');
  const byCertificate = (options: string, env = {}) =>
    keysIn(storeAt(`${secure.setting().replace('admin', 'localhost')}?sslmode=require${options}`, 'dev', env));
  expect(await vi.waitFor(() => byCertificate(`&sslcert=${certificate}&sslkey=${key}`), 10_000)).toEqual([]);
  expect(await byCertificate('', { PGSSLCERT: certificate, PGSSLKEY: key })).toEqual([]);
  expect((await refusal(byCertificate(''))).hint).toContain('sslcert');
});

test('a file that is read in several pieces comes back whole', async () => {
  const text = '€12'.repeat(4_000_000);
  await store('large').replace('a/b', text);
  expect((await store('large').read('a/b')) === text).toBe(true);
});

// No connection is made.
test.each([
  ['db.example/state', {}, 'verify-full'],
  ['/state', { PGHOST: 'db.example' }, 'verify-full'],
  ['localhost/state?host=db.example', {}, 'verify-full'],
  ['db.example/state', { PGSSLMODE: 'prefer' }, 'verify-full'],
  ['db.example/state', { PGSSLMODE: 'disable' }, 'verify-full'],
  ['db.example/state', { PGSSLMODE: 'require' }, 'require'],
  ['db.example/state?sslmode=require', {}, 'require'],
  ['db.example/state?sslmode=disable', {}, 'disable'],
  ['localhost/state', {}, 'prefer'],
  ['/state?host=/run/postgresql', {}, 'prefer'],
])('postgres://%s with %j has the sslmode %s', (rest, env, sslmode) => {
  expect(loginOf(parseStoreAddress(`postgres://${rest}`), env).sslmode).toBe(sslmode);
});

test('a new table is private whatever the default privileges, and an old one opens and keeps its grants', async () => {
  await place.query(`CREATE USER "an other" PASSWORD 'dummy'`);
  const readable: unknown[] = [];
  for (const container of ['fresh', 'old']) {
    await place.query(`CREATE DATABASE ${container}`);
    await place.query('ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, "an other"', container);
    if (container === 'old') await place.query(`CREATE TABLE drystone_state (${COLUMNS})`, container);
    const state = storeAt(place.setting({ container }), 'dev', place.env);
    await run(state, put('a'));
    expect(await keysIn(state)).toEqual(['a']);
    const table = container === 'old' ? 'public.drystone_state' : TABLE;
    const sql = `SELECT has_table_privilege('an other', '${table}', 'SELECT, INSERT, UPDATE, DELETE') AS open`;
    readable.push(...(await place.query(sql, container)));
  }
  expect(readable).toEqual([{ open: false }, { open: true }]);
});

async function newDatabase(container: string) {
  await place.query(`CREATE DATABASE ${container}`);
  const query = (sql: string) => place.query(sql, container);
  return {
    query,
    at: (stack: string, options = '') => storeAt(place.setting({ container }) + options, stack, place.env),
    schemas: async () =>
      (await query(`SELECT schemaname FROM pg_tables WHERE tablename = 'drystone_state'`)).map((row) => row.schemaname),
  };
}

test('the first writers create one table, in a schema of its own, and an earlier reader finds it', async () => {
  const { at, schemas } = await newDatabase('own');
  const reader = at('dev');
  expect([await reader.list('a'), await schemas()]).toEqual([[], []]);
  const created = await Promise.all(['b', 'b', 'b', 'c'].map((name) => at('dev').create(`a/${name}`, '')));
  expect(created.filter(Boolean)).toHaveLength(2);
  expect([await reader.list('a'), await schemas()]).toEqual([['b', 'c'], ['drystone_remote_state']]);
});

test('state in public opens whole, stays there, and can be moved', async () => {
  const { at, query, schemas } = await newDatabase('released');
  await query(`CREATE TABLE public.drystone_state (${COLUMNS})`);
  await run(at('dev', '?schema=public'), put('a'), put('b'));
  const state = at('dev');
  expect(await keysIn(state)).toEqual(['a', 'b']);
  await run(state, put('c'));
  await run(at('prod'), put('d'));
  expect([await keysIn(at('dev', '?schema=public')), await schemas()]).toEqual([['a', 'b', 'c'], ['public']]);

  await query('CREATE SCHEMA drystone_remote_state; ALTER TABLE drystone_state SET SCHEMA drystone_remote_state');
  expect(await keysIn(at('dev'))).toEqual(['a', 'b', 'c']);
  expect((await refusal(keysIn(state))).message).toContain('does not exist');
});

test('with a table in both schemas, the address must name one', async () => {
  const { at } = await newDatabase('twice');
  await run(at('dev'), put('a'));
  await run(at('dev', '?schema=public'), put('b'));
  expect((await refusal(keysIn(at('dev')))).hint).toContain('schema=drystone_remote_state or schema=public');
  expect(await keysIn(at('dev', '?schema=drystone_remote_state'))).toEqual(['a']);
});

test.each([
  ['limited', 'public'],
  ['prepared', 'drystone_remote_state'],
])('the %s user, who may create only in the schema %s, gets the table there', async (name, schema) => {
  const { query, schemas } = await newDatabase(name);
  await query(`CREATE USER ${name} PASSWORD 'dummy'; CREATE SCHEMA IF NOT EXISTS ${schema}`);
  await query(`GRANT USAGE, CREATE ON SCHEMA ${schema} TO ${name}`);
  const state = storeAt(place.setting({ container: name }).replace('admin', name), 'dev', { PGPASSWORD: 'dummy' });
  await run(state, put('a'));
  expect([await keysIn(state), await schemas()]).toEqual([['a'], [schema]]);
});

test('a run outlives its connections', async () => {
  const locked = await begin(store('cut'), [put('a')]);
  await place.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'drystone'`);
  locked.journal.record(put('b'));
  expect(await locked.close()).toEqual([]);
  expect(await keysIn(store('cut'))).toEqual(['a', 'b']);
});

test('many calls share their connections', async () => {
  await place.query('CREATE DATABASE counted');
  await Promise.all(
    Array.from({ length: 50 }, () => keysIn(storeAt(place.setting({ container: 'counted' }), 'dev', place.env))),
  );
  expect((await place.query(`SELECT FROM pg_stat_activity WHERE datname = 'counted'`)).length).toBeLessThanOrEqual(4);
});
