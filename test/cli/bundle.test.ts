// Uses the built package, so `dist/` must be fresh. `npm test` sees to that.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { BINARY, runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';
import { CHECKOUT, runNode } from '../support/with-package.js';

const BUNDLE = join(CHECKOUT, 'dist/cli');
const CHUNKS = readdirSync(join(BUNDLE, 'chunks')).map((name) => join(BUNDLE, 'chunks', name));

const PROJECT = {
  'drystone.yaml': 'name: shop\nresources:\n  it:\n    type: core:Value\n',
  'stacks/dev.yaml': 'sandbox: true',
};

/** The source files that went into a chunk. The bundler names each one in a comment. */
function sourcesOf(file: string) {
  const comments = readFileSync(file, 'utf8').matchAll(/^\/\/ (\S+\.[cm]?js)$/gm);
  return Array.from(comments, (match) => match[1]!);
}

function packagesOf(paths: string[]) {
  const names = paths.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  return [...new Set(names)].sort();
}

/** Runs a command, and gives every file that it loaded, with the sources of the chunks among them. */
async function loadedBy(command: string) {
  const dir = tempFolder(PROJECT);
  const env = { NODE_V8_COVERAGE: tempFolder() };
  expect(await runCli(dir, [command], { env })).toMatchObject({ status: 0, stderr: '' });
  const [report] = readdirSync(env.NODE_V8_COVERAGE);
  const { result } = JSON.parse(readFileSync(join(env.NODE_V8_COVERAGE, report!), 'utf8'));
  const urls: string[] = result.map(({ url }: { url: string }) => url).filter((url: string) => url.startsWith('file:'));
  return urls.flatMap((url) => [url, ...sourcesOf(fileURLToPath(url))]);
}

test('help loads no API', async () => {
  const loaded = await loadedBy('--help');
  expect(loaded).toContain('dist/src/cli/main.js');
  expect(loaded).not.toContain('dist/src/index.js');
  expect(packagesOf(loaded)).toEqual(['commander']);
});

test('a plain preview loads no heavy library, and no second copy of Drystone', async () => {
  const loaded = await loadedBy('preview');
  expect(loaded).toContain('dist/src/index.js');
  expect(packagesOf(loaded)).toContain('yaml');
  const heavy =
    /^(ajv|jsonata|jiti|ink|react|openpgp|pg|undici|vscode|google-auth-library|@aws-sdk|@azure|@google-cloud)\b/;
  expect(packagesOf(loaded).filter((name) => heavy.test(name))).toEqual([]);
  const compiled = pathToFileURL(join(CHECKOUT, 'dist/src/')).href;
  expect(loaded.filter((url) => url.startsWith(compiled))).toEqual([]);
});

test("the command turns on Node's compile cache where there is one", async () => {
  const preload = "require('node:module').enableCompileCache = () => console.error('enabled');";
  const dir = tempFolder({ 'preload.cjs': preload });
  const result = await runNode(dir, '--require', './preload.cjs', BINARY, '--help');
  expect(result).toMatchObject({ status: 0, stderr: 'enabled\n' });
});

test('the command finds the files of templates and of standard components', async () => {
  const dir = tempFolder({
    ...PROJECT,
    'drystone.yaml': 'name: shop\nresources:\n  it:\n    type: std:SecureBucket\n',
  });
  expect(await runCli(dir, ['explain', 'std:SecureBucket'])).toMatchObject({ status: 0 });
  expect(await runCli(tempFolder(), ['new', 'local'])).toMatchObject({ status: 0 });
});

test('every bundled package comes with its licence', () => {
  const packages = packagesOf(CHUNKS.flatMap(sourcesOf));
  const licenceOf = (name: string) => join(BUNDLE, `LICENSE-${name.replace('@', '').replace('/', '-')}`);
  expect(packages).toContain('yaml');
  expect(packages.filter((name) => !existsSync(licenceOf(name)))).toEqual([]);
});

test('no path of the build is kept in the bundle', () => {
  expect(CHUNKS.filter((file) => readFileSync(file).includes(CHECKOUT))).toEqual([]);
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

test('every chunk loads where Node cannot require ES modules', async () => {
  const probe = "for (const name of require('fs').readdirSync('.')) import(`./${name}`).then(() => console.log(name));";
  const { stdout, status } = await runNode(join(BUNDLE, 'chunks'), '--no-experimental-require-module', '-e', probe);
  expect([status, stdout.trim().split('\n').length]).toEqual([0, CHUNKS.length]);
  expect(CHUNKS.length).toBeGreaterThan(30);
});
