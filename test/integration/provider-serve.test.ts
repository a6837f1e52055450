// A TypeScript provider as a plugin of the real `pulumi` command, and of Drystone's own Pulumi adapter.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { openProvider } from '../../src/testing/index.js';
import { runCli, spawnCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { linkPulumiSdks, realPulumi } from '../support/pulumi.js';

const PROVIDER = `
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { defineLookup, defineProvider, defineResource, ProviderError } from 'drystone';

console.log('12345');
const fileOf = ({ config }: any, id: string) => config.folder + '/' + id;
function load(call: any, id: string) {
  if (!existsSync(fileOf(call, id))) return undefined;
  const { mark, ...inputs } = JSON.parse(readFileSync(fileOf(call, id), 'utf8'));
  return { id, inputs, outputs: { url: 'https://' + inputs.password + '@' + id, key: 'key-of-' + id, home: 'home-of-' + id, site: inputs.zone + '.test' }, ownership: { mark } };
}
function save(call: any, id: string) {
  mkdirSync(call.config.folder, { recursive: true });
  writeFileSync(fileOf(call, id), JSON.stringify({ ...call.inputs, mark: call.mark }));
  return load(call, id)!;
}

export default defineProvider({
  version: '1.4.0',
  config: { folder: 'string', token: { type: 'string', secret: true }, zones: { items: 'string', default: [] } },
  connect: ({ config }) => ({ client: undefined, place: { folder: config.folder } }),
  resources: {
    'people:Account': defineResource({
      naming: { maxLength: 40 },
      inputs: {
        name: { type: 'string', optional: true, replaces: true },
        zone: { type: 'string', default: 'a', replaces: true },
        role: { allowed: ['member', 'admin', 'slow', 'lost'], default: 'member' },
        password: { type: 'string', secret: true, default: 'none-at-all' },
        limits: { optional: true, items: { fields: { kind: 'string', most: 'integer' } } },
      },
      outputs: { url: 'string', home: 'string', site: 'string', key: { type: 'string', secret: true, stable: true } },
      claim: ({ inputs }) => inputs.name,
      resumable: true,
      async create(call) {
        const { name, role, password } = call.inputs;
        if (load(call, name)) throw new ProviderError(name + ' is taken', { code: 'already-exists' });
        const made = save(call, name);
        if (role === 'slow') await call.checkpoint(name);
        if (role === 'slow' || role === 'lost') throw new Error('no answer for ' + password);
        return made;
      },
      find: (call) => (load(call, call.inputs.name)?.ownership.mark === call.mark ? load(call, call.inputs.name) : undefined),
      read: (call) => load(call, call.id),
      import: (call) => load(call, call.id),
      update: (call) => save(call, call.id),
      delete: (call) => rmSync(fileOf(call, call.id), { force: true }),
    }),
  },
  lookups: {
    Zones: defineLookup({
      inputs: { prefix: 'string' },
      outputs: { names: { items: 'string' } },
      read: ({ config, inputs }) => ({ outputs: { names: config.zones.map((zone) => inputs.prefix + zone) } }),
    }),
  },
});`;

const PROGRAM = `
const pulumi = Object.assign({}, ...['resource', 'output', 'runtime/invoke'].map((part) => require('@pulumi/pulumi/' + part)));
for (const [name, { options, hidden, ...inputs }] of Object.entries(require('./accounts.json'))) {
  const outputs = { name: undefined, url: undefined, key: undefined };
  if (hidden) inputs.zone = pulumi.secret(inputs.zone);
  const account = new pulumi.CustomResource('acme:people:Account', name, { ...outputs, ...inputs }, options);
  exports[name] = { name: account.name, url: account.url, key: account.key };
}
exports.zones = pulumi.invoke('acme:index:getZones', { prefix: 'eu-' }).then(({ names }) => names);`;

const SECRETS = /correct-horse|token-of|key-of|home-of-cy/;

const root = mkdtempSync(join(tmpdir(), 'drystone-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));
const [dir, home] = [join(root, 'project'), join(root, 'home')];
const env = { PULUMI_HOME: join(home, '.pulumi') };
mkdirSync(home);
writeFiles(dir, { "it's here/acme.ts": PROVIDER });
const install = () => runCli(dir, ['provider', 'serve', "./it's here/acme.ts", '--install', '--json'], { env });
let installed: Awaited<ReturnType<typeof install>>;
beforeEach(async () => void (installed ??= await install()));

function accountFolder() {
  const folder = tempFolder();
  const accounts = () =>
    Object.fromEntries(Object.entries(readFiles(folder)).map(([id, text]) => [id, JSON.parse(text)]));
  return { folder, accounts };
}

test('pulumi previews, deploys, refreshes, imports, replaces and destroys with it', async () => {
  const { folder, accounts } = accountFolder();
  const configure = (place: string) =>
    writeFiles(dir, {
      'Pulumi.yaml': JSON.stringify({
        name: 'shop',
        runtime: { name: 'nodejs', options: { typescript: false } },
        config: {
          'acme:folder': { value: place },
          'acme:token': { value: 'token-of-acme' },
          'acme:zones': { value: ['a', 'b'] },
        },
      }),
    });
  const declare = (declared: object) => writeFiles(dir, { 'accounts.json': JSON.stringify(declared) });
  configure(folder);
  writeFiles(dir, { 'package.json': '{}', 'index.js': PROGRAM });
  await linkPulumiSdks(dir);
  const pulumi = await realPulumi(dir, home);
  const up = () => pulumi.run('up', '--yes', '--skip-preview');
  await pulumi.run('stack', 'init', 'dev');

  const ann = { password: 'correct-horse', limits: [{ kind: 'mail', most: 3 }] };
  declare({ ann, bob: { name: 'bob' }, eve: { name: 'eve' }, bad: { role: 'boss' } });
  const previewed = await pulumi.attempt('preview');
  expect(previewed.stdout).toMatch(/role of acme:people:Account must be "member", "admin"/);
  expect(accounts()).toEqual({});

  const cy = { name: 'cy', options: { replaceOnChanges: ['role'], additionalSecretOutputs: ['home'] } };
  const di = { name: 'di', zone: 'far-away' };
  declare({ ann, bob: { name: 'bob' }, eve: { name: 'eve' }, cy, di });
  const first = await up();
  const generated = Object.keys(accounts()).find((id) => /^shop-dev-ann-\w{8}$/.test(id)) ?? '';
  expect(accounts()[generated]).toMatchObject({ ...ann, role: 'member' });
  expect(first).toMatch(new RegExp(`name: "${generated}"\\s+url *: \\[secret\\][^]*"eu-a"[^]*"eu-b"`));

  // One is edited, one is deleted and one is made, behind Pulumi's back.
  writeFiles(folder, {
    [generated]: JSON.stringify({ ...accounts()[generated], role: 'admin' }),
    old: '{"name":"old"}',
  });
  rmSync(join(folder, 'eve'));
  declare({
    ann,
    bob: { name: 'bob', zone: 'b' },
    eve: { name: 'eve' },
    old: { name: 'old', options: { import: 'old' } },
    cy: { ...cy, role: 'admin' },
    di: { ...di, hidden: true },
  });
  const changed = await pulumi.run('up', '--yes', '--diff', '--refresh');
  expect(changed).toMatch(/\+ 1 created\s+~ 2 updated\s+\+-2 replaced\s+= 1 imported/);
  expect(accounts()).toMatchObject({ [generated]: { role: 'member' }, bob: { zone: 'b' }, eve: {}, old: {} });
  expect(readFileSync(join(home, '.pulumi/stacks/shop/dev.json'), 'utf8')).not.toContain('far-away');

  // Another folder is another place, so all is made there and deleted here.
  const elsewhere = tempFolder();
  configure(elsewhere);
  declare({ ann, bob: { name: 'bob', zone: 'b' } });
  await up();
  expect([accounts(), Object.keys(readFiles(elsewhere)).length]).toEqual([{}, 2]);

  expect(JSON.stringify([previewed, first, changed, readFiles(join(home, '.pulumi/stacks'))])).not.toMatch(SECRETS);
  await pulumi.run('destroy', '--yes', '--skip-preview');
  expect(readFiles(elsewhere)).toEqual({});
});

test('pulumi takes its schema, and generates SDKs from it', async () => {
  const pulumi = await realPulumi(dir, home);
  const schema = JSON.parse((await runCli(dir, ['provider', 'serve', "it's here/acme.ts", '--schema'])).stdout);
  expect(schema.resources['acme:people:Account'].inputProperties).toMatchObject({
    password: { type: 'string', secret: true },
    limits: { type: 'array', items: { $ref: '#/types/acme:people:AccountLimits' } },
  });
  expect(Object.keys(schema.functions)).toContain('acme:index:getZones');

  await pulumi.run('package', 'gen-sdk', 'acme@1.4.0', '--language', 'python');
  expect(readFileSync(join(dir, 'sdk/python/pulumi_acme/people/account.py'), 'utf8')).toContain('class Account(');
});

test('a create that fails late is recorded, and an object that is no longer its own is left alone', async () => {
  const { folder, accounts } = accountFolder();
  const config = { folder, token: 'token-of-acme' };
  const harness = await openProvider('pulumi:acme', { dir, env: { ...process.env, ...env }, config });
  try {
    for (const role of ['slow', 'lost']) {
      const planned = await harness.plan('people:Account', { name: role, role, password: 'correct-horse' });
      const call = {
        type: 'people:Account',
        mark: role,
        signal: new AbortController().signal,
        progress() {},
        async checkpoint() {},
      };
      const result = await harness.connection.apply({ ...call, action: 'create', planned });
      expect(result).toMatchObject({
        outcome: 'partial',
        object: { id: role },
        problems: [{ message: expect.stringContaining('no answer for [secret]') }],
      });
    }
    const taken = await harness.create('people:Account', { name: 'taken' });
    writeFiles(folder, { taken: JSON.stringify({ ...accounts()['taken'], mark: 'another' }) });
    expect(await harness.read(taken)).toBeUndefined();
    await harness.delete(taken);
    expect(Object.keys(accounts())).toEqual(['lost', 'slow', 'taken']);
  } finally {
    await harness.close();
  }
});

test('it prints only its port, stops on a signal, and does not overwrite another plugin', async () => {
  const file = join(env.PULUMI_HOME, 'plugins/resource-acme-v1.4.0/pulumi-resource-acme');
  expect(installed.json).toEqual({ name: 'acme', version: '1.4.0', file });
  const served = spawnCli(dir, ['provider', 'serve', "./it's here/acme.ts"]);
  await new Promise((resolve) => served.child.stdout.once('data', resolve));
  served.child.kill('SIGINT');
  expect(await served.result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^(?!12345\n)\d+\n$/) });

  writeFiles('/', { [file]: 'another program' });
  const refused = await install();
  expect(refused.stdout + refused.stderr).toContain('another Pulumi plugin acme 1.4.0 is installed');
});
