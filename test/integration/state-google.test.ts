import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { keysIn, put, run } from '../state/support.js';
import { condaEnvironment } from '../support/conda.js';
import { PARAMETERS } from './stores/cloud-storage.js';
import { httpFaults } from './stores/http-faults.js';
import { googlePlace, storeAt, type Place } from './stores/places.js';

let place: Place;
beforeAll(async () => void (place = await googlePlace()));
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
