import { generateKeyPairSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openProject } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { cloudKms, keyVault, serve } from './key-emulators.js';
import { PASSWORD_PROGRAM, secretProject, VALUE } from './secret-project.js';

describe.each([
  ['Key Vault', keyVault],
  ['Cloud KMS', cloudKms],
])('%s', (_title, start) => {
  async function setUp(more = '', files = {}) {
    const service = await start();
    return { service, project: secretProject(`secrets: ${service.address()}\n${more}`, files) };
  }

  test('each run makes one call with a dummy token, also after the service has a new version of the key', async () => {
    const { service, project } = await setUp();
    const stack = await project.open();
    const runs = [
      () => stack.config.set('apiKey', VALUE),
      () => stack.config.set('other', 'second'),
      () => stack.up(),
      () => stack.config.set('apiKey', VALUE),
      () => project.expectWhole(),
      () => stack.outputs(),
      () => stack.config.list({ showSecrets: true }),
      () => stack.refresh(),
      async () => {
        writeFiles(project.dir, { 'drystone.yaml': `${readFiles(project.dir)['drystone.yaml']}nonsense: 1\n` });
        await stack.destroy();
      },
    ];
    for (const [index, run] of runs.entries()) {
      await run();
      expect(service.calls.splice(0)).toMatchObject([{ status: 200, authorization: 'Bearer drystone-dummy-token' }]);
      if (index === 0) service.newVersion();
    }
    expect(project.keys()).toHaveLength(1);
    expect(JSON.stringify([readFiles(project.dir), project.events])).not.toContain(VALUE);
    expect(project.hasKeyFile()).toBe(false);
  });

  test('validate, a plain listing of config and a sandbox never call it', async () => {
    const { service, project } = await setUp();
    await project.deploy();
    service.calls.length = 0;
    expect(await (await openProject({ dir: project.dir, env: {} })).validate()).toMatchObject({ valid: true });
    await (await project.open()).config.list();

    const sandbox = secretProject('extends: ../base.yaml\nsandbox: true\n', {
      'base.yaml': project.stackText().replace(/^deployed:[^]*/m, ''),
    });
    expect(codesOf(await failure((await sandbox.open()).preview()))).toEqual(['wrong-key']);
    await sandbox.deploy();
    await sandbox.expectWhole();
    expect(sandbox.stackText()).toContain('v1.keyfile.');
    expect(codesOf(await failure(sandbox.rotate(service.address())))).toEqual(['usage']);
    expect(service.calls).toEqual([]);
  });

  test('a key that cannot be used stops a run before any work', async () => {
    const { service, project } = await setUp('', { 'drystone.yaml': PASSWORD_PROGRAM });
    service.control.mayWrap = false;
    expect((await failure((await project.open()).up())).diagnostics).toMatchObject([
      { code: 'permission-denied', file: 'stacks/dev.yaml', line: 1 },
    ]);
    project.editStack('/shop', '/absent');
    service.control.mayWrap = true;
    expect((await failure((await project.open()).up())).diagnostics).toMatchObject([
      { code: 'no-key', message: expect.stringContaining('has no key') },
    ]);
    expect(existsSync(join(project.dir, 'made'))).toBe(false);
  });

  test('each trouble gives one message with a remedy, however many secrets there are', async () => {
    const { service, project } = await setUp();
    const stack = await project.deploy();
    await stack.config.set('other', 'second');
    const expectOne = async (code: string, hint: RegExp) => {
      for (const run of [() => stack.up(), () => stack.destroy(), () => stack.config.set('other', 'x')]) {
        service.calls.length = 0;
        expect((await failure(run())).diagnostics).toMatchObject([{ code, hint: expect.stringMatching(hint) }]);
        expect(service.calls).toHaveLength(1);
      }
    };
    service.control.disabled = true;
    await expectOne('no-key', /^Enable/);
    service.control.mayUnwrap = false;
    await expectOne('permission-denied', /role/);
  });

  test('a busy service is asked again, and a redirect is not followed', async () => {
    const { service, project } = await setUp();
    const stack = await project.open();
    const elsewhere = await serve(() => [200, {}]);
    service.faults.push([307, {}, { location: elsewhere.url }]);
    expect(codesOf(await failure(stack.config.set('apiKey', VALUE)))).toEqual(['no-key']);
    service.faults.push([429, {}], [503, {}]);
    await stack.config.set('apiKey', VALUE);
    expect([service.calls.map(({ status }) => status), elsewhere.calls]).toEqual([[307, 429, 503, 200], []]);
  });

  test('the key that an envelope names is not contacted unless the setting names it too', async () => {
    const { service, project } = await setUp();
    const stack = await project.deploy();
    service.newVersion('second');
    service.calls.length = 0;
    for (const setting of [service.address('second'), 'keyfile']) {
      project.editStack(/^secrets: .*/, `secrets: ${setting}`);
      expect((await failure(stack.preview())).diagnostics).toMatchObject([
        { code: 'wrong-key', message: expect.stringContaining('/shop') },
      ]);
    }
    expect(service.calls.filter(({ path }) => !path.includes('/second'))).toEqual([]);

    project.editStack(/^secrets: .*/, `secrets: ${service.address()}`);
    project.editStack(/[\w-]+~/, `${Buffer.from('example.com/keys/shop').toString('base64url')}~`);
    service.calls.length = 0;
    expect([codesOf(await failure(stack.preview())), service.calls]).toEqual([['damaged-secret'], []]);
  });

  test('a rotation refuses a key that wraps and does not unwrap', async () => {
    const service = await start();
    const project = secretProject();
    await project.deploy();
    const before = readFiles(project.dir);
    service.control.mayUnwrap = false;
    expect(codesOf(await failure(project.rotate(service.address())))).toEqual(['permission-denied']);
    expect(readFiles(project.dir)).toEqual(before);
  });
});

const GOOGLE_KEY = 'gcpkms://projects/team/locations/global/keyRings/main/cryptoKeys/shop';

test.each([
  ['awskms://alias/shop?region=eu-west-1', 'aws sso login'],
  ['azurekeyvault://team.vault.azure.net/keys/shop', 'az login'],
  [GOOGLE_KEY, 'gcloud auth'],
])('%s without credentials in the given environment says how to sign in', async (address, remedy) => {
  const stack = await secretProject(`secrets: ${address}\n`).open();
  expect((await failure(stack.config.set('apiKey', VALUE))).diagnostics).toMatchObject([
    { code: 'no-credentials', hint: expect.stringContaining(remedy) },
  ]);
});

test("Google's credentials come from the given environment, and a broken file is not quoted", async () => {
  const service = await cloudKms();
  const realFetch = fetch;
  vi.stubGlobal('fetch', (url: string, options: RequestInit) =>
    realFetch(url.replace('https://cloudkms.googleapis.com', service.url), options),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  // An account of another universe signs its own tokens, so no sign-in service is needed.
  const account = {
    type: 'service_account',
    client_email: 'ci@team.invalid',
    universe_domain: 'team.invalid',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  const folder = tempFolder({ good: JSON.stringify(account), broken: '{"private_key": hunter2' });
  const project = secretProject(`secrets: ${GOOGLE_KEY}\n`);

  const { diagnostics } = await failure(
    (await project.open({ GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'broken') })).config.set('apiKey', VALUE),
  );
  expect([codesOf({ diagnostics }), JSON.stringify(diagnostics).includes('hunter2')]).toEqual([
    ['no-credentials'],
    false,
  ]);
  await (await project.open({ GOOGLE_APPLICATION_CREDENTIALS: join(folder, 'good') })).config.set('apiKey', VALUE);
  expect(service.calls).toMatchObject([{ status: 200, authorization: expect.stringMatching(/^Bearer eyJ/) }]);
});

test.each([
  ['AccessDeniedException', 'permission-denied', 'kms:Decrypt'],
  ['DisabledException', 'no-key', 'Enable it'],
  ['KMSInvalidStateException', 'no-key', 'cancel'],
  ['NotFoundException', 'no-key', 'region'],
  ['InvalidKeyUsageException', 'no-key', 'symmetric'],
  ['ExpiredTokenException', 'no-credentials', 'aws sso login'],
])(
  "AWS's %s is explained, and an endpoint in a stack file never gets the real credentials",
  async (type, code, remedy) => {
    const service = await serve(() => [400, { __type: type, message: 'No.' }]);
    const project = secretProject(`secrets: awskms://alias/shop?endpoint=${service.url}\n`);
    const stack = await project.open({ AWS_ACCESS_KEY_ID: 'mine', AWS_SECRET_ACCESS_KEY: 'mine' });
    expect((await failure(stack.config.set('apiKey', VALUE))).diagnostics).toMatchObject([
      { code, hint: expect.stringContaining(remedy) },
    ]);
    expect(service.calls).toMatchObject([{ authorization: expect.stringContaining('Credential=none/') }]);
  },
);

test('validate finds a mistake in the address of a key', async () => {
  const { dir } = secretProject('secrets: awskm://alias/shop\n', { 'drystone.yaml': 'name: shop' });
  expect((await (await openProject({ dir, env: {} })).validate()).diagnostics).toMatchObject([
    { code: 'unsupported-setting', line: 1, hint: expect.stringContaining('Did you mean') },
  ]);
});
