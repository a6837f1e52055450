import {
  ContainerSASPermissions,
  generateBlobSASQueryParameters,
  StorageSharedKeyCredential,
} from '@azure/storage-blob';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { keysIn, open, put, refusal, run } from '../state/support.js';
import { behindProxy, httpFaults } from './stores/http-faults.js';
import { azurePlace, storeAt, type Place } from './stores/places.js';

let place: Place;
beforeAll(async () => {
  place = await azurePlace();
});
afterAll(() => place.stop());

storeConformance((stack) => storeAt(place.setting(), stack, place.env));
httpFaults(() => place, { busy: 503, written: { status: 201 } });

function signature(permissions: string) {
  const key = new StorageSharedKeyCredential('dummy', place.env.AZURE_STORAGE_KEY!);
  const values = {
    containerName: 'state',
    permissions: ContainerSASPermissions.parse(permissions),
    expiresOn: new Date(Date.now() + 3_600_000),
  };
  return {
    AZURE_STORAGE_ACCOUNT: 'dummy',
    AZURE_STORAGE_SAS_TOKEN: `?${generateBlobSASQueryParameters(values, key).toString()}`,
  };
}

test('a listing goes on past its first page, signed with a SAS token', async () => {
  const { proxy, store } = await behindProxy({ ...place, env: signature('rwdl') });
  for (const name of '12345') await store.create(`a/${name}`, '');
  let pages = 0;
  proxy.fault = (request) => {
    request.url += `&maxresults=2`;
    pages++;
    return undefined;
  };
  expect([await store.list('a'), pages]).toEqual(['12345'.split(''), 3]);
});

test('a token that may only read can read, and is told what it lacks', async () => {
  const store = storeAt(place.setting(), 'read-only', signature('rl'));
  expect(await keysIn(store)).toEqual([]);
  const diagnostic = await refusal(open(store));
  expect(diagnostic.message).toContain('permission was refused');
  expect(JSON.stringify(diagnostic)).not.toContain('sig=');
});

test('a connection string is enough, unless it is of another account', async () => {
  const text = `DefaultEndpointsProtocol=http;AccountName=dummy;AccountKey=${place.env.AZURE_STORAGE_KEY};BlobEndpoint=${place.url}/dummy`;
  const env = { AZURE_STORAGE_CONNECTION_STRING: text };
  await run(storeAt('azblob://state/shop', 'string', env), put('a'));
  expect(await keysIn(storeAt(place.setting(), 'string', env))).toEqual(['a']);
  expect((await refusal(keysIn(storeAt(`${place.setting()}&account=other`, 'string', env)))).code).toBe(
    'no-credentials',
  );
});

test.each([
  [{ AZURE_STORAGE_ACCOUNT: 'dummy', AZURE_STORAGE_KEY: 'aHVudGVyMg==' }, /permission was refused|not accepted/],
  [{ AZURE_STORAGE_ACCOUNT: 'dummy' }, /no Azure credentials/],
  [{ AZURE_STORAGE_CONNECTION_STRING: 'aHVudGVyMg==' }, /is not a connection string/],
  [{}, /storage account .* is not named/],
])('%j is explained', async (env, message) => {
  const diagnostic = await refusal(keysIn(storeAt(place.setting(), 'dev', env)));
  expect(diagnostic.message).toMatch(message);
  expect(JSON.stringify(diagnostic)).not.toContain('aHVudGVyMg');
});
