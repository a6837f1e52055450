import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { copyExample, EXAMPLES } from '../support/examples.js';
import { readFiles } from '../support/folder.js';
import { actionsOf } from '../support/project.js';

// An example whose README has a line "Needs:" has a test of its own that supplies that.
const selfContained = readdirSync(EXAMPLES).filter(
  (name) =>
    existsSync(join(EXAMPLES, name, 'drystone.yaml')) &&
    !/^Needs:/m.test(readFileSync(join(EXAMPLES, name, 'README.md'), 'utf8')),
);

test.each(selfContained)('%s is valid in every stack, deploys to dev, and is destroyed', async (name) => {
  const dir = copyExample(name);
  expect(await (await openProject({ dir })).validate()).toMatchObject({ valid: true });
  const stack = await openStack({ dir, stack: 'dev' });
  const { summary } = await stack.up();
  expect(summary.create).toBeGreaterThan(0);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [], outputChanges: [] });
  expect((await stack.destroy()).summary.delete).toBe(summary.create);
});

test('values and a secret cross all three clouds, and an edit changes only what it should', async () => {
  const dir = copyExample('multicloud-data-platform');
  const stack = await openStack({ dir, stack: 'dev' });
  const result = await stack.up();
  const { archiveKey, historyTable, archiveUrls } = (await stack.outputs({ showSecrets: true })) as Record<
    string,
    string
  >;
  const inputsOf = async (address: string) => (await stack.state.show(address, { showSecrets: true }))[0]?.inputs;

  expect(await inputsOf('archive')).toMatchObject({
    tags: { source: expect.stringMatching(/^arn:aws:dynamodb:eu-west-1:.*platform-dev-orders$/) },
  });
  expect(await inputsOf('history')).toMatchObject({ description: `Loaded from ${archiveUrls![0]}` });
  expect(JSON.parse((await inputsOf('export-settings'))!.value as string)).toEqual({
    azure: expect.stringContaining(archiveKey!),
    bigquery: historyTable,
  });
  expect(JSON.stringify([result, readFiles(dir)])).not.toContain(archiveKey);

  const edited = await openStack({
    dir,
    stack: 'dev',
    config: { keepDays: 14, folders: ['orders', 'invoices', 'returns'] },
  });
  expect(actionsOf(await edited.up())).toEqual(['create folders[returns]', 'update history']);
  expect((await edited.preview()).changes).toEqual([]);
  await edited.destroy();
  expect(await stack.state.list()).toEqual([]);
});
