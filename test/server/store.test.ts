import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { storeConformance } from '../state/store-conformance.js';
import { begin, put, refusal, run } from '../state/support.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { startTestServer, type TestServer } from '../support/server.js';

let team: TestServer;
beforeAll(async () => {
  team = await startTestServer();
});
afterAll(() => team.stop());

const store = (name: string, token = team.admin.token) =>
  openStore({ text: `${team.url}/shop` }, { dir: '.', name, env: { DRYSTONE_TOKEN: token } }).store;

describe('as a state store', () => storeConformance(store));
