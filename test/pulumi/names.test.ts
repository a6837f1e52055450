import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Declarations } from '../../src/core/declaration.js';
import { display, secret, UNKNOWN } from '../../src/core/value.js';
import { mapPackage, mapType } from '../../src/pulumi/names/index.js';
import { entryOf, tokensOf } from '../../src/pulumi/names/read-table.js';
import { TABLES } from '../../src/pulumi/names/table/index.js';
import { TERRAFORM_INDEX } from '../../src/search/terraform-index/types.js';
import { cloudControlTypes } from '../../stdlib/providers/aws/cloud-control/index.js';
import { armTypes } from '../../stdlib/providers/azure/resource-manager/types.js';

function translator(token: string, fields?: Declarations, kind: 'resource' | 'lookup' = 'resource') {
  const answer = mapType(token, kind);
  if (!answer.ok) throw new Error(answer.problems[0]?.message);
  const { type } = answer.value;
  const schema = fields
    ? { inputs: fields, outputs: fields }
    : (cloudControlTypes.define(type) ?? armTypes.define(type));
  return answer.value.translator(schema as never);
}

test.each([
  ['aws:rds/instance:Instance', 'aws_db_instance'],
  ['aws:s3/bucketV2:BucketV2', 'aws_s3_bucket'],
  ['aws:s3:BucketObjectv2', 'aws_s3_object'],
  ['aws:lb:LoadBalancer', 'aws_lb'],
  ['azure:eventhub/namespace:Namespace', 'azurerm_servicebus_namespace'],
  ['gcp:projects/iAMMember:IAMMember', 'google_project_iam_member'],
  ['random:RandomPet', 'random_pet'],
  ['aws-native:ec2:Vpc', 'AWS::EC2::VPC'],
  ['azure-native:web:WebApp', 'Microsoft.Web/sites'],
  ['kubernetes:networking.k8s.io/v1:Ingress', 'kubernetes:networking.k8s.io/v1:Ingress'],
  ['command:local:Command', 'local:Command'],
])('%s is %s', (token, type) => expect(mapType(token, 'resource')).toMatchObject({ value: { type } }));

test.each([
  ['command:remote:Command', /ssh/],
  ['awsx:ec2:Vpc', /components/],
  ['aws:s3:Buckit', /Did you mean "aws:s3:Bucket"/],
  ['aws:s3:getBucket', /./],
  ['azure-native:network:PrivateZone', /older version.*azure-native:privatedns:PrivateZone/],
  ['azure-native:dns:RecordSet', /dnsZones\/A/],
  ['aws:index:Provider', /./],
  ['gcp:apigateway:ApiIamMember', /./],
  ['azure-native:web:WebAppMetadataSlot', /./],
  ['kubernetes:helm.sh/v3:Release', /helm_release/],
  ['constructor:index:Thing', /pulumi:constructor/],
])('%s is refused by name', (token, hint) => {
  const problem = { message: expect.stringContaining(token), hint: expect.stringMatching(hint) };
  expect(mapType(token, 'resource')).toMatchObject({ ok: false, problems: [problem] });
});

test('every type of the table exists, and the table stays under 1 MB', () => {
  const known = new Set(
    [
      ...Object.entries(TERRAFORM_INDEX).flatMap(([name, lines]) =>
        lines.split('\n').map((line) => `${name}_${line.split(' ')[0]}`),
      ),
      ...[...cloudControlTypes.list(), ...armTypes.list()].map(({ name }) => name),
    ].map((name) => name.toLowerCase()),
  );
  const types = Object.values(TABLES).flatMap((table) =>
    tokensOf(table).flatMap((token) => (token === 'index:Provider' ? [] : entryOf(table, token)!.type)),
  );
  expect(types.length).toBeGreaterThan(8000);
  expect(types.filter((type) => !known.has(type.toLowerCase()))).toEqual([]);
  const folder = new URL('../../src/pulumi/names/table/', import.meta.url);
  expect(readdirSync(folder).reduce((sum, name) => sum + statSync(new URL(name, folder)).size, 0)).toBeLessThan(1e6);
});

test('names, plurals and flattened lists change, and keys of maps, secrets and unknowns stay', () => {
  const fields = {
    name: 'string',
    tags: { values: 'string' },
    certificate_authority: { items: { fields: { data: 'string' } } },
    enabled_cluster_log_types: { items: 'string' },
  } as const;
  const cluster = translator('aws:eks:Cluster', fields);
  const { value, problems } = cluster.inputs({
    tags: { costCentre: secret('x') },
    enabledClusterLogTypes: UNKNOWN,
    tag: 1,
  });
  expect(display(value)).toEqual({
    name: '(generated)',
    tags: { costCentre: '[secret]' },
    enabled_cluster_log_types: '[known after apply]',
  });
  expect(problems).toMatchObject([{ path: ['tag'], hint: 'Did you mean "tags"?' }]);
  const whole = { id: 'a', certificate_authority: [{ data: 'd' }], tags: { a_b: 'c' } };
  expect(cluster.outputs(whole)).toEqual({ id: 'a', certificateAuthority: { data: 'd' }, tags: { a_b: 'c' } });
  expect(cluster.state(cluster.outputs(whole))).toEqual({ value: whole, problems: [] });
  expect(cluster.outputPath(['certificateAuthority', 'data'])).toEqual(['certificate_authority', 0, 'data']);

  const policy = translator('aws:iam:Policy', { policy: 'string' }).inputs({ policy: { Resource: secret('s') } }).value;
  expect([display(policy), display(policy, true)]).toEqual([{ policy: '[secret]' }, { policy: '{"Resource":"s"}' }]);
  // Version 6 of Pulumi's aws had a list where version 7 has one value.
  const bucket = translator('aws:s3:Bucket', { logging: { fields: { target_bucket: 'string' } } });
  for (const given of [{ loggings: [{ targetBucket: 'b' }] }, { logging: { targetBucket: 'b' } }] as never[])
    expect(bucket.inputs(given).value).toEqual({ logging: { target_bucket: 'b' } });
});

test("native types get their vendors' names, and an address from Pulumi's parameters", () => {
  const subnet = translator('azure-native:network:Subnet');
  expect(
    subnet.inputs({
      resourceGroupName: 'g',
      virtualNetworkName: 'n',
      subnetName: 's',
      delegations: [{ name: 'd', serviceName: 'x' }],
    }),
  ).toMatchObject({
    problems: [],
    value: {
      name: 's',
      parent: 'subscription/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n',
      properties: { delegations: [{ name: 'd', properties: { serviceName: 'x' } }] },
    },
  });
  expect(subnet.inputs({ resourceGroupName: UNKNOWN, virtualNetworkName: 'n' }).value['parent']).toBe(UNKNOWN);
  expect(subnet.outputPath(['addressPrefix'])).toEqual(['properties', 'addressPrefix']);
  const account = translator('azure-native:storage:StorageAccount').inputs({ enableHttpsTrafficOnly: true });
  expect(account).toMatchObject({ problems: [], value: { properties: { supportsHttpsTrafficOnly: true } } });

  const table = translator('aws-native:dynamodb:Table').inputs({
    sseSpecification: { sseEnabled: true, kmsMasterKeyId: 'k' },
  });
  expect(table).toEqual({ problems: [], value: { SSESpecification: { SSEEnabled: true, KMSMasterKeyId: 'k' } } });
  expect(translator('aws-native:sqs:getQueue', { id: 'string' }, 'lookup').inputs({ queueUrl: 'u' }).value).toEqual({
    id: 'u',
  });
  const settings = mapPackage('aws-native')!.settings(
    { defaultTags: '{"tags":{"a":"b"}}', skipRegionValidation: 'true', accessKey: 'k' },
    { defaultTags: { values: 'string' } },
  );
  expect(settings).toMatchObject({ value: { defaultTags: { a: 'b' } }, problems: [{ path: ['accessKey'] }] });
});
