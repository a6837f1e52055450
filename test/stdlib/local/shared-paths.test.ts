import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack } from '../../../src/index.js';
import { openProvider } from '../../../src/testing/index.js';
import local from '../../../stdlib/providers/local/index.js';
import { tempFolder, writeFiles } from '../../support/folder.js';
import { actionsOf, failure } from '../../support/project.js';

const program = (...files: string[]) => ({
  'drystone.yaml': `name: shop\nresources:\n${files.map((each, at) => `  f${at}: { type: local:File, properties: { ${each} } }\n`).join('')}`,
});
const STACKS = { 'stacks/dev.yaml': '', 'stacks/prod.yaml': '' };
const ANOTHER = 'created by another resource';

test("a file that another stack has made in the place of this one's is left alone", async () => {
  const dir = tempFolder({ ...STACKS, ...program('path: a, content: "${stack}"') });
  const [dev, prod] = [await openStack({ dir, stack: 'dev' }), await openStack({ dir, stack: 'prod' })];
  await dev.up();
  rmSync(join(dir, 'a'));
  await prod.up();
  expect((await failure(dev.up())).diagnostics).toMatchObject([{ message: expect.stringContaining(ANOTHER) }]);
  await dev.destroy();
  expect(readFileSync(join(dir, 'a'), 'utf8')).toBe('prod');
  // An edit by hand loses the stamp, and the file is still its maker's.
  writeFiles(dir, { a: 'edited' });
  await prod.destroy();
  expect(() => readFileSync(join(dir, 'a'))).toThrow('ENOENT');
});

test('of two creates at one path, the loser is told whose file it is, and a stale delete leaves it', async () => {
  const dir = tempFolder();
  const harness = await openProvider(local, { name: 'local', dir });
  const create = (content: string) => harness.create('File', { path: 'a', content });
  const stale = await create('stale');
  rmSync(join(dir, 'a'));
  const results = await Promise.allSettled([create('new'), create('new')]);
  expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
    { reason: { message: expect.stringContaining(ANOTHER) } },
  ]);
  await harness.delete(stale);
  expect(readFileSync(join(dir, 'a'), 'utf8')).toBe('new');
});

test('a copy of a file that the same run writes has the new bytes', async () => {
  const dir = tempFolder({ ...STACKS, 'drystone.yaml': 'name: shop' });
  const stack = await openStack({ dir, stack: 'dev' });
  for (const content of ['one', 'two']) {
    writeFiles(
      dir,
      program(`path: a, content: ${content}`, 'path: b, source: "${f0.path}"', 'path: c, source: "${f1.id}"'),
    );
    await stack.up();
    expect(readFileSync(join(dir, 'c'), 'utf8')).toBe(content);
    expect(actionsOf(await stack.preview())).toEqual([]);
  }
});
