// The sample was written by the first release of format 1. It must stay readable, so never write it anew.
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { keysOf, secret } from '../../src/core/value.js';
import { readState } from '../../src/state/read-state.js';
import { localStore } from '../../src/state/stores/local-store.js';
import { tempFolder } from '../support/folder.js';
import { codecWith, open, refusal } from './support.js';

function sample() {
  const dir = tempFolder();
  cpSync(new URL('fixtures/format-1', import.meta.url), dir, { recursive: true });
  return localStore(dir);
}

test('a snapshot, a journal with an open intent, and an encrypted value are read, and a run carries them on', async () => {
  const [store, codec] = [sample(), codecWith({ DRYSTONE_PASSPHRASE: 'sample passphrase' })];
  const { state } = await readState(store, codec);
  expect(state).toMatchObject({
    identity: { lineage: '5a3f0c1e-7b52-4d09-9c6a-2e8b41f7d0a3', project: 'shop', stack: 'prod', sandbox: false },
    serial: 6,
    providers: [{ name: 'aws', place: { account: '123456789012', region: 'eu-west-1' } }],
    objects: [
      { address: 'api-key', id: 'shop-api-key', inputs: { value: secret('sample secret') }, protect: true },
      { address: 'files', id: 'shop-files', dependencies: ['k1'] },
    ],
    intents: [{ action: 'create', key: 'k3', address: 'orders', inputs: { name: 'shop-orders' } }],
  });
  expect(keysOf(state.outputs)).toEqual(['name', '10', '2']);
  expect(await (await open(store, { codec })).close()).toEqual([]);
  expect((await readState(store, codec)).base).toEqual(state);
});

test('another passphrase does not open it', async () => {
  expect((await refusal(readState(sample(), codecWith({ DRYSTONE_PASSPHRASE: 'other' })))).code).toBe('wrong-key');
});
