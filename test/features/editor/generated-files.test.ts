import { expect, test } from 'vitest';
import { generatedFiles } from '../../../src/features/editor/generated-files.js';
import { readFiles } from '../../support/folder.js';

test('schema/ and docs/reference/generated/ are fresh', async () => {
  const stale = [...(await generatedFiles())].flatMap(([folder, wanted]) => {
    const found = readFiles(folder);
    const names = new Set([...wanted.keys(), ...Object.keys(found)]);
    return [...names].filter((name) => found[name] !== wanted.get(name)).map((name) => `${folder}/${name}`);
  });
  expect(stale, 'Run: node scripts/generate.js').toEqual([]);
});
