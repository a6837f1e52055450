import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStack } from '../../src/index.js';
import { JournalWriter } from '../../src/state/journal.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure, fakeProject, thing } from '../support/project.js';

const read = (dir: string, path: string) => readFileSync(join(dir, path), 'utf8');

/** A project with a type whose one object has these `entries`. `before` is code that runs while it is looked for. */
function projectWith(entries: Record<string, string>, { secret = false, before = '', rest = '' } = {}) {
  return tempFolder({
    'drystone.yaml': `name: shop\nproviders: { acme: { source: ./acme.js } }\n${rest}`,
    'stacks/dev.yaml': '',
    'acme.js': `import { appendFileSync } from 'node:fs';
const found = { id: '1', inputs: { entries: ${JSON.stringify(entries)} } };
export default { resources: { Env: {
  inputs: { entries: { type: 'map', values: { type: 'string', secret: ${secret} } } },
  create: () => found, read: () => found, update() {}, delete() {},
  import({ dir }) { ${before}; return found; },
} } };`,
  });
}
const REQUEST = { type: 'acme:Env', name: 'env', id: '1' };

test.each([
  ['a key that looks like an expression', { '${stack}': 'a' }, {}],
  ['secrets whose keys are spelt alike', { 'a.b': 'first', 'a/b': 'second', a_b: 'third' }, { secret: true }],
  [
    'a secret beside config of a like name',
    { a: 'first' },
    { secret: true, rest: 'config: { envEntriesA: { default: mine } }' },
  ],
])('an import writes %s so that the object stays as it is', async (_what, entries, options) => {
  const stack = await openStack({ dir: projectWith(entries, options) });
  await stack.import(REQUEST);
  expect((await stack.preview()).changes).toMatchObject([{ action: 'import', diff: [] }]);
});

test.each(['drystone.yaml', 'stacks/dev.yaml'])('an import does not undo a save of %s, or write half', async (path) => {
  const before = `appendFileSync(dir + '/${path}', '# Saved meanwhile')`;
  const dir = projectWith({ a: 'first' }, { secret: true, before });
  const files = readFiles(dir);
  expect(codesOf(await failure((await openStack({ dir })).import(REQUEST)))).toEqual(['cannot-write']);
  expect(readFiles(dir)).toEqual({ ...files, [path]: `${files[path]}# Saved meanwhile` });
});

test('a migration keeps what was saved in the stack file while it copied', async () => {
  const { dir, stack, deploy } = await fakeProject();
  await deploy([thing('a')]);
  const spy = vi.spyOn(JournalWriter.prototype, 'record').mockImplementationOnce(function (this: JournalWriter, entry) {
    writeFiles(dir, { 'stacks/dev.yaml': `# Saved meanwhile\n${read(dir, 'stacks/dev.yaml')}` });
    this.record(entry);
  });
  onTestFinished(() => spy.mockRestore());

  await stack.state.migrate(tempFolder());
  expect(read(dir, 'stacks/dev.yaml')).toContain('# Saved meanwhile');
  expect((await stack.preview()).summary.unchanged).toBe(1);
});

test.each([0o666, 0o600])('an edited file keeps its permissions, whatever the umask (%#)', async (mode) => {
  const dir = tempFolder({ 'drystone.yaml': 'name: shop\nconfig: { size: number }', 'stacks/dev.yaml': '' });
  chmodSync(join(dir, 'stacks/dev.yaml'), mode);
  await (await openStack({ dir })).config.set('size', 1);
  expect(statSync(join(dir, 'stacks/dev.yaml')).mode & 0o777).toBe(mode);
});
