import { expect, test } from 'vitest';
import { readStoredLogs } from '../../src/deploy/storage/sandbox-log.js';
import { memoryStorage, serveSandbox } from '../../src/providers/serve-sandbox.js';
import { localStore } from '../../src/state/index.js';
import { tempFolder } from '../support/folder.js';

test("a hosted sandbox's change is in the store before the emulator answers", async () => {
  const store = localStore(tempFolder());
  const log = (await readStoredLogs(store))('sandbox/aws.log');
  log.rewrite([]);
  const handle = ({ rawPath }: { rawPath: string }) => {
    log.append(`${rawPath}\n`);
    return { status: 200 };
  };
  const served = await serveSandbox({ handle }, { ...memoryStorage(), flush: () => log.flush() });
  const saved = ['/a', '/b', '/c'].map(async (path) => {
    await fetch(served.url + path);
    return (await store.read('sandbox/aws.log'))?.includes(`${path}\n`);
  });
  expect(await Promise.all(saved)).toEqual([true, true, true]);
  await served.close();
});
