// Which instance a component's resources get, and with which settings. A stand-in plays each Terraform provider.
import { expect, test } from 'vitest';
import { builtIn } from '../../stdlib/index.js';
import { secret, UNKNOWN } from '../../src/core/value.js';
import { translateSettings } from '../../src/evaluator/shared-settings.js';
import * as api from '../../src/index.js';
import { defineProvider, defineResource } from '../../src/plugin/index.js';
import type { PluginLoader } from '../../src/plugin/plugin-loader.js';
import { createPluginLoader } from '../../src/providers/load-plugins.js';
import { adaptProvider } from '../../src/providers/typescript/adapt-provider.js';
import { runLine } from '../cli/harness.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { startRegistry } from '../support/provider-registry.js';
import { run } from './harness.js';

const SOURCE = 'terraform:hashicorp/aws';
const standIn = defineProvider({
  config: { region: { type: 'string', optional: true }, access_key: { type: 'string', optional: true } },
  resources: { aws_vpc: defineResource({ inputs: {}, create: () => ({ id: 'never-called' }) }) },
});
const loader = createPluginLoader({ dir: '.', builtIn, api: {} });
const plugins: PluginLoader = {
  ...loader,
  provider: async (source) =>
    source.includes(':') ? adaptProvider(standIn, { source }, '.') : loader.provider(source),
};
const RESOURCES = `resources:
  net: { type: aws_vpc }
  named: { type: aws_vpc, options: { provider: aws } }
  files: { type: 'aws:s3:Bucket' }`;
const files = { 'part.yaml': `providers: { aws: { source: ${SOURCE} } }\n${RESOURCES}` };
const region = (name: string) => `config: { region: ${name} }`;

test.each([
  ['the built-in provider', `aws: { ${region('eu-west-1')} }`, '{}', 'tf-aws', 'aws'],
  ['a built-in one under another name', `main: { source: aws, ${region('eu-west-1')} }`, '{}', 'tf-aws', 'main'],
  ['a Terraform provider called aws', `aws: { source: ${SOURCE}, ${region('eu-west-1')} }`, '{}', 'aws', 'aws-for-aws'],
  [
    'another spelling of the source',
    `tf: { source: terraform:registry.terraform.io/Hashicorp/aws, ${region('eu-west-1')} }`,
    '{}',
    'tf',
    'aws-for-tf',
  ],
  [
    'a picked built-in provider',
    `aws: { ${region('us-east-1')} }, eu: { source: aws, ${region('eu-west-1')} }`,
    '{ provider: eu }',
    'tf-aws-for-eu',
    'eu',
  ],
  [
    'a picked Terraform provider',
    `aws: { ${region('us-east-1')} }, eu: { source: ${SOURCE}, ${region('eu-west-1')} }`,
    '{ provider: eu }',
    'eu',
    'aws-for-eu',
  ],
])('the whole component goes to the region of %s', async (_, providers, options, terraform, own) => {
  const program = `\nproviders: { ${providers} }\nresources:\n  part: { type: ./part.yaml, options: ${options} }`;
  const { found, node, shown } = await run(program, { files, plugins });
  expect(found).toEqual([]);
  const used = ['net', 'named', 'files'].map((name) => node(`part/${name}`).provider);
  expect(used).toEqual([terraform, terraform, own].map((name) => `provider:${name}`));
  for (const id of used) expect(shown(id)).toEqual({ region: 'eu-west-1' });
});

test('a component that lists no providers keeps the undeclared built-in one', async () => {
  const program = `\nproviders: { aws: { source: ${SOURCE}, ${region('eu-west-1')} } }\nresources:\n  part: { type: ./part.yaml }`;
  const { node } = await run(program, { files: { 'part.yaml': RESOURCES }, plugins });
  expect(node('part/files').provider).toBe('provider:built-in-aws');
});

test.each([
  ['two built-in providers', 'a: { source: aws }, b: { source: aws }', 'each offer aws_vpc'],
  [
    'keys that cannot be shared',
    `aws: { source: ${SOURCE}, config: { access_key: AKIA } }`,
    'cannot take over access_key',
  ],
])('it does not guess with %s', async (_, providers, cause) => {
  const program = `\nproviders: { ${providers} }\nresources:\n  part: { type: ./part.yaml }`;
  const { diagnostics } = await run(program, { files, plugins });
  expect(diagnostics[0]).toMatchObject({ code: 'ambiguous-provider', message: expect.stringContaining(cause) });
});

test.each([
  ['part.yaml', 'providers:\n  cloud: { config: { region: a } }', 'unknown-key part.yaml:2'],
  ['part.yaml', 'providers:\n  mine: { source: ./mine.ts }', 'unknown-provider part.yaml:2'],
  ['part.ts', "export default { providers: ['aws'], build() {} };", 'plugin-error drystone.yaml:3'],
])('%s cannot say %j', async (file, text, mistake) => {
  const { found } = await run(`\nresources:\n  part: { type: ./${file} }`, { files: { [file]: text } });
  expect(found).toEqual([expect.stringContaining(mistake)]);
});

test('settings keep their secrecy, may be unknown, and name what has no counterpart', () => {
  const config = { region: UNKNOWN, profile: secret('shop') };
  expect(translateSettings('aws', SOURCE, config, {})).toEqual({ settings: config, lost: [] });
  expect(translateSettings('gcp', 'google', { location: 'EU', endpoint: 'http://127.0.0.1:9' }, {})).toEqual({
    settings: {},
    lost: ['endpoint'],
  });
  expect(translateSettings('azure', 'azurerm', { endpoint: 'https://management.usgovcloudapi.net/' }, {})).toEqual({
    settings: { features: {}, environment: 'usgovernment' },
    lost: [],
  });
});

async function withRegistry(own: string) {
  const registry = await startRegistry();
  const dir = tempFolder({
    'drystone.yaml': `name: shop\n${own}\nresources:\n  outer: { type: ./outer.yaml }\n`,
    'stacks/dev.yaml': 'sandbox: true',
    'outer.yaml': `providers: { pets: { source: terraform:acme/pets, version: "~> 1.0" } }\nresources: { inner: { type: ./inner.yaml } }`,
    'inner.yaml': 'providers: { pets: { source: terraform:acme/pets, version: "< 1.2" } }',
  });
  for (const version of ['1.1.0', '1.2.0', '2.0.0']) await registry.publish('acme/pets', version);
  return { dir, cli: (...words: string[]) => runLine([...words, '-C', dir], { api, env: registry.env }) };
}

test('provider add locks the version that fits all components, and declares nothing', async () => {
  const { dir, cli } = await withRegistry('');
  expect((await cli('validate')).stderr).toContain('drystone provider add');
  expect(JSON.parse((await cli('provider', 'add', 'acme/pets', '--json')).stdout).files).toEqual(['drystone.lock']);
  expect(JSON.parse(readFiles(dir)['drystone.lock']!).providers['acme/pets'].version).toBe('1.1.0');
  expect((await cli('provider', 'list')).stdout).toMatch(/~> 1.0, < 1.2 +1.1.0 +from a component/);
});

test('the first preview installs the provider, says so, and locks it', async () => {
  const { dir, cli } = await withRegistry('');
  // The registry's file is no real provider, so the preview ends when it is started.
  expect((await cli('preview')).stderr).toContain('Installed acme/pets 1.1.0');
  expect(JSON.parse(readFiles(dir)['drystone.lock']!).providers['acme/pets'].version).toBe('1.1.0');
});

test('versions that contradict each other are reported with every line that asks for one', async () => {
  const { cli } = await withRegistry('providers: { pets: { source: terraform:acme/pets, version: 2.0.0 } }');
  const { stderr } = await cli('preview');
  for (const part of ['no version of acme/pets fits', 'drystone.yaml:2', 'outer.yaml:1', 'inner.yaml:1'])
    expect(stderr).toContain(part);
});
