import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { convertPulumiProject, openProject } from '../../src/index.js';
import { copyExample, rehearseExample } from '../support/examples.js';
import { tempFolder } from '../support/folder.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

const read = (dir: string, path: string) => readFileSync(join(dir, path), 'utf8');

test('the example aws-yaml-uploads is converted, and deploys to a sandbox', async () => {
  const [dir, { env }] = [copyExample('aws-yaml-uploads'), fence];
  const conversion = await convertPulumiProject({ dir, env });
  expect(conversion).toMatchObject({ complete: true, diagnostics: [] });
  const { resources } = parse(read(dir, 'drystone.yaml'));
  expect(resources.worker).toMatchObject({
    properties: { filename: "${$archive('handler')}" },
    options: { dependsOn: ['access'], ignoreChanges: ['reserved_concurrent_executions'] },
  });
  expect(resources.jobs.properties.tags).toEqual({ costCentre: 'media', stack: '${stack}' });
  await (await openProject({ dir, env })).initStack('dev', { sandbox: true, copy: 'prod' });
  await rehearseExample(dir, env);
});

test('providers, lookups, blocks and assets get the names and shapes that the provider takes', async () => {
  const dir = tempFolder({
    'note.txt': 'note',
    'Pulumi.dev.yaml':
      'config:\n  aws:region: eu-west-1\n  aws:defaultTags: { tags: { costCentre: x } }\n  aws:maxRetries: "3"',
    'Pulumi.qa.yaml': 'config:\n  aws:region: eu-west-2',
    'Pulumi.yaml': `name: shop
runtime: yaml
variables:
  rules: [{ protocol: tcp, fromPort: 80, toPort: 80, cidrBlocks: [10.0.0.0/8] }]
  zones: { fn::aws:getAvailabilityZones: { state: available } }
  tracing: \${fn.tracingConfig}
resources:
  east:
    type: pulumi:providers:aws
    properties: { region: us-east-1, assumeRoles: [{ roleArn: 'arn:aws:iam::123456789012:role/deploy' }] }
  dice: { type: 'pulumi:providers:random', defaultProvider: true }
  pet: { type: 'random:RandomPet' }
  old: { type: 'aws:s3/bucket:Bucket', get: { id: old-bucket } }
  vpc: { type: 'aws:ec2:Vpc', get: { id: vpc-0123 } }
  reader: { type: 'aws:iam:Policy', get: { id: 'arn:aws:iam::aws:policy/ReadOnlyAccess' } }
  group:
    type: aws:ec2:SecurityGroup
    properties: { ingress: '\${rules}', vpcId: '\${vpc}' }
    options: { provider: '\${east}', ignoreChanges: ['ingress[*].cidrBlocks'], import: sg-0123, retainOnDelete: true }
  text:
    type: aws:s3:BucketObjectv2
    properties: { bucket: '\${old.id}', key: a, source: { fn::stringAsset: '\${east.region} \${zones.names[0]}' } }
    options: { parent: '\${group}' }
  policy:
    type: aws:s3:BucketPolicy
    properties: { bucket: '\${old}', policy: { Statement: [{ Resource: '\${old.arn}' }] } }
  fn:
    type: aws:lambda:Function
    properties:
      role: arn:aws:iam::123456789012:role/run
      runtime: nodejs22.x
      handler: index.handler
      code:
        fn::assetArchive:
          index.js: { fn::stringAsset: 'export const handler = () => \`$\${1}\`' }
          docs: { fn::assetArchive: { note.txt: { fn::fileAsset: note.txt } } }
outputs:
  mode: \${tracing.mode}
`,
  });
  const conversion = await convertPulumiProject({ dir, env: fence.env });
  expect(conversion).toMatchObject({ complete: true, diagnostics: [{ message: 'vpc is now looked up by its "id"' }] });
  expect(parse(read(dir, 'drystone.yaml'))).toMatchObject({
    providers: { 'tf-aws': { config: { region: '${config.aws--region}' } }, east: { config: { region: 'us-east-1' } } },
    lookups: {
      reader: { properties: { arn: 'arn:aws:iam::aws:policy/ReadOnlyAccess' } },
      old: { properties: { bucket: 'old-bucket' } },
      vpc: { properties: { id: 'vpc-0123' } },
    },
    resources: {
      pet: { options: { provider: 'dice' } },
      group: {
        properties: { ingress: [{ from_port: 80 }], vpc_id: '${vpc.id}' },
        options: { provider: 'east', ignoreChanges: ['ingress[*].cidr_blocks'], import: 'sg-0123' },
      },
      text: {
        properties: { content: 'us-east-1 ${zones.names[0]}' },
        options: { provider: 'east', dependsOn: ['group'], retainOnDelete: true },
      },
      policy: { properties: { policy: '${$toJson(policy-policy)}' }, options: { provider: 'tf-aws' } },
    },
    outputs: { mode: '${fn.tracing_config.mode}' },
  });
});

test('a resource in Azure gets the location that Pulumi would give it', async () => {
  const dir = tempFolder({
    'Pulumi.dev.yaml': 'config:\n  azure:location: westeurope',
    'Pulumi.yaml': `name: shop
runtime: yaml
resources:
  group: { type: 'azure:core:ResourceGroup' }
  alerts: { type: 'azure:monitoring:ActionGroup', properties: { resourceGroupName: '\${group.name}', shortName: a } }
  routes: { type: 'azure:network:RouteTable', properties: { resourceGroupName: shared } }
  north: { type: 'azure-native:resources:ResourceGroup', properties: { location: northeurope } }
  net: { type: 'azure-native:network:VirtualNetwork', properties: { resourceGroupName: '\${north.name}' } }
  inner:
    type: azure-native:network:Subnet
    properties: { resourceGroupName: '\${north.name}', virtualNetworkName: '\${net.name}' }
`,
  });
  expect(await convertPulumiProject({ dir, env: fence.env })).toMatchObject({ complete: true, diagnostics: [] });
  const { lookups, resources } = parse(read(dir, 'drystone.yaml'));
  expect(lookups).toEqual({ 'routes-location': { type: 'azurerm_resource_group', properties: { name: 'shared' } } });
  expect(Object.values<any>(resources).map(({ properties }) => properties.location)).toEqual([
    '${config.azure--location}',
    '${group.location}',
    '${routes-location.location}',
    'northeurope',
    '${north.location}',
    undefined,
  ]);
});
