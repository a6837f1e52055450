import { mkdirSync, renameSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { renameWithRetry, renameWithRetrySync } from '../../src/platform/rename.js';
import { writeProjectFile } from '../../src/project/project-folder.js';
import { locateProvider } from '../../src/providers/terraform/install/locate-provider.js';
import { localStore } from '../../src/state/stores/local-store.js';
import { overwriteFile } from '../../stdlib/providers/local/marked-file.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { startRegistry } from '../support/provider-registry.js';

const { faults, failing } = vi.hoisted(() => {
  const codes: string[] = [];
  const wrap = (real: (from: string, to: string) => unknown) =>
    vi.fn((from: string, to: string) => {
      const code = codes.shift();
      if (code) throw Object.assign(new Error(code), { code, syscall: 'rename' });
      return real(from, to);
    });
  return { faults: codes, failing: wrap };
});
vi.mock('node:fs', async (original) => {
  const fs = await original<any>();
  return { ...fs, renameSync: failing(fs.renameSync) };
});
vi.mock('node:fs/promises', async (original) => {
  const fs = await original<any>();
  return { ...fs, rename: failing(fs.rename) };
});
vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

function inject(platform: NodeJS.Platform, ...codes: string[]) {
  vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  vi.spyOn(Atomics, 'wait').mockReturnValue('timed-out');
  faults.splice(0, Infinity, ...codes);
}
afterEach(() => {
  vi.restoreAllMocks();
  vi.clearAllMocks();
});

describe.each([
  ['renameWithRetry', renameWithRetry, rename],
  ['renameWithRetrySync', async (from: string, to: string) => renameWithRetrySync(from, to), renameSync],
])('%s', (_name, move, system) => {
  test('waits on Windows for a file that is in use', async () => {
    const dir = tempFolder({ a: 'text' });
    inject('win32', 'EPERM', 'EACCES', 'EBUSY');
    await move(join(dir, 'a'), join(dir, 'b'));
    expect(readFiles(dir)).toEqual({ b: 'text' });
  });

  test.each<[NodeJS.Platform, string, string, number]>([
    ['win32', 'EBUSY', 'b', 10],
    ['win32', 'ENOSPC', 'b', 1],
    ['win32', 'EPERM', 'folder', 1],
    ['linux', 'EPERM', 'b', 1],
  ])('on %s, a lasting %s for the target %s ends after %i tries', async (platform, code, target, tries) => {
    const dir = tempFolder({ a: 'text' });
    mkdirSync(join(dir, 'folder'));
    inject(platform, ...Array<string>(20).fill(code));
    await expect(move(join(dir, 'a'), join(dir, target))).rejects.toMatchObject({ code });
    expect(system).toHaveBeenCalledTimes(tries);
  });
});

test.each<[string, (dir: string) => unknown]>([
  ['the state', (dir) => localStore(dir).replace('a', 'new')],
  ['a project file', (dir) => writeProjectFile(dir, 'a', 'new')],
  ['a local:File', (dir) => overwriteFile(join(dir, 'a'), 'mark', { bytes: Buffer.from('new'), mode: 0o644 })],
])('%s is written although a scanner has it open', async (_name, write) => {
  const dir = tempFolder({ a: 'old' });
  inject('win32', 'EPERM', 'EBUSY');
  await write(dir);
  expect([readFiles(dir), faults]).toEqual([{ a: 'new' }, []]);
});

test('a download is kept although a scanner has it open', async () => {
  const { publish, env } = await startRegistry();
  await publish('acme/pets', '1.0.0');
  inject('win32', ...Array<string>(8).fill('EPERM'));
  expect(await locateProvider({ source: 'acme/pets', dir: tempFolder(), env })).toMatchObject({ ok: true });
  expect(faults).toEqual([]);
});
