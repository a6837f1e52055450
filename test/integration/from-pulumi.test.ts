// A stack that the real `pulumi` has deployed, with its own export.
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { hasContent } from '../../src/features/import/pulumi/same-content.js';
import { convertPulumiProject, importPulumiStack, openProject, openStack } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, failure } from '../support/project.js';
import { acmeFolder, acmeProvider } from '../support/pulumi-acme.js';
import { linkPulumiSdks, PASSPHRASE, realPulumi } from '../support/pulumi.js';

const SECRET = 'correct-horse-battery';
const CODE = { 'a/b.js': 'one', 'a.js': 'two', [`${'deep/'.repeat(22)}c.js`]: 'three' };
const PROGRAM = `
const pulumi = require('@pulumi/pulumi');
const note = (name, inputs, options) => new pulumi.CustomResource('acme:index:Note', name, { key: undefined, ...inputs }, options);
const first = note('first', { topic: 'plans', tags: { costCentre: 'x' }, password: new pulumi.Config().requireSecret('word') }, { protect: true });
const parent = new pulumi.ComponentResource('shop:index:Shelf', 'shelf');
const second = note('second', { topic: 'more', text: first.id }, { parent, retainOnDelete: true });
new pulumi.CustomResource('acme:index:Slot', 'slot', { name: 'top', holds: second.id }, { parent });
exports.key = first.key;
if (process.env.WITH_CODE) exports.code = new pulumi.asset.FileArchive('code');
`;

test('it is imported into its own program and into a written one, and previews as unchanged', async () => {
  const [binary, acme] = [await acmeProvider(), acmeFolder()];
  const dir = tempFolder({
    'Pulumi.yaml': `name: shop
runtime: { name: nodejs, options: { typescript: false } }
plugins: { providers: [{ name: acme, path: ${dirname(binary)} }] }`,
    'package.json': '{}',
    'index.js': PROGRAM,
  });
  writeFiles(join(dir, 'code'), CODE);
  await linkPulumiSdks(dir);
  const pulumi = await realPulumi(dir, tempFolder(), { WITH_CODE: 'yes' });
  symlinkSync(binary, join(pulumi.bin, 'pulumi-resource-acme'));
  await pulumi.run('stack', 'init', 'prod');
  await pulumi.run('config', 'set-all', '--plaintext', `acme:folder=${acme.folder}`, '--secret', `word=${SECRET}`);
  await pulumi.run('up', '--yes', '--skip-preview');
  const file = join(tempFolder(), 'stack.json');
  await pulumi.run('stack', 'export', '--file', file);
  acme.takeCalls();

  const { hash } = JSON.parse(readFileSync(file, 'utf8')).deployment.resources.find(({ outputs }: any) => outputs?.code)
    .outputs.code;
  const zipOf = (files: object) =>
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
  expect([CODE, { ...CODE, 'a.js': 'new' }].map((files) => hasContent(zipOf(files), hash))).toEqual([true, false]);

  const env = { ...process.env, PATH: pulumi.env.PATH, PULUMI_CONFIG_PASSPHRASE: PASSPHRASE };
  const empty = tempFolder();
  const wrong = importPulumiStack({ dir: empty, file, env: { ...env, PULUMI_CONFIG_PASSPHRASE: 'wrong' } });
  expect((await failure(wrong)).message).toMatch(/passphrase is not the one/);
  expect(await convertPulumiProject({ dir, env })).toMatchObject({ complete: true });
  for (const folder of [dir, empty]) {
    const { resources, diagnostics } = await importPulumiStack({ dir: folder, file, env });
    expect([resources.length, diagnostics]).toEqual([3, []]);
    const stack = await openStack({ dir: folder, env });
    onTestFinished(() => stack.close());
    expect(actionsOf(await stack.preview())).toEqual([]);
    expect(Object.values(readFiles(folder)).join()).not.toContain(SECRET);
    expect(JSON.stringify(await stack.outputs())).toContain('[secret]');
    expect((await failure(stack.destroy())).message).toMatch(/first.*protect/s);
  }
  expect(acme.takeCalls()).toEqual([]);
});

test('a resource in Azure that states no location goes where its resource group is', async () => {
  const dir = tempFolder({
    'Pulumi.yaml': 'name: shop\nruntime: { name: nodejs, options: { typescript: false } }',
    'package.json': '{"dependencies":{"@pulumi/azure-native":"*"}}',
    'index.js': `
const { CustomResource } = require('@pulumi/pulumi');
const group = new CustomResource('azure-native:resources:ResourceGroup', 'it', { name: undefined, location: 'uksouth' });
const inputs = { location: undefined, resourceGroupName: group.name };
exports.location = new CustomResource('azure-native:network:RouteTable', 'it', inputs).location;`,
  });
  await linkPulumiSdks(dir);
  await convertPulumiProject({ dir });
  await (await openProject({ dir })).initStack('rehearsal', { sandbox: true });
  const stack = await openStack({ dir, stack: 'rehearsal' });
  onTestFinished(() => stack.close());
  await stack.up();
  expect(await stack.outputs()).toEqual({ location: 'uksouth' });
});
