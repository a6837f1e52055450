// Holds the import table of docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

const PARTS = ['plugin', 'expression', 'secrets', 'state', 'language', 'evaluator', 'engine', 'providers'];
/** Besides these, a folder may import itself and, except for stdlib, core. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  plugin: [],
  expression: [],
  secrets: [],
  state: ['secrets'],
  language: ['expression'],
  evaluator: ['language', 'expression', 'plugin'],
  engine: ['plugin', 'state'],
  providers: ['plugin'],
  workspace: [...PARTS, 'stdlib/index.js', 'stdlib/templates/index.js', 'index.js', 'testing/index.js'],
  testing: ['plugin', 'providers', 'index.js'],
  ui: ['index.js'],
  cli: ['index.js', 'ui'],
  stdlib: ['plugin/index.js'],
  'index.ts': ['plugin/index.js', 'workspace', 'stdlib/index.js', 'stdlib/types.js'],
};
const ONLY_IMPORTER: Record<string, string> = {
  yaml: 'language',
  jsonata: 'expression',
  ajv: 'core',
  ink: 'ui',
  commander: 'cli',
};

const inTree = (path: string) => path.replace(/^src\//, '');
const folderOf = (path: string) => inTree(path).split('/')[0]!;

function breaches(file: string, text: string) {
  const from = folderOf(file);
  const specifiers = Array.from(text.matchAll(/(?:\bfrom |\bimport ?\(?|\brequire\()'([^']+)'/g), (match) => match[1]!);
  return specifiers.filter((specifier) => {
    if (!specifier.startsWith('.')) return (ONLY_IMPORTER[specifier.split('/')[0]!] ?? from) !== from;
    const target = posix.join(posix.dirname(file), specifier);
    const allowed = [from, ...(from === 'stdlib' ? [] : ['core']), ...(MAY_IMPORT[from] ?? [])];
    return !allowed.includes(folderOf(target)) && !allowed.includes(inTree(target));
  });
}

test('every import keeps to the table', () => {
  const files = ['src', 'stdlib'].flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: 'utf8' }).flatMap((name) =>
      /\.tsx?$/.test(name) ? `${root}/${name.replaceAll('\\', '/')}` : [],
    ),
  );
  expect(new Set(files.map(folderOf))).toEqual(new Set(Object.keys(MAY_IMPORT)));
  expect(
    files.flatMap((file) => breaches(file, readFileSync(file, 'utf8')).map((specifier) => `${file}: ${specifier}`)),
  ).toEqual([]);
});

test.each([
  ['src/engine/a.ts', "import { x } from '../language/index.js';"],
  ['src/engine/a.ts', "await import('yaml');"],
  ['src/cli/a.ts', "import type { X } from '../workspace/api.js';"],
  ['stdlib/a.ts', "import { x } from '../src/core/value.js';"],
])('%s may not %s', (file, text) => {
  expect(breaches(file, text)).toHaveLength(1);
});
