import { expect, test } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { failure } from '../support/project.js';

test.each([
  [['dev.yaml.txt'], undefined, 'Your editor saved it as stacks/dev.yaml.txt. Rename it to dev.yaml.'],
  [['dev.yml.TXT', 'dev2.yaml'], 'dev', 'Rename it to dev.yml.'],
  [['dev.yaml.txt'], 'qa', 'run: drystone stack init qa --sandbox\nWithout --sandbox, it uses the real cloud.'],
  [[], undefined, 'run: drystone stack init dev --sandbox'],
])('with the files %j, the missing stack %s has a remedy', async (names, stack, words) => {
  const stacks = Object.fromEntries(names.map((name) => [`stacks/${name}`, 'sandbox: true']));
  const dir = tempFolder({ 'drystone.yaml': 'name: shop', ...stacks });
  expect((await failure(openStack({ dir, stack }))).diagnostics[0]?.hint).toContain(words);
});

test('a stack whose file was saved as text is not made anew', async () => {
  const dir = tempFolder({ 'drystone.yaml': 'name: shop', 'stacks/dev.yaml.txt': 'sandbox: true' });
  const { diagnostics } = await failure((await openProject({ dir })).initStack('dev'));
  expect(diagnostics).toMatchObject([{ code: 'stack-exists', hint: expect.stringContaining('Rename it to dev.yaml') }]);
});
