import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatSpan } from '../../src/core/source.js';
import * as drystone from '../../src/plugin/index.js';
import { createPluginLoader } from '../../src/providers/load-plugins.js';
import { builtIn } from '../../stdlib/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';

const loaderIn = (dir: string) =>
  createPluginLoader({ dir, builtIn, api: { drystone: () => Promise.resolve(drystone) } });

test.each(Object.keys(builtIn.providers))('the built-in provider %s is well formed', async (name) => {
  expect(await loaderIn(tempFolder()).provider(name)).toMatchObject({ ok: true });
});

test('a TypeScript provider loads with no install', async () => {
  const dir = tempFolder({
    'p/names.ts': 'export enum Names { Note = "Note" }',
    'p/acme.ts': `import { defineProvider, defineResource } from 'drystone';
      import { Names } from './names.js';
      const id: string = await Promise.resolve('7');
      export default defineProvider({ resources: { [Names.Note]: defineResource({ inputs: {}, create: () => ({ id }) }) } });`,
  });
  expect(await loaderIn(dir).provider('./p/acme.ts')).toMatchObject({ value: { resourceTypes: ['Note'] } });
});

test.each(['ts', 'js', 'mjs'])('a .%s file gets the running API, and a new loader sees edits', async (extension) => {
  const files = (n: number) => ({
    [`f.${extension}`]: `import { ProviderError } from 'drystone'; import h from './h.ts';
      export default { ProviderError, seen: [${n}, h] };`,
    'h.ts': `export default ${n};`,
  });
  const dir = tempFolder();
  for (const n of [1, 2]) {
    writeFiles(dir, files(n));
    expect(await loaderIn(dir).module(`./f.${extension}`)).toMatchObject({
      value: { value: { ProviderError: drystone.ProviderError, seen: [n, n] } },
    });
  }
});

test("packages resolve from the project's folder", async () => {
  const dir = tempFolder({
    'node_modules/@a/code/package.json': '{ "type": "module", "exports": { "import": "./i.js" } }',
    'node_modules/@a/code/i.js': 'export default { n: 1 };',
    'node_modules/old/index.js': 'module.exports = { n: 2 };',
    'node_modules/site/package.json': '{ "main": "site.yaml" }',
    'node_modules/site/site.yaml': 'resources: {}',
  });
  const loader = loaderIn(dir);
  expect(await loader.module('@a/code')).toMatchObject({ value: { kind: 'code', value: { n: 1 } } });
  expect(await loader.module('old')).toMatchObject({ value: { kind: 'code', value: { n: 2 } } });
  expect(await loader.module('site')).toEqual({
    ok: true,
    value: { kind: 'yaml', file: join(dir, 'node_modules/site/site.yaml') },
  });
});

test.each([
  ['\n\nconst = 1;', /^\.\/f\.ts does not compile: Unexpected token$/, 'f.ts:3'],
  ["import './broken.ts';", /does not compile/, 'broken.ts:2'],
  ['interface A {}\n\nthrow new Error("boom");', /^loading \.\/f\.ts failed: boom$/, 'f.ts:3'],
  ["\nimport x from 'absent';\nexport default x;", /imports "absent", which cannot be found/, 'f.ts:2'],
  ['export const a = 1;', /has no default export/, 'f.ts:1'],
])('a fault has its file and line: %j', async (text, message, place) => {
  const answer = await loaderIn(tempFolder({ 'f.ts': text, 'broken.ts': '\nlet 1;' })).module('./f.ts');
  const [problem] = answer.ok ? [] : answer.problems;
  expect(problem?.message).toMatch(message);
  expect(problem?.span && formatSpan(problem.span)).toBe(place);
});

test.each([
  ['./acne.ts', 'Did you mean "acme.ts"?'],
  ['acme.ts', 'write "./acme.ts"'],
  ['azur', 'Did you mean "azure"?'],
  ['constructor', 'npm install constructor'],
])('%s is not found', async (source, hint) => {
  expect(await loaderIn(tempFolder({ 'acme.ts': '' })).provider(source)).toMatchObject({
    problems: [{ code: 'plugin-not-found', hint: expect.stringContaining(hint) }],
  });
});
