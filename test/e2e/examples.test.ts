import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { copyExample, EXAMPLE_PROJECTS, rehearseExample, usesTerraform } from '../support/examples.js';
import { readFiles } from '../support/folder.js';
import { actionsOf } from '../support/project.js';

// test/integration/terraform-examples.test.ts does the same for the others.
const selfContained = EXAMPLE_PROJECTS.filter((project) => !usesTerraform(project));
/** The project whose outputs a project reads. */
const DEPLOYED_FIRST: Record<string, string> = { 'stack-outputs/app': 'stack-outputs/platform' };

test.each(selfContained)('%s is valid in every stack, and its dev stack is a sandbox that deploys', async (project) => {
  const examples = copyExample('.');
  const first = DEPLOYED_FIRST[project];
  if (first) await (await openStack({ dir: join(examples, first), stack: 'dev' })).up();
  await rehearseExample(join(examples, project));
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
