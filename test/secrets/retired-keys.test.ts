import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { keysIn, PASSWORD_PROGRAM, secretProject, VALUE } from './secret-project.js';

const OLD = { DRYSTONE_PASSPHRASE: 'the old dummy passphrase' };
const NEW = { DRYSTONE_PASSPHRASE: 'the new dummy passphrase' };
const BOTH = { ...OLD, DRYSTONE_NEW_PASSPHRASE: NEW.DRYSTONE_PASSPHRASE };

test.each([true, false])(
  'an earlier stack file with the same key file is refused (deployed: %s)',
  async (isDeployed) => {
    const project = secretProject();
    await (isDeployed ? project.deploy() : (await project.open()).config.set('apiKey', VALUE));
    const outdated = project.stackText();
    await project.rotate();
    await project.rotate();
    writeFiles(project.dir, { 'stacks/dev.yaml': outdated });

    const [stack, before] = [await project.open(), readFiles(project.dir)];
    for (const call of [
      () => stack.up(),
      () => stack.config.set('other', VALUE),
      () => stack.preview({ saveTo: 'p' }),
    ]) {
      expect((await failure(call())).message).toContain('a key that has been retired');
    }
    expect(readFiles(project.dir)).toEqual(before);

    await project.rotate();
    await stack.up();
    expect(project.keys()).toHaveLength(1);
    expect(project.keys()).not.toEqual(keysIn(outdated));
  },
);

test('an earlier stack file is refused with the passphrase that opens it', async () => {
  const project = secretProject();
  await (await project.open(OLD)).config.set('apiKey', VALUE);
  const outdated = project.stackText();
  await project.rotate(undefined, BOTH);
  writeFiles(project.dir, { 'stacks/dev.yaml': outdated });
  expect((await failure((await project.open(OLD)).up())).message).toContain('a key that has been retired');
});

test('a state with no secret yet takes none under a retired passphrase', async () => {
  const project = secretProject('secrets: passphrase\n', { 'drystone.yaml': PASSWORD_PROGRAM });
  await project.rotate(undefined, BOTH);
  const keys = project.keys();
  expect(codesOf(await failure((await project.open(OLD)).up()))).toEqual(['wrong-key']);
  await (await project.open(NEW)).up();
  expect(project.keys()).toEqual(keys);
});

test('setting a retired value again puts it under the current key', async () => {
  const project = secretProject();
  const stack = await project.deploy();
  const outdated = project.stackText();
  await project.rotate();
  const keys = project.keys();
  writeFiles(project.dir, { 'stacks/dev.yaml': outdated });
  await stack.config.set('apiKey', VALUE);
  expect([(await stack.up()).status, project.keys()]).toEqual(['done', keys]);
});

test('an export from before a rotation is imported under the current key', async () => {
  const project = secretProject();
  const stack = await project.deploy();
  writeFiles(project.dir, { 'state.json': await stack.state.export() });
  await stack.destroy();
  await project.rotate();
  await stack.state.import('state.json');
  expect(keysIn(JSON.stringify(readFiles(join(project.dir, '.drystone'))))).toEqual(keysIn(project.stackText()));
});

test('a damaged record of the keys stops a run, and a rotation writes it again', async () => {
  const project = secretProject();
  const stack = await project.deploy();
  writeFiles(project.dir, { '.drystone/stacks/dev/keys/rotation.log': 'v1 garbled\n' });
  expect(codesOf(await failure(stack.up()))).toEqual(['state-damaged']);
  await project.rotate();
  expect((await stack.up()).status).toBe('done');
});

test('a sandbox follows another clone to a passphrase with the command that its error gives', async () => {
  const one = secretProject('sandbox: true\n');
  await one.deploy();
  const two = secretProject(one.stackText(), {}, NEW);
  const notices = () => two.events.flatMap((event) => (event.type === 'notice' ? event.message : []));
  const second = await two.open();
  await second.config.set('apiKey', VALUE);
  await second.up();
  expect(notices()).toEqual([expect.stringContaining('now comes from passphrase, and no longer from keyfile')]);

  writeFiles(one.dir, { 'stacks/dev.yaml': two.stackText() });
  const { diagnostics } = await failure((await one.open(NEW)).up());
  expect(diagnostics).toMatchObject([{ code: 'wrong-key', hint: expect.stringContaining('rotate --stack dev\n') }]);
  expect(await one.rotate(undefined, NEW)).toMatchObject({ source: 'passphrase' });
  await (await one.open(NEW)).up();

  writeFiles(two.dir, { 'stacks/dev.yaml': one.stackText() });
  expect((await (await two.open(NEW)).destroy()).summary.delete).toBe(2);
});
