import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { display, secret } from '../../../src/core/value.js';
import { conformanceCases, openProvider, UNKNOWN, type TypeSample } from '../../../src/testing/index.js';
import local from '../../../stdlib/providers/local/index.js';
import { readFiles, tempFolder, writeFiles } from '../../support/folder.js';

const sample: TypeSample = {
  type: 'File',
  inputs: { path: 'out/a.txt', content: 'one' },
  changes: [
    { set: { content: '' }, action: 'update' },
    { set: { mode: '755' }, action: 'update' },
    { set: { content: undefined, source: 'logo' }, action: 'update' },
    { set: { path: './out//a.txt', mode: '644' }, action: 'none' },
    { set: { path: 'b.txt' }, action: 'replace' },
  ],
};
test.each(conformanceCases(local, sample, () => ({ dir: tempFolder({ logo: 'two' }) })))('$name', ({ run }) => run());

async function open(files: Record<string, string | Uint8Array> = {}) {
  const dir = tempFolder(files);
  return { dir, harness: await openProvider(local, { name: 'local', dir }) };
}
const filesIn = (dir: string) =>
  Object.fromEntries(Object.entries(readFiles(dir)).filter(([path]) => !path.startsWith('.drystone/')));
const hello = { path: 'a', content: 'hello' };

test('a copy is exact, and follows its source and its own drift', async () => {
  const bytes = Buffer.from([0, 255, 254, 128]);
  const { dir, harness } = await open({ logo: bytes });
  const inputs = { path: 'a', source: 'logo' };
  const file = await harness.create('File', inputs);
  expect(readFileSync(join(dir, 'a'))).toEqual(bytes);
  writeFiles(dir, { a: 'edited' });
  expect(await harness.plan('File', inputs, await harness.read(file))).toMatchObject({ action: 'update' });
  writeFiles(dir, { logo: 'new' });
  await harness.update(file, inputs);
  expect(filesIn(dir)).toEqual({ a: 'new', logo: 'new' });
});

test('a changed mode is drift', async () => {
  const { dir, harness } = await open();
  const file = await harness.create('File', hello);
  chmodSync(join(dir, 'a'), 0o666);
  expect(await harness.read(file)).toMatchObject({ inputs: { mode: '0666' } });
});

test('secret content gives a private file and a secret checksum', async () => {
  const { dir, harness } = await open();
  const { marked } = await harness.create('File', { path: 'a', content: secret('hush') });
  expect(statSync(join(dir, 'a')).mode & 0o777).toBe(0o600);
  expect(display({ ...marked.inputs, ...marked.outputs })).toMatchObject({ mode: '0600', sha256: '[secret]' });
  expect((await harness.plan('File', { path: 'b', content: UNKNOWN })).inputs.mode).toBe(UNKNOWN);
});

test('nothing that exists is taken over, even with equal content', async () => {
  const { dir, harness } = await open({ a: 'hello', 'folder/x': '' });
  symlinkSync('nowhere', join(dir, 'link'));
  for (const path of ['a', 'folder', 'link']) {
    await expect(harness.create('File', { ...hello, path })).rejects.toMatchObject({
      code: 'already-exists',
      outcome: 'failed',
    });
    expect(await harness.find('File', { ...hello, path }, 'mark')).toBeUndefined();
  }
  expect(readdirSync(dir).sort()).toEqual(['a', 'folder', 'link']);
});

test('after a kill, a draft proves whose file it is, or is cleared away', async () => {
  const { dir, harness } = await open({ '.drystone-linked.tmp': 'hello', '.drystone-early.tmp': 'hel' });
  linkSync(join(dir, '.drystone-linked.tmp'), join(dir, 'a'));
  expect(await harness.find('File', hello, 'early')).toBeUndefined();
  expect(await harness.find('File', hello, 'linked')).toMatchObject({ id: 'a' });
  await harness.create('File', hello, { mark: 'linked' });
  expect(filesIn(dir)).toEqual({ a: 'hello' });
});

test('a claim is the same for every spelling, wherever the project is', async () => {
  const [one, two] = [await open(), await open()];
  const { claim } = await one.harness.plan('File', hello);
  for (const path of ['x/../a', join(two.dir, 'a')]) {
    expect(await two.harness.plan('File', { ...hello, path })).toMatchObject({ id: 'a', claim });
  }
});

test.each([
  [{ path: 'a' }, 'needs "content" or "source"'],
  [{ ...hello, source: 'b' }, 'and not both'],
  [{ path: 'a', source: 'absent' }, 'the file "absent" does not exist'],
  [{ path: 'a', source: './a' }, 'a copy of itself'],
  [{ ...hello, path: 'out/' }, 'must end in the name of a file'],
  [{ ...hello, mode: '999' }, 'such as 644'],
])('%j is refused', async (inputs, words) => {
  expect(await (await open()).harness.validate('File', inputs)).toMatchObject([
    { message: expect.stringContaining(words) },
  ]);
});

test('a file in the place of a folder is explained', async () => {
  const { harness } = await open({ a: '' });
  await expect(harness.create('File', { ...hello, path: 'a/b' })).rejects.toThrow(
    'a file is in the place of one of its folders',
  );
});
