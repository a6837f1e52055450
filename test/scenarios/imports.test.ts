import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

async function twoStacks() {
  const project = await fakeProject();
  writeFiles(project.dir, { 'stacks/prod.yaml': '' });
  const theirs = project.cloud.add('Thing', 'east', { name: 'orders', label: 'orders' });
  return { ...project, theirs, dev: project.stack, prod: await project.open({ stack: 'prod' }) };
}

test('an import and its real name belong to the stack that the command ran in', async () => {
  const { dir, cloud, write, theirs, dev, prod } = await twoStacks();
  write([thing('other')]);
  await prod.import({ type: 'fake:Thing', name: 'orders', id: theirs.id });
  expect(readFileSync(join(dir, 'drystone.yaml'), 'utf8')).toContain("${stack = 'prod' ? 'orders' : null}");
  expect(actionsOf(await prod.up())).toEqual(['create other', 'import orders']);
  expect(actionsOf(await dev.up())).toEqual(['create other', 'create orders']);
  await dev.destroy();
  expect([cloud.objects.get(theirs.id), (await prod.preview()).changes]).toEqual([theirs, []]);
});

test.each(["it's", 'a\\b "c"', '${stack}', 'x } y', 'tab\there'])('the name %j stays text', async (name) => {
  const { cloud, write, prod } = await twoStacks();
  write([thing('other')]);
  await prod.import({ type: 'fake:Thing', name: 'odd', id: cloud.add('Thing', 'east', { name }).id });
  expect((await prod.up()).changes.at(-1)).toMatchObject({ action: 'import', diff: [] });
});

test('an object that bears no mark is not imported by a second stack until the first lets go', async () => {
  const { write, theirs, dev, prod } = await twoStacks();
  write([thing('orders', 'name: orders', `import: ${theirs.id}`)]);
  await prod.up();
  const refused = await failure(dev.up());
  expect([codesOf(refused), refused.message]).toEqual([['import-refused'], expect.stringContaining('the stack prod')]);
  await prod.state.forget('orders');
  expect(actionsOf(await dev.up())).toEqual(['import orders']);
});

test.each([
  ['matches nothing any more', { 'drystone.yaml': 'name: shop\ninclude: moved/*.yaml' }],
  ['has been emptied', { 'parts/a.yaml': '' }],
])('nothing is removed while an include %s', async (_, mishap) => {
  const { dir, stack } = await fakeProject();
  writeFiles(dir, {
    'drystone.yaml': 'name: shop\ninclude: parts/*.yaml',
    'parts/a.yaml': 'resources: { a: { type: "core:Value", properties: { input: 1 } } }',
  });
  await stack.up();
  writeFiles(dir, mishap);
  expect(codesOf(await failure(stack.up()))).toEqual(['empty-include']);
  expect(await stack.state.list()).toHaveLength(1);
});
