import type * as Crypto from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { formatLine } from '../../src/state/format.js';
import { acquireLock } from '../../src/state/lock.js';
import { localStore } from '../../src/state/stores/local-store.js';
import type * as LocalStore from '../../src/state/stores/local-store.js';
import type * as ProjectFolder from '../../src/project/project-folder.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { cloudKms, keyVault } from './key-emulators.js';
import { keysIn, PROGRAM, secretProject, VALUE, type Env } from './secret-project.js';

const disk = vi.hoisted(() => ({
  writesLeft: Infinity,
  write(path: string) {
    if (!path.startsWith('locks/') && this.writesLeft-- <= 0) throw new Error('the computer was switched off');
  },
}));
vi.mock('../../src/state/stores/local-store.js', async (original) => {
  const real = await original<typeof LocalStore>();
  return {
    localStore(root: string, location?: string) {
      const store = real.localStore(root, location);
      const guarded = (name: 'create' | 'replace' | 'remove') => async (path: string, text: string) => {
        disk.write(path);
        return store[name](path, text);
      };
      return { ...store, create: guarded('create'), replace: guarded('replace'), remove: guarded('remove') };
    },
  };
});
vi.mock('../../src/project/project-folder.js', async (original) => {
  const real = await original<typeof ProjectFolder>();
  const { Failure, error } = await import('../../src/core/diagnostic.js');
  const writeProjectFile: typeof real.writeProjectFile = (dir, path, content) => {
    if (disk.writesLeft-- <= 0) throw new Failure(error('cannot-write', 'the computer was switched off'));
    real.writeProjectFile(dir, path, content);
  };
  return { ...real, writeProjectFile };
});
// Stretching a passphrase is slow on purpose, and these tests do it hundreds of times.
vi.mock('node:crypto', async (original) => {
  const real = await original<typeof Crypto>();
  return {
    ...real,
    scryptSync: (text: string, salt: string, length: number) => real.scryptSync(text, salt, length, { N: 2 }),
  };
});

const STORE = '.drystone/stacks/dev';
const OLD = { DRYSTONE_PASSPHRASE: 'old' };
const NEW = { DRYSTONE_PASSPHRASE: 'new' };
const CHANGE = { ...OLD, DRYSTONE_NEW_PASSPHRASE: 'new' };
const TABLE = PROGRAM.replace(
  'outputs:',
  '  t: { type: "aws:dynamodb:Table", properties: { partitionKey: { name: id, type: string } } }\noutputs:',
);

async function stopAfter(writes: number, work: () => Promise<unknown>) {
  disk.writesLeft = writes;
  onTestFinished(() => void (disk.writesLeft = Infinity));
  const [outcome] = await Promise.allSettled([work()]);
  disk.writesLeft = Infinity;
  if (outcome.status === 'rejected') expect(outcome.reason.message).toContain('switched off');
  return outcome.status === 'rejected';
}

test('a new data key replaces the old one in the stack file, snapshots, history and drafts, and nothing else changes', async () => {
  const project = secretProject('# Ours\n');
  await project.deploy();
  const envelope = /"\$secret":"([^"]+)"/.exec(Object.values(readFiles(project.dir)).join(''))![1];
  const line = formatLine(JSON.stringify({ note: { $secret: envelope }, text: '{"$secret":"v1.x"}' }));
  writeFiles(project.dir, { [`${STORE}/history/extra.log`]: line, [`${STORE}/snapshots/left.tmp`]: line });
  const [oldKey] = project.keys();
  const outline = () =>
    JSON.stringify(readFiles(project.dir), (path, text) =>
      /\.tmp$|rotation\.log$/.test(path) ? undefined : text,
    ).replace(/v1 \w{16} |v1\.keyfile[\w.-]+/g, '');
  const before = outline();

  expect(await project.rotate()).toEqual({
    source: 'keyfile',
    values: 1,
    files: expect.toSatisfy((count) => count >= 3),
    warnings: [],
  });
  expect(project.keys()).toEqual([expect.not.stringContaining(oldKey!)]);
  expect(outline()).toBe(before);
  await project.expectWhole();
});

test('a stack goes through every source, and only the last one opens it', async () => {
  const [vault, kms] = [await keyVault(), await cloudKms()];
  const project = secretProject();
  await project.deploy();
  const steps: [string, Env, Env][] = [
    ['passphrase', { DRYSTONE_NEW_PASSPHRASE: 'old' }, OLD],
    ['passphrase', CHANGE, NEW],
    [vault.address(), NEW, {}],
    [kms.address(), {}, {}],
    ['keyfile', {}, {}],
  ];
  for (const [to, during, after] of steps) {
    await project.rotate(to, during);
    expect(project.stackText()).toContain(to);
    expect(project.keys()).toEqual([expect.stringContaining(`v1.${to.split(':')[0]}.`)]);
    await project.expectWhole(after);
    if (during === CHANGE) expect(codesOf(await failure((await project.open(OLD)).outputs()))).toEqual(['wrong-key']);
  }
});

const cases = {
  'a new passphrase in a sandbox': async () => ({
    stackFile: 'sandbox: true\n',
    program: TABLE,
    to: undefined,
    before: OLD,
    during: CHANGE,
    after: NEW,
  }),
  'a key file to a passphrase': async () => ({
    stackFile: '',
    program: PROGRAM,
    to: 'passphrase',
    before: {},
    during: { DRYSTONE_NEW_PASSPHRASE: 'new' },
    after: NEW,
  }),
  'one key service to another': async () => ({
    stackFile: `secrets: ${(await cloudKms()).address()}\n`,
    program: PROGRAM,
    to: (await keyVault()).address(),
    before: {},
    during: {},
    after: {},
  }),
};

test.each(Object.entries(cases))('%s can be stopped at every write', { timeout: 120_000 }, async (_title, make) => {
  const { stackFile, program, to, before, during, after } = await make();
  const project = secretProject(stackFile, { 'drystone.yaml': program });
  await project.deploy(before);
  const [backup, original, [oldKey]] = [tempFolder(), project.stackText(), project.keys()];
  cpSync(project.dir, backup, { recursive: true });

  let writes = 0;
  for (; await stopAfter(writes, () => project.rotate(to, during)); writes++) {
    await project.expectWhole(project.stackText() === original ? before : after);
    // A second try that is cut short as well must not lose the first one's way in.
    await stopAfter(1, () => project.rotate(to, during));
    await project.expectWhole(project.stackText() === original ? before : after);

    await project.rotate(to, during);
    expect(project.keys()).toEqual([expect.not.stringContaining(oldKey!)]);
    await project.expectWhole(after);
    rmSync(project.dir, { recursive: true });
    cpSync(backup, project.dir, { recursive: true });
  }
  expect(writes).toBeGreaterThanOrEqual(5);
});

test('a half-rotated stack can be deployed, and the old passphrase never opens what the new one wrote', async () => {
  const project = secretProject();
  await project.deploy(OLD);
  await stopAfter(2, () => project.rotate(undefined, CHANGE));
  expect(codesOf(await failure((await project.open(OLD)).preview()))).toEqual(['wrong-key']);
  await (await project.open({ ...NEW, DRYSTONE_CONFIG_EDITION: 'second' })).up();
  await project.rotate(undefined, NEW);
  expect([project.keys().length, await (await project.open(NEW)).outputs({ showSecrets: true })]).toEqual([
    1,
    { key: VALUE },
  ]);
});

test('the journal of a run that died is rotated too', async () => {
  const project = secretProject();
  await project.deploy(OLD);
  const dying = await project.open({ ...OLD, DRYSTONE_CONFIG_API_KEY: 'changed' });
  expect(await stopAfter(2, () => dying.up())).toBe(true);
  await project.rotate(undefined, CHANGE);
  expect(project.keys()).toHaveLength(1);
  await (await project.open(NEW)).up();
  await project.expectWhole(NEW);
});

test.each(['', 'secrets: keyfile\n'])('an outdated stack file with another source is refused (%j)', async (setting) => {
  const project = secretProject(setting);
  await project.deploy();
  const outdated = project.stackText();
  await project.rotate('passphrase', { DRYSTONE_NEW_PASSPHRASE: NEW.DRYSTONE_PASSPHRASE });
  const keys = project.keys();
  writeFiles(project.dir, {
    'state.json': await (await project.open(NEW)).state.export(),
    'stacks/dev.yaml': outdated,
  });
  const stack = await project.open({ ...NEW, DRYSTONE_CONFIG_EDITION: 'second' });
  expect(codesOf(await failure(stack.up()))).toEqual(['wrong-key']);
  // Without the setting, an import opens no config and simply keeps the state's key.
  const imported = await stack.state.import('state.json').then(() => [], codesOf);
  expect(imported).toEqual(setting ? ['wrong-key'] : []);
  expect(keysIn(JSON.stringify(readFiles(join(project.dir, STORE))))).toEqual(keys);
});

test('a secret in an extended file is copied, and that file stays as it is', async () => {
  const source = secretProject();
  await (await source.open(OLD)).config.set('apiKey', VALUE);
  const project = secretProject('extends: ../base.yaml\n', { 'base.yaml': source.stackText() });
  await (await project.open(OLD)).up();
  const { warnings } = await project.rotate(undefined, CHANGE);
  expect(warnings).toMatchObject([{ message: expect.stringContaining('base.yaml') }]);
  expect(readFiles(project.dir)['base.yaml']).toBe(source.stackText());
  await project.expectWhole(NEW);

  const envelope = /v1\.[\w.-]+/.exec(source.stackText())![0];
  writeFiles(project.dir, { 'base.yaml': `config:\n  db: { password: { encrypted: ${envelope} } }\n` });
  expect(codesOf(await failure(project.rotate(undefined, CHANGE)))).toEqual(['cannot-edit']);
});

test('an old snapshot that is damaged is left alone, with a warning', async () => {
  const project = secretProject();
  await project.deploy();
  const [path, text] = Object.entries(readFiles(project.dir)).find(([name]) => name.includes('snapshots/'))!;
  writeFiles(project.dir, { [path]: text.replace('draft', 'drift') });
  expect((await project.rotate()).warnings).toMatchObject([
    { message: expect.stringContaining(path.slice(STORE.length + 1)) },
  ]);
  expect(readFiles(project.dir)[path]).toBe(text.replace('draft', 'drift'));
});

test('a wrong key, a missing new one or a held lock changes nothing', async () => {
  const project = secretProject();
  await project.deploy(OLD);
  const before = readFiles(project.dir);
  expect((await failure(project.rotate('keyfile', { DRYSTONE_PASSPHRASE: 'wrong' }))).diagnostics).toMatchObject([
    { code: 'wrong-key', file: 'stacks/dev.yaml' },
  ]);
  expect(codesOf(await failure(project.rotate('passphrase')))).toEqual(['no-key']);
  expect(codesOf(await failure(project.rotate('vault', OLD)))).toEqual(['unsupported-setting']);
  const lock = await acquireLock(localStore(join(project.dir, STORE)), 'up');
  expect(codesOf(await failure(project.rotate(undefined, CHANGE)))).toEqual(['state-locked']);
  await lock.release();
  expect([readFiles(project.dir), project.hasKeyFile()]).toEqual([before, false]);
});
