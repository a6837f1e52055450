import { expect, test, vi } from 'vitest';
import { display, secret } from '../../../src/core/value.js';
import { openProvider, type HarnessOptions } from '../../../src/testing/index.js';
import local from '../../../stdlib/providers/local/index.js';
import { readFiles, tempFolder } from '../../support/folder.js';

const sh = (script: string) => ['sh', '-c', script];
const log = (word: string) => sh(`echo ${word} | tee -a log`);

async function open(options?: HarnessOptions) {
  const dir = tempFolder();
  return { files: () => readFiles(dir), harness: await openProvider(local, { name: 'local', dir, ...options }) };
}

test('arguments stay text', async () => {
  const { harness } = await open();
  expect((await harness.create('Command', { create: ['echo', '$HOME; `id` *'] })).outputs).toEqual({
    stdout: '$HOME; `id` *',
  });
});

test('a change of delete alone runs nothing, and the new one is used', async () => {
  const { harness, files } = await open();
  const inputs = { create: log('made'), update: log('changed'), delete: log('old') };
  const command = await harness.create('Command', inputs);
  const next = { ...inputs, delete: log('new') };
  expect(await harness.plan('Command', next, command)).toMatchObject({ action: 'update', outputs: { stdout: 'made' } });
  await harness.delete(await harness.update(command, next));
  expect(files().log).toBe('made\nnew\n');
});

test('a change runs update, and without one it replaces, deleting first', async () => {
  const { harness, files } = await open();
  const inputs = { create: log('made'), delete: log('gone') };
  const command = await harness.create('Command', inputs);
  const update = log('changed');
  for (const change of [{ create: log('again') }, { environment: { A: 'b' } }, { update, triggers: 1 }]) {
    expect(await harness.plan('Command', { ...inputs, ...change }, command)).toMatchObject({
      action: 'replace',
      deleteFirst: true,
    });
  }
  expect((await harness.update(command, { ...inputs, create: log('again'), update })).outputs.stdout).toBe('changed');
  expect(files().log).toBe('made\nchanged\n');
});

test("the stack's own secrets are not passed on, and output from a secret is secret", async () => {
  const env = { PATH: process.env.PATH, KEPT: 'kept', DRYSTONE_PASSPHRASE: 'p', DRYSTONE_CONFIG_KEY: 'k' };
  const { harness } = await open({ env });
  const { outputs, marked } = await harness.create('Command', {
    create: sh('echo $KEPT $DRYSTONE_PASSPHRASE $DRYSTONE_CONFIG_KEY $GIVEN'),
    environment: { GIVEN: secret('hush') },
  });
  expect([outputs, display(marked.outputs)]).toEqual([{ stdout: 'kept hush' }, { stdout: '[secret]' }]);
});

test.each([
  [{ create: sh('seq 100 >&2; exit 3') }, /exit status 3/, /^It said:\n81\n[^]*100$/],
  [{ create: ['echo hello'] }, /no such program/, /No shell is used/],
])('a failure says why: %j', async (inputs, message, hint) => {
  await expect((await open()).harness.create('Command', inputs)).rejects.toMatchObject({
    outcome: 'failed',
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
});

test('a command has a process group of its own, which an abort ends', async () => {
  const controller = new AbortController();
  const { harness, files } = await open({ signal: controller.signal });
  const created = harness.create('Command', { create: sh('echo $$ > pid; exec sleep 600') });
  await vi.waitFor(() => expect(files().pid).toMatch(/\d\n/), 60_000);
  const probeGroup = () => process.kill(-Number(files().pid), 0);
  expect(probeGroup()).toBe(true);
  controller.abort();
  await expect(created).rejects.toMatchObject({ outcome: 'uncertain' });
  await vi.waitFor(() => expect(probeGroup).toThrow('ESRCH'), 60_000);
});

test.each([
  ['a folder under a file', { create: ['true'], dir: 'file/below' }, /the folder .*below does not exist/],
  ['a program under a file', { create: ['file/run'] }, /no such program/],
  ['an argument over the limit', { create: ['echo', 'x'.repeat(3_000_000)] }, /too long/],
])('%s is a mistake, not a bug', async (_title, inputs, message) => {
  const { harness } = await open({ dir: tempFolder({ file: '' }) });
  await expect(harness.create('Command', inputs)).rejects.toMatchObject({
    code: 'provider-error',
    outcome: 'failed',
    message: expect.stringMatching(message),
  });
});
