import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { begin, keysIn, open, put, refusal, run } from '../state/support.js';
import { postgresPlace, storeAt } from './stores/places.js';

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
    `INSERT INTO drystone_state SELECT 'shop/big/a/' || n, '', now() FROM generate_series(1, 10000) n`,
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
  await place.query('GRANT SELECT ON drystone_state TO guest', 'state');
  expect(await keysIn(guest)).toEqual(['a']);
  expect((await refusal(open(guest))).message).toContain('permission was refused');
  await place.query('GRANT INSERT, UPDATE, DELETE ON drystone_state TO guest', 'state');
  await run(guest, put('b'));
});

test('a server without TLS is refused if the address requires it', async () => {
  expect((await refusal(keysIn(store('dev', '?sslmode=require')))).message).toContain('does not support SSL');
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
