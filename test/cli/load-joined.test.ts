// Uses the built package, so `dist/` must be fresh. `npm test` sees to that.
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';
import { CHECKOUT, runNode } from '../support/with-package.js';

const PROJECT = {
  'drystone.yaml': 'name: shop\nresources:\n  it:\n    type: core:Value\n',
  'stacks/dev.yaml': 'sandbox: true',
};

/** Runs a command line, and gives the joined files that it loaded, each with whether its stored code was used. */
async function loadedBy(...words: string[]) {
  const probe = `
    const { loaded, loadJoined } = require(${JSON.stringify(join(CHECKOUT, 'dist/cli/load-joined.cjs'))});
    const used = ([file, { script }]) => [/(\\w+)(-.{8})?\\.cjs$/.exec(file)[1], script.cachedDataRejected === false];
    process.on('exit', () => require('fs').writeFileSync('loaded.json', JSON.stringify([...loaded].map(used))));
    loadJoined('main.cjs').main(${JSON.stringify(words)});`;
  const dir = tempFolder(PROJECT);
  expect(await runNode(dir, '-e', probe)).toMatchObject({ status: 0 });
  return Object.fromEntries(JSON.parse(readFileSync(join(dir, 'loaded.json'), 'utf8')));
}

function copyOfPackage() {
  const root = tempFolder();
  for (const path of ['bin', 'dist/cli', 'package.json'])
    cpSync(join(CHECKOUT, path), join(root, path), { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(root, 'node_modules'), 'junction');
  const find = (pattern: RegExp) =>
    join(
      root,
      'dist/cli',
      readdirSync(join(root, 'dist/cli')).find((name) => pattern.test(name))!,
    );
  const run = (word: string) => runNode(tempFolder(PROJECT), join(root, 'bin/drystone.js'), word);
  return { source: find(/^main\.cjs$/), compiled: find(/^main\.cjs\..*\.v8$/), run };
}

test('help loads no API, a plain preview loads no library, and both run from stored code', async () => {
  expect(await loadedBy('--help')).toEqual({ main: true, runtime: true });
  expect(await loadedBy('preview')).toEqual({ main: true, runtime: true, api: true });
});

test('stored code is not used for another source of the same length', async () => {
  const { source, run } = copyOfPackage();
  writeFileSync(source, readFileSync(source, 'utf8').replace('show this help', 'SHOW this help'));
  expect(await run('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('SHOW this help') });
});

test.each([
  ['missing', (file: string) => rmSync(file)],
  ['empty', (file: string) => writeFileSync(file, '')],
  ['cut short', (file: string) => writeFileSync(file, readFileSync(file).subarray(0, -1000))],
])('stored code that is %s only costs time', async (_how, spoil) => {
  const { compiled, run } = copyOfPackage();
  spoil(compiled);
  expect(await run('preview')).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('1 to create') });
});

test('no path of the build is kept in stored code', () => {
  const folder = join(CHECKOUT, 'dist/cli');
  const stored = readdirSync(folder).filter((name) => name.endsWith('.v8'));
  expect(stored.length).toBeGreaterThan(2);
  expect(stored.filter((name) => readFileSync(join(folder, name)).includes(folder))).toEqual([]);
});

test("a plugin's stack ends with its own last line", async () => {
  const dir = tempFolder({
    ...PROJECT,
    'drystone.yaml': 'name: shop\nfunctions: { odd: ./odd.js }\noutputs:\n  it: ${$odd()}\n',
    'odd.js': "import { defineFunction } from 'drystone';\nexport default defineFunction({ run: () => null.field });",
  });
  const { json } = await runCli(dir, ['preview', '--json']);
  expect(json.diagnostics[0].stack).toMatch(/^TypeError: .*\n +at .*odd\.js:2:\d+\)$/);
});

test('every joined file loads where Node cannot require ES modules', async () => {
  const probe = `
    const { loadJoined } = require('./load-joined.cjs');
    const names = require('fs').readdirSync('.').filter((name) => name.endsWith('.cjs') && name !== 'load-joined.cjs');
    console.log(names.map(loadJoined).length);`;
  const { stdout, status } = await runNode(join(CHECKOUT, 'dist/cli'), '--no-experimental-require-module', '-e', probe);
  expect([status, Number(stdout) > 30]).toEqual([0, true]);
});
