// Nothing is written that cannot be read again. The limits are lowered here, so that they are quick to reach.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { secretProject } from '../secrets/secret-project.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { codesOf, failure, fakeProject, thing } from '../support/project.js';

const LIMIT = vi.hoisted(() => 100_000);
vi.mock('node:buffer', async (original) => ({
  ...(await original<object>()),
  constants: { MAX_STRING_LENGTH: LIMIT },
}));

vi.mock('../../src/language/yaml/limits.js', async (original) => ({
  ...(await original<object>()),
  MAX_FILE_BYTES: 4 * LIMIT,
}));

/** Three bytes to a character, so that the text is shorter than the limit even where its file is longer. */
const large = (name: string, bytes: number) => thing(name, `value: ${'€'.repeat(Math.floor(bytes / 3))}`);
const many = (count: number) => Array.from({ length: count }, (_, n) => thing(`${'long'.repeat(50)}${n}`));
const largestIn = (files: Record<string, string>) =>
  Math.max(...Object.values(files).map((text) => Buffer.byteLength(text)));

test('a resource that is too large for the journal is refused before it is created', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([large('a', LIMIT)]);
  expect(codesOf(await failure(stack.up()))).toContain('limit-exceeded');
  expect([cloud.objects.size, await addresses()]).toEqual([0, []]);
});

test('a state that is too large for one file stays whole in the journal, and is not exported', async () => {
  const { stack, deploy, addresses, stateFiles } = await fakeProject();
  const names = 'abcdefgh'.split('');
  const { diagnostics } = await deploy(names.map((name) => large(name, LIMIT / 4)));
  expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('in one file') }]);
  expect([await addresses(), largestIn(stateFiles()) <= LIMIT]).toEqual([names, true]);
  expect(codesOf(await failure(stack.state.export()))).toEqual(['limit-exceeded']);
  expect((await stack.destroy()).status).toBe('done');
});

test('a plan that is too large is not saved, and a history entry that is too large stops no run', async () => {
  const { dir, stack, write, addresses, stateFiles } = await fakeProject();
  write(many(400));
  expect(codesOf(await failure(stack.preview({ saveTo: 'plan' })))).toEqual(['limit-exceeded']);
  expect(readFiles(dir).plan).toBeUndefined();
  await stack.up();
  expect(await addresses()).toHaveLength(400);
  expect(largestIn(stateFiles())).toBeLessThanOrEqual(LIMIT);
  expect(await stack.history()).toMatchObject([{ status: 'done', summary: { create: 400 }, changes: [] }]);
});

test('a stack file takes a secret up to its limit, and refuses one beyond it', async () => {
  const project = secretProject();
  const stack = await project.open();
  const value = 'x'.repeat(250_000);
  await stack.config.set('apiKey', value);
  const { size } = statSync(join(project.dir, 'stacks/dev.yaml'));
  expect(size).toBeGreaterThan(3.3 * LIMIT);
  expect(codesOf(await failure(stack.config.set('other', 'y'.repeat(50_000))))).toEqual(['limit-exceeded']);
  expect(statSync(join(project.dir, 'stacks/dev.yaml')).size).toBe(size);
  await project.rotate();
  expect((await stack.config.get('apiKey', { showSecrets: true })).value === value).toBe(true);
});

test("a sandbox's data may be larger than the limit of one file", async () => {
  const objects = 'abcdefgh'
    .split('')
    .map(
      (key) =>
        `  ${key}: { type: "aws:s3:Object", properties: { bucket: "\${files.name}", key: ${key}, source: data } }`,
    );
  const program = ['name: shop', 'providers: { aws: { config: { region: eu-west-1 } } }', 'resources:'];
  const project = secretProject('sandbox: true\n', { data: 'x'.repeat(LIMIT / 4) });
  writeFiles(project.dir, {
    'drystone.yaml': [...program, '  files: { type: "aws:s3:Bucket" }', ...objects].join('\n'),
  });
  const stack = await project.open();
  await stack.up();
  expect(largestIn(readFiles(project.dir))).toBeGreaterThan(LIMIT);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
});
