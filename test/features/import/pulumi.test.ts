// Native and command types. The objects are made by plain requests to the emulators, so they bear no mark.
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { convertPulumiProject, importPulumiStack, openStack } from '../../../src/index.js';
import { memoryStorage, serveSandbox } from '../../../src/providers/serve-sandbox.js';
import { emulator as aws } from '../../../stdlib/providers/aws/sandbox/index.js';
import { resourceManager } from '../../../stdlib/providers/azure/sandbox/index.js';
import { emulator as kubernetes } from '../../../stdlib/providers/kubernetes/sandbox/emulator.js';
import { runCli } from '../../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../../support/folder.js';
import { actionsOf, failure } from '../../support/project.js';
import { exportOf, providerOf, secretOf, urnOf } from '../../support/pulumi-export.js';

const file = 'stack.json';
const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';
const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/group1a2b3c4d`;
const NETWORK = `${GROUP}/providers/Microsoft.Network/virtualNetworks/net1a2b3c4d`;
const APPLY = { 'content-type': 'application/apply-patch+yaml' };
const command = providerOf('command');
const seed = (more = {}) =>
  command.resource(
    'command:local:Command',
    'seed',
    'seed01',
    { create: 'echo made >> log', delete: 'echo gone >> log', environment: { KEY: secretOf('hush-hush-1') } },
    { stdout: '', stderr: '' },
    more,
  );

async function clouds() {
  const served = await Promise.all([aws, resourceManager, kubernetes].map((one) => serveSandbox(one, memoryStorage())));
  onTestFinished(async () => void (await Promise.all(served.map((one) => one.close()))));
  const [amazon, azure, cluster] = served.map(({ url }) => url) as [string, string, string];
  async function send(method: string, url: string, body: object | undefined, headers = {}): Promise<any> {
    const reply = await fetch(url, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: 'Bearer test', 'content-type': 'application/json', ...headers },
    });
    const text = await reply.text();
    expect(reply.ok, text).toBe(true);
    return JSON.parse(text);
  }
  async function put(id: string, body: object) {
    const url = `${azure}${id}?api-version=2024-05-01`;
    for (let made = await send('PUT', url, body); made.properties.provisioningState !== 'Succeeded';)
      made = await send('GET', url, undefined);
  }
  const network = {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] },
    enableDdosProtection: false,
    enableVmProtection: false,
  };
  await put(`${GROUP}x`, { location: 'westeurope' });
  await put(GROUP, { location: 'westeurope' });
  await put(NETWORK, { location: 'westeurope', properties: network });
  const policies = { privateEndpointNetworkPolicies: 'Disabled', privateLinkServiceNetworkPolicies: 'Enabled' };
  await put(`${NETWORK}/subnets/web1a2b3c4d`, { properties: { addressPrefix: '10.0.1.0/24', ...policies } });
  await send(
    'PATCH',
    `${cluster}/api/v1/namespaces/kube-system?fieldManager=test`,
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system' } },
    APPLY,
  );
  const metadata = { name: 'settings-1a2b3c4d', annotations: { 'pulumi.com/autonamed': 'true' } };
  const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { logLevel: 'info' } };
  await send(
    'PATCH',
    `${cluster}/api/v1/namespaces/default/configmaps/${metadata.name}?fieldManager=pulumi-kubernetes-1a2b3c4d`,
    { ...map, metadata: { ...metadata, namespace: 'default' } },
    APPLY,
  );
  const control = (action: string, body: object) =>
    send('POST', amazon, body, {
      'x-amz-target': `CloudApiService.${action}`,
      authorization: 'AWS4-HMAC-SHA256 Credential=testing/20200101/us-east-1/cloudcontrolapi/aws4_request',
    });
  let { ProgressEvent: queue } = await control('CreateResource', {
    TypeName: 'AWS::SQS::Queue',
    DesiredState: '{"QueueName":"jobs-1a2b3c4","DelaySeconds":5}',
  });
  while (queue.OperationStatus === 'IN_PROGRESS')
    queue = (await control('GetResourceRequestStatus', { RequestToken: queue.RequestToken })).ProgressEvent;

  const providers = [
    providerOf('aws-native', { region: 'us-east-1' }),
    providerOf('azure-native', { location: 'westeurope' }),
    providerOf('kubernetes'),
  ] as const;
  const [native, arm, kube] = providers;
  const placed = { resourceGroupName: 'group1a2b3c4d' };
  const named = { ...placed, virtualNetworkName: 'net1a2b3c4d' };
  const after = (type: string, name: string) => ({ dependencies: [urnOf(`azure-native:${type}`, name)] });
  const exported = exportOf([
    ...[...providers, command].map(({ entry }) => entry),
    native.resource(
      'aws-native:sqs:Queue',
      'jobs',
      queue.Identifier,
      { queueName: 'jobs-1a2b3c4', delaySeconds: 5 },
      {},
      { protect: true },
    ),
    arm.resource('azure-native:resources:ResourceGroup', 'group', GROUP, { ...placed, location: 'westeurope' }),
    arm.resource(
      'azure-native:network:VirtualNetwork',
      'net',
      NETWORK,
      { ...named, location: 'westeurope', ...network },
      {},
      after('resources:ResourceGroup', 'group'),
    ),
    arm.resource(
      'azure-native:network:Subnet',
      'web',
      `${NETWORK}/subnets/web1a2b3c4d`,
      { ...named, subnetName: 'web1a2b3c4d', addressPrefix: '10.0.1.0/24', ...policies },
      {},
      after('network:VirtualNetwork', 'net'),
    ),
    kube.resource('kubernetes:core/v1:ConfigMap', 'settings', `default/${metadata.name}`, map),
    arm.resource(
      'azure-native:resources:ResourceGroup',
      'theirs',
      `${GROUP}x`,
      {},
      { name: 'group1a2b3c4dx' },
      { external: true },
    ),
    seed(),
  ]);
  const context = { name: 'it', context: { cluster: 'it', user: 'it' } };
  const kubeconfig = {
    'current-context': 'it',
    contexts: [context],
    clusters: [{ name: 'it', cluster: { server: cluster, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'it', user: { token: 'test' } }],
  };
  const env = {
    ...process.env,
    AWS_ENDPOINT_URL: amazon,
    KUBECONFIG: `${tempFolder({ config: JSON.stringify(kubeconfig) })}/config`,
  };
  return { exported, env, azure: { endpoint: azure, subscription: SUBSCRIPTION, location: 'westeurope' } };
}

const PROGRAM = `name: shop
runtime: yaml
resources:
  jobs: { type: 'aws-native:sqs:Queue', properties: { delaySeconds: 5 }, options: { protect: true } }
  group: { type: 'azure-native:resources:ResourceGroup' }
  net:
    type: azure-native:network:VirtualNetwork
    properties: { resourceGroupName: '\${group.name}', addressSpace: { addressPrefixes: [10.0.0.0/16] } }
  web:
    type: azure-native:network:Subnet
    properties: { resourceGroupName: '\${group.name}', virtualNetworkName: '\${net.name}', addressPrefix: 10.0.1.0/24 }
  settings: { type: 'kubernetes:core/v1:ConfigMap', properties: { data: { logLevel: info } } }
  seed:
    type: command:local:Command
    properties: { create: echo made >> log, delete: echo gone >> log, environment: { KEY: hush-hush-1 } }
`;

test.each(['converted', 'written'])('native and command types are unchanged in a %s program', async (kind) => {
  const { exported, env, azure } = await clouds();
  const dir = tempFolder({ [file]: exported, 'drystone.yaml': 'name: shop' });
  if (kind === 'converted') {
    const source = tempFolder({
      'Pulumi.yaml': PROGRAM,
      'Pulumi.prod.yaml': 'config: { "aws-native:region": us-east-1 }',
    });
    expect((await convertPulumiProject({ dir: source, env })).diagnostics).toEqual([]);
    writeFiles(dir, readFiles(source));
  }
  const program = parse(readFiles(dir)['drystone.yaml']!);
  writeFiles(dir, {
    'drystone.yaml': stringify({ ...program, providers: { ...program.providers, azure: { config: azure } } }),
  });

  const imported = await importPulumiStack({ dir, env, file });

  expect(imported.resources.map(({ address }) => address)).toEqual(['jobs', 'group', 'net', 'web', 'settings', 'seed']);
  const stack = await openStack({ dir, env });
  onTestFinished(() => stack.close());
  expect((await stack.preview()).changes).toEqual([]);
  expect(imported.diagnostics).toEqual([]);
  const files = readFiles(dir);
  expect(files['log']).toBeUndefined();
  const leaks = Object.keys(files).filter((path) => files[path]!.includes('hush-hush-1'));
  expect(leaks.sort()).toEqual(kind === 'written' ? [file] : ['Pulumi.yaml', 'drystone.yaml', file]);
  expect((await failure(importPulumiStack({ dir, env, file }))).message).toMatch(/already/);
  expect((await failure(stack.destroy())).message).toMatch(/jobs.*protect/s);

  const edited = kind === 'written' ? 'from-pulumi.yaml' : 'drystone.yaml';
  expect(parse(files[edited]!).lookups?.theirs.properties).toEqual(
    kind === 'written' ? { name: 'group1a2b3c4dx' } : undefined,
  );
  writeFiles(dir, {
    [edited]: files[edited]!.replace('logLevel: info', 'logLevel: debug').replace('DelaySeconds: 5', 'DelaySeconds: 6'),
  });
  expect(actionsOf(await stack.up())).toEqual(['update jobs', 'update settings']);
});

test('the command writes a project for the stack that was exported', async () => {
  const dir = tempFolder({ [file]: `\uFEFF${exportOf([command.entry, seed()], { word: secretOf('hush-hush-2') })}` });
  const { status, stdout } = await runCli(dir, ['import', '--from-pulumi', file]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/command:local:Command::seed +-> +seed/);
  expect(stdout).toContain('Imported 1 resource into the stack prod.');
  expect(parse(readFiles(dir)['drystone.yaml']!).outputs).toEqual({ word: '${config.word}' });
});

const locked = { '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270', ciphertext: 'AAAA' };
test.each([
  ['{"version":4,"resources":[]}', /is not an export of a Pulumi stack/],
  [exportOf([]), /holds no resources/],
  [exportOf([seed()]), /lacks its provider/],
  [exportOf([command.entry, seed(), seed()]), /holds .*seed twice/],
  [
    exportOf([command.entry, seed()], {}, { pending_operations: [{ type: 'creating', resource: seed() }] }),
    /pending operations.*seed/,
  ],
  [exportOf([command.entry, seed()], { locked }, { secrets_providers: { type: 'service' } }), /only Pulumi can reach/],
  [
    exportOf([command.entry, command.resource('command:remote:Command', 'far', 'x', {})]),
    /far: .*command:remote:Command/,
  ],
])('an export that cannot be trusted is refused, and nothing is written (%#)', async (text, message) => {
  const dir = tempFolder({ [file]: text });
  expect((await failure(importPulumiStack({ dir, file }))).message).toMatch(message);
  expect(Object.keys(readFiles(dir))).toEqual([file]);
});

test('a resource that the program lacks is refused, since the next up would delete it', async () => {
  const other = command.resource('command:local:Command', 'other', 'x', { create: 'true' });
  const program = 'name: shop\nresources: { seed: { type: "local:Command", properties: { create: [echo] } } }';
  const dir = tempFolder({
    [file]: exportOf([command.entry, seed(), other]),
    'drystone.yaml': program,
    'stacks/prod.yaml': '',
  });
  expect((await failure(importPulumiStack({ dir, file }))).message).toMatch(/does not declare other/);
});
