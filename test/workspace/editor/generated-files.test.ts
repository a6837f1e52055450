import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../../src/workspace/editor/generated-files.js';
import * as keys from '../../../src/workspace/editor/schema/language-keys.js';
import { readFiles } from '../../support/folder.js';

test('schema/ and docs/reference/ are fresh', async () => {
  const stale = [...(await generatedFiles())].flatMap(([folder, wanted]) => {
    const found = readFiles(folder);
    const names = new Set([...wanted.keys(), ...Object.keys(found)]);
    return [...names].filter((name) => found[name] !== wanted.get(name)).map((name) => `${folder}/${name}`);
  });
  expect(stale, 'Run: node scripts/generate.js').toEqual([]);
});

/** The words of a list that is private to a file of src/language, with the lists that it spreads. */
function keysIn(file: string, list: string): string[] {
  const source = readFileSync(`src/language/${file}.ts`, 'utf8');
  const items = new RegExp(`const ${list}\\b[^=]*= \\[([^\\]]*)]`).exec(source)?.[1] ?? '';
  return [...items.matchAll(/'(\w+)'|\.\.\.(\w+)/g)].flatMap(([, word, spread]) => word ?? keysIn(file, spread!));
}

test.each([
  ['program/read-program', 'PROGRAM_KEYS', keys.PROGRAM_KEYS],
  ['program/read-component', 'KEYS', keys.COMPONENT_KEYS],
  ['program/read-resource', 'KEYS', keys.RESOURCE_KEYS],
  ['program/read-resource', 'LOOKUP_OPTIONS', keys.LOOKUP_OPTION_KEYS],
  ['program/read-declaration', 'KEYS', keys.DECLARATION_KEYS],
  ['program/read-plugins', 'PROVIDER_KEYS', keys.PROVIDER_KEYS],
  ['program/read-plugins', 'POLICY_KEYS', keys.POLICY_KEYS],
  ['program/read-tests', 'KEYS', keys.TEST_KEYS],
  ['stack/read-stack', 'KEYS', keys.STACK_KEYS],
])('language-keys.ts describes exactly the keys of %s (%s)', (file, list, described) => {
  expect(Object.keys(described).sort()).toEqual(keysIn(file, list).sort());
});
