import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { localStore } from '../../src/state/stores/local-store.js';
import { tempFolder } from '../support/folder.js';
import { storeConformance } from './store-conformance.js';
import { keysIn, refusal } from './support.js';

const root = mkdtempSync(join(tmpdir(), 'drystone-'));
afterAll(() => rmSync(root, { recursive: true }));

storeConformance((stack) => localStore(join(root, stack)));

test('a folder that cannot be read is not an empty stack', async () => {
  const store = localStore(join(tempFolder({ file: '' }), 'file'));
  expect((await refusal(keysIn(store))).code).toBe('state-unavailable');
});
