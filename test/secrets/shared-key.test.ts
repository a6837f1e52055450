import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { Secret } from '../../src/core/value.js';
import { findBackend } from '../../src/deploy/storage/find-backend.js';
import { Workspace } from '../../src/project/workspace.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { MemoryFiles } from '../support/memory-store.js';
import { failure } from '../support/project.js';
import { cloudKms } from './key-emulators.js';
import { PASSWORD_PROGRAM, secretProject, VALUE } from './secret-project.js';

const bucket = new MemoryFiles();
vi.mock('../../src/state/stores/remote-store.js', () => ({ remoteStore: () => bucket.view() }));
beforeEach(() => bucket.files.clear());

const SHARED = 'state: s3://team-state/shop\n';
const REFUSED = [{ code: 'unsupported-setting', hint: expect.stringContaining('drystone secrets rotate') }];
const sessionIn = (project: ReturnType<typeof secretProject>) => new Workspace(project.handle());

test('a shared stack without secrets needs no key', async () => {
  const project = secretProject(SHARED, {
    'drystone.yaml': 'name: shop\nresources:\n  r: { type: "random:String" }\n',
  });
  expect((await (await project.open()).up()).status).toBe('done');
  expect(project.hasKeyFile()).toBe(false);
});

test('the first secret of a shared stack is refused before anything is written', async () => {
  const planned = secretProject(SHARED, { 'drystone.yaml': PASSWORD_PROGRAM });
  expect((await failure((await planned.open()).up())).diagnostics).toMatchObject(REFUSED);
  const project = secretProject(SHARED);
  expect((await failure((await project.open()).config.set('apiKey', VALUE))).diagnostics).toMatchObject(REFUSED);
  expect((await failure(project.rotate('keyfile'))).diagnostics).toMatchObject(REFUSED);
  expect([
    existsSync(join(planned.dir, 'made')),
    bucket.files.size,
    project.stackText(),
    readFiles(project.home),
  ]).toEqual([false, 0, SHARED, {}]);
});

test('config under the key file is refused, and the remedy lets a teammate in', async () => {
  const project = secretProject();
  await (await project.open()).config.set('apiKey', VALUE);
  project.editStack(/^/, SHARED);
  expect((await failure((await project.open()).up())).diagnostics).toMatchObject(REFUSED);
  expect(bucket.files.size).toBe(0);

  await project.rotate((await cloudKms()).address());
  await (await project.open()).up();
  await project.expectWhole({ HOME: tempFolder() });
});

test('a key file that is named on purpose counts as shared, if it exists', async () => {
  const folder = tempFolder({ key: `drystone-key-v1 ${'A'.repeat(43)}\n` });
  const project = secretProject(SHARED);
  const absent = await project.open({ DRYSTONE_KEY_FILE: join(folder, 'absent') });
  expect((await failure(absent.config.set('apiKey', VALUE))).diagnostics).toMatchObject(REFUSED);
  await project.deploy({ DRYSTONE_KEY_FILE: join(folder, 'key') });
  await project.expectWhole({ DRYSTONE_KEY_FILE: join(folder, 'key') });
});

test('the check for a move to a shared store looks at both config and state', async () => {
  const [plain, inConfig, inState] = [secretProject(), secretProject(), secretProject()];
  await (await inConfig.open()).config.set('apiKey', VALUE);
  await (await inState.open({ DRYSTONE_CONFIG_API_KEY: VALUE })).up();
  const check = (project: typeof plain) =>
    sessionIn(project).run((workspace) => findBackend(workspace).requireSharableKey());
  await check(plain);
  for (const project of [inConfig, inState]) expect((await failure(check(project))).diagnostics).toMatchObject(REFUSED);
});

test('a secret that turns up while a provider is at work is kept, and the next run is refused', async () => {
  const project = secretProject(SHARED, { 'drystone.yaml': 'name: shop' });
  const outline = {
    key: 'k',
    address: 't',
    type: 'core:Value',
    providerType: 'Value',
    provider: 'p',
    inputs: {},
    dependencies: [],
  };
  await findBackend(sessionIn(project)).locked('up', async ({ journal }) => {
    journal.record({ kind: 'provider', provider: { key: 'p', name: 'core', source: 'core', config: {} } });
    journal.record({ kind: 'intent', intent: { ...outline, action: 'create' } });
    journal.record({ kind: 'put', object: { ...outline, id: 'one', outputs: {}, private: new Secret(VALUE) } });
  });
  const stack = await project.open();
  expect([await stack.state.list(), bucket.text().includes(VALUE)]).toMatchObject([[{ id: 'one' }], false]);
  expect((await failure(stack.up())).diagnostics).toMatchObject(REFUSED);
});
