// A link from `OUT` to `out` stands in for a disk that ignores letter case.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { withCaseOnDisk } from '../../src/platform/path-case.js';
import { fileClaim } from '../../src/providers/terraform/facts/local-files.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

function folderIgnoringCase(files: Record<string, string>) {
  const dir = tempFolder(files);
  mkdirSync(join(dir, 'out'), { recursive: true });
  if (!existsSync(join(dir, 'OUT'))) symlinkSync('out', join(dir, 'OUT'));
  return dir;
}

const program = (...files: string[]) => ({
  'drystone.yaml': `name: shop\nresources:\n${files.map((each, at) => `  f${at}: { type: local:File, properties: { ${each} } }\n`).join('')}`,
});

test('a path gets the letter case of its file, and no other change', () => {
  const dir = folderIgnoringCase({ 'out/a': '', 'far/data/a': '' });
  symlinkSync('far/data', join(dir, 'Data'));
  expect(['OUT/a', 'OUT/none', 'Data/a'].map((path) => withCaseOnDisk(dir, path))).toEqual([
    'out/a',
    'OUT/none',
    'Data/a',
  ]);
  expect(withCaseOnDisk(dir, `${dir}/OUT/a`)).toBe(`${dir}/out/a`);
});

test('both spellings of a local_file are one claim', () => {
  expect(fileClaim('OUT/a', folderIgnoringCase({ 'out/a': '' }))).toBe('file out/a (local)');
});

test('a local:File whose path changes only in case is replaced, and its copy follows', async () => {
  const copy = 'path: copy, source: "${f0.path}"';
  const dir = folderIgnoringCase({ 'stacks/dev.yaml': '', ...program('path: out/a, content: one', copy) });
  const stack = await openStack({ dir, stack: 'dev' });
  await stack.up();
  for (const content of ['two', 'three']) {
    writeFiles(dir, program(`path: OUT/a, content: ${content}`, copy));
    await stack.up();
    expect(['out/a', 'copy'].map((path) => readFileSync(join(dir, path), 'utf8'))).toEqual([content, content]);
    expect(actionsOf(await stack.preview())).toEqual([]);
  }

  writeFiles(dir, program('path: OUT/a, content: three', copy, 'path: out/a, content: other'));
  expect(codesOf(await failure(stack.preview()))).toEqual(['name-taken']);
});
