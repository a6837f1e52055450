import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { begin, put, refusal, run } from '../state/support.js';
import { secret } from '../../src/core/value.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { formatLine, pathOf } from '../../src/state/index.js';
import { startTestServer, type TestServer } from '../support/server.js';

let team: TestServer;
beforeAll(async () => {
  team = await startTestServer();
});
afterAll(() => team.stop());

const store = (name: string, token = team.admin.token) =>
  openStore({ text: `${team.url}/shop` }, { dir: '.', name, env: { DRYSTONE_TOKEN: token } }).store;

describe('as a state store', () => storeConformance(store));

test('a viewer sees resources, outputs and history, but no file and no secret', async () => {
  const path = '/api/projects/shop/stacks/shown';
  const viewer = await team.person('viewer', 'viewer', 'shop');
  const password = secret('planted-secret');
  await run(store('shown'), put('r10'), put('r2', { password }), { kind: 'outputs', outputs: { password, a: 1 } });
  const first = await viewer('GET', `${path}/resources?limit=1`);
  expect(first).toMatchObject({ total: 2, items: [{ address: 'r2', status: 'deployed' }] });
  expect(await viewer('GET', `${path}/resources?after=${first.next}`)).toMatchObject({ items: [{ address: 'r10' }] });
  expect((await viewer('GET', `${path}/resources/r2`)).inputs).toEqual({ password: '[secret]' });
  expect(await viewer('GET', `${path}/outputs`)).toEqual({ outputs: { password: '[secret]', a: 1 } });
  expect((await refusal(store('shown', viewer.token).paths())).code).toBe('permission-denied');

  const locked = await begin(store('shown'), [
    { kind: 'remove', key: 'r2' },
    { kind: 'remove', key: 'r10' },
  ]);
  expect((await viewer('GET', `${path}/resources`)).total).toBe(0);
  for (const number of [1, 2]) {
    const entry = formatLine(JSON.stringify({ number, user: 'someone else', status: 'running' }));
    await store('shown').replace(pathOf('history', number), entry);
  }
  const newest = await viewer('GET', `${path}/history?limit=1`);
  expect(newest.items).toEqual([{ number: 2, user: 'operator', status: 'running' }]);
  expect((await viewer('GET', `${path}/history?after=${newest.next}`)).items).toMatchObject([{ status: 'unfinished' }]);
  expect((await team.admin.try('DELETE', path)).body.error.message).toContain('a command is using');
  await locked.close();

  // A write without the lock is audited by itself, and a state that cannot be read is not taken for an empty one.
  await team.admin('PUT', `${path}/file?path=snapshots/000000000099.log`, { content: 'junk' });
  const last = await team.server.db.selectFrom('audit').selectAll().orderBy('id', 'desc').executeTakeFirst();
  expect(last).toMatchObject({ action: 'state.write', target: 'snapshots/000000000099.log' });
  expect((await team.admin.try('DELETE', path)).body.error.message).toContain('damaged');
  expect((await team.admin.try('PUT', `${path}/file?path=a/..`, { content: '' })).status).toBe(400);
});
