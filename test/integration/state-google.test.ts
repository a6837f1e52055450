import { readFileSync } from 'node:fs';
import { Storage } from '@google-cloud/storage';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findCredentials } from '../../src/cloud/google/credentials.js';
import { sdkOptions } from '../../src/cloud/google/sdk-options.js';
import { storeConformance } from '../state/store-conformance.js';
import { keysIn, put, run } from '../state/support.js';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder } from '../support/folder.js';
import { PARAMETERS } from './stores/cloud-storage.js';
import { faultyProxy } from './stores/faulty-proxy.js';
import { httpFaults } from './stores/http-faults.js';
import { googlePlace, storeAt, type Place } from './stores/places.js';

let place: Place;
beforeAll(async () => {
  place = await googlePlace();
});
afterAll(() => place.stop());

storeConformance((stack) => storeAt(place.setting(), stack, place.env));
httpFaults(() => place, { busy: 429, written: { status: 200, body: '{}' } });

test("the emulator takes only parameters that are in Google's discovery document", async () => {
  const pattern = 'lib/python*/site-packages/googleapiclient/discovery_cache/documents/storage.v1.json';
  const document = JSON.parse(
    readFileSync(globSync(pattern, { cwd: await condaEnvironment(), absolute: true })[0]!, 'utf8'),
  );
  for (const [method, names] of Object.entries(PARAMETERS)) {
    expect(Object.keys({ ...document.parameters, ...document.resources.objects.methods[method].parameters })).toEqual(
      expect.arrayContaining(names),
    );
  }
});

test("the environment that is handed in names the emulator, whatever the process's own says", async () => {
  vi.stubEnv('STORAGE_EMULATOR_HOST', `${place.url}/wrong`);
  onTestFinished(() => void vi.unstubAllEnvs());
  await run(storeAt('gs://state/shop', 'env', { STORAGE_EMULATOR_HOST: new URL(place.url).host }), put('a'));
  expect(await keysIn(storeAt(place.setting(), 'env', {}))).toEqual(['a']);
});

test('the library signs its requests with a token from the credentials that the environment names', async () => {
  const proxy = await faultyProxy(place.url);
  const signatures: unknown[] = [];
  const token = { access_token: 'dummy-token', token_type: 'Bearer', expires_in: 3600 };
  proxy.fault = ({ url, headers }) => {
    if (url === '/token')
      return { status: 200, body: JSON.stringify(token), headers: { 'content-type': 'application/json' } };
    signatures.push(headers.authorization);
    delete headers.authorization;
    return undefined;
  };
  const login = {
    type: 'external_account_authorized_user',
    client_id: 'a',
    client_secret: 'b',
    refresh_token: 'c',
    token_url: `${proxy.url}/token`,
  };
  const env = { GOOGLE_APPLICATION_CREDENTIALS: `${tempFolder({ 'login.json': JSON.stringify(login) })}/login.json` };
  // A store never signs in for an address on this computer, so this does by hand what it would do for Google's.
  const storage = new Storage({ projectId: 'none', ...sdkOptions(proxy.url, await findCredentials(env), env) });
  const file = storage.bucket('state').file('signed');
  await file.save('text', { resumable: false, validation: false });
  await file.download({ validation: false });
  expect(signatures).toEqual(['Bearer dummy-token', 'Bearer dummy-token']);
});
