import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findBackend } from '../../src/deploy/storage/find-backend.js';
import { openProject, openStack } from '../../src/index.js';
import type { Emulator } from '../../src/plugin/sandbox.js';
import { JournalWriter } from '../../src/state/journal.js';
import { forceUnlock } from '../../src/state/lock-holders.js';
import { localStore } from '../../src/state/stores/local-store.js';
import { Workspace } from '../../src/project/workspace.js';
import { projectHandle, stackHandle } from '../../src/project/stack-names.js';
import { storedData } from '../../src/deploy/storage/stored-data.js';
import { providerHost } from '../../src/project/with-engine.js';
import { begin, keysIn, put, run } from '../state/support.js';
import { tempFolder } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';

const PROGRAM =
  'name: shop\nconfig:\n  token: { default: x }\nresources:\n  a: { type: "core:Value", properties: { input: 1 } }\n';
const project = (settings = '') => tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/dev.yaml': settings });

test('close waits for calls on config and on state', async () => {
  const stack = await openStack({ dir: project() });
  await stack.up();
  for (const start of [
    () => stack.config.set('token', 'hunter2', { secret: true }),
    () => stack.state.move('a', 'b'),
  ]) {
    const ended = vi.fn();
    void start().then(ended);
    await stack.close();
    expect(ended).toHaveBeenCalled();
  }
});

test('a stack stays if another run takes it over while it is being removed', async () => {
  const dir = project('# Ours\n');
  const store = localStore(join(dir, '.drystone/stacks/dev'));
  // After a run that never ended, the removal has a journal to close.
  const abandoned = await begin(store, []);
  await abandoned.journal.flush();
  await forceUnlock(store);
  const end = vi.spyOn(JournalWriter.prototype, 'end').mockImplementationOnce(async function (this: JournalWriter) {
    await forceUnlock(store);
    await run(store, put('late'));
    return this.end();
  });
  onTestFinished(() => end.mockRestore());
  expect(codesOf(await failure((await openProject({ dir })).removeStack('dev')))).toEqual(['lock-lost']);
  expect([await keysIn(store), readFileSync(join(dir, 'stacks/dev.yaml'), 'utf8')]).toEqual([['late'], '# Ours\n']);
  await abandoned.close();
});

test('every emulator stops, even if the data of one cannot be saved', async () => {
  const dir = project('sandbox: true\n');
  const workspace = new Workspace(stackHandle(projectHandle({ dir }), {}));
  const options = { project: 'shop', sandbox: true, stored: storedData(workspace, findBackend(workspace), true) };
  const host = providerHost(workspace, options, new AbortController().signal);
  const emulator: Emulator = { handle: (_, storage) => (storage.set('seen', true), { status: 204 }) };
  const urls: string[] = [];
  for (const name of ['one', 'two']) {
    const { sandboxUrl } = await host.context({ name, source: name }, { sandbox: async () => emulator } as never, true);
    expect((await fetch(sandboxUrl!)).status).toBe(204);
    urls.push(sandboxUrl!);
  }
  const blocked = join(dir, '.drystone/stacks/dev/sandbox/one.log');
  rmSync(blocked);
  mkdirSync(blocked);
  await expect(host.close()).rejects.toMatchObject({ diagnostics: [{ code: 'cannot-write' }] });
  for (const url of urls) await expect(fetch(url)).rejects.toThrow('fetch failed');
});
