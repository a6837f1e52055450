import { expect, test } from 'vitest';
import { Secret } from '../../../../src/core/value.js';
import { openProject, type Report } from '../../../../src/index.js';
import { tempFolder } from '../../../support/folder.js';
import { shippedTypes, sweepCloudControl } from '../../../sweep/cloud-control.js';
import { sandboxProject } from '../../project.js';
import { openAws } from '../open-aws.js';
import { strictCloud } from './strict-cloud.js';

const actions = ({ changes }: Report) => Object.fromEntries(changes.map(({ address, action }) => [address, action]));

test('a sample of the shipped types rehearses', async () => {
  const sample = shippedTypes().filter((_, index) => index % 120 === 0);
  expect(sample.length).toBeGreaterThan(12);
  expect(await sweepCloudControl(sample)).toEqual({});
});

test('validate names mistakes, and what it cannot know', async () => {
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'drystone.yaml': `name: shop
resources:
  a: { type: AWS::SQS::Queeu }
  b: { type: AWS::SQS::Queue, properties: { DelaySecond: 3 } }
  c: { type: AWS::SQS::QueuePolicy }
  d: { type: Acme::Shop::Till, properties: { Size: 3 } }
  e: { type: AWS::SQS::Queue@latest, properties: { Newer: "\${d.Serial}" } }
  f: { type: AWS::SQS::Queue, properties: { Colour: red } }
`,
  });
  const { diagnostics } = await (await openProject({ dir })).validate();
  expect(diagnostics.map(({ line, severity, hint }) => [line, severity, hint])).toEqual([
    [3, 'error', expect.stringContaining('Did you mean "AWS::SQS::Queue"?')],
    [4, 'error', expect.stringContaining('Did you mean "DelaySeconds"?')],
    [5, 'error', expect.stringContaining('aws_sqs_queue_policy')],
    [6, 'warning', expect.stringContaining("account's registry")],
    [8, 'error', expect.stringContaining('AWS::SQS::Queue@latest')],
  ]);
});

test('a type or a property that is newer than the data comes from the registry', async () => {
  const handlers = { create: {}, read: {}, update: {}, delete: {} };
  const text = { type: 'string' };
  const cloud = await strictCloud({
    'Acme::Shop::Till': {
      handlers,
      properties: { Id: text, Arn: text, Size: { type: 'integer' } },
      primaryIdentifier: ['/properties/Id'],
      readOnlyProperties: ['/properties/Id', '/properties/Arn'],
      createOnlyProperties: ['/properties/Size'],
    },
    'AWS::EC2::VPC': {
      handlers,
      properties: { CidrBlock: text, Newer: text },
      primaryIdentifier: ['/properties/VpcId'],
    },
  });
  const till = (properties: object) => ({ type: 'Acme::Shop::Till', properties });
  const vpc = { type: 'AWS::EC2::VPC', properties: { CidrBlock: '10.0.0.0/16' } };
  const newer = { type: 'AWS::EC2::VPC@latest', properties: { ...vpc.properties, Newer: '${till.Arn}' } };
  await cloud.up({ vpc });
  expect(actions(await cloud.up({ till: till({ Size: 1 }), vpc: newer }))).toEqual({ till: 'create', vpc: 'update' });
  expect(cloud.objects('AWS::EC2')[0]!.model.Newer).toBe(cloud.objects('Acme')[0]!.model.Arn);
  expect(actions(await cloud.preview({ till: till({ Size: 2 }), vpc: newer }))).toEqual({
    till: 'replace',
    vpc: 'update',
  });
  const { diagnostics } = await cloud.preview({ till: till({ Sise: 1 }), other: { type: 'Acme::Shop::Door@latest' } });
  expect(diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code)).toEqual(
    expect.arrayContaining(['unknown-property', 'not-found']),
  );
});

test('a patch touches only what the program sets or has set, and sends write-only values again', async () => {
  const cloud = await strictCloud();
  const fn = (more: object) => ({
    fn: {
      type: 'AWS::Lambda::Function',
      properties: { Role: 'arn:aws:iam::123456789012:role/r', Code: { ZipFile: 'x' }, ...more },
    },
  });
  const first = { Description: 'a', Environment: { Variables: { A: '1', 'a/b': '2' } }, Tags: { team: 'a' } };
  await cloud.up(fn(first));
  const [{ key, model }] = cloud.objects() as [any];
  const outside = { Timeout: 9, Tags: [...model.Tags, { Key: 'theirs', Value: 'x' }] };
  cloud.storage.set(key, {
    ...model,
    ...outside,
    Environment: { Variables: { ...first.Environment.Variables, B: '3' } },
  });
  expect(await cloud.preview(fn({ ...first, Tags: [{ Key: 'team', Value: 'a' }] }))).toMatchObject({
    changes: [],
    drift: [],
  });

  cloud.write(fn({ Environment: { Variables: { A: '4' } } }), { outputs: { timeout: '${fn.Timeout}' } });
  expect((await cloud.run((stack) => stack.up())).outputs).toEqual({ timeout: 9 });
  const patch = JSON.parse(cloud.inputsOf('UpdateResource')[0].PatchDocument);
  expect(patch.map(({ op, path }: any) => `${op} ${path}`).sort()).toEqual([
    'add /Code/ZipFile',
    'remove /Description',
    'remove /Environment/Variables/a~1b',
    'replace /Environment/Variables/A',
    'replace /Tags',
  ]);
  expect(
    cloud
      .objects()[0]!
      .model.Tags.map(({ Key }: any) => Key)
      .sort(),
  ).toEqual(['drystone:mark', 'project', 'theirs']);
});

test("AWS's own spelling is no drift, but a change to it is", async () => {
  const cloud = await strictCloud();
  const program = (key: string, Description: string) => ({
    alias: { type: 'AWS::KMS::Alias', properties: { AliasName: 'alias/a', TargetKeyId: `arn:key/${key}` } },
    group: {
      type: 'AWS::ElasticLoadBalancingV2::TargetGroup',
      properties: { HealthCheckPath: `/${key}`, TargetGroupAttributes: [{ Key: 'sticky', Value: 'true' }] },
    },
    secret: { type: 'AWS::SecretsManager::Secret', properties: { Description, GenerateSecretString: {} } },
    fixed: { type: 'AWS::KendraRanking::ExecutionPlan', properties: { Name: 'plan' } },
  });
  await cloud.up(program('one', 'a'));
  expect(cloud.objects('AWS::Kendra')[0]!.model.Tags).toContainEqual({ Key: 'project', Value: 'shop' });
  expect(await cloud.up(program('two', 'b'))).toMatchObject({ status: 'done', drift: [] });
  // Sent again, GenerateSecretString would make a new password.
  const patches = cloud.inputsOf('UpdateResource').flatMap(({ PatchDocument }) => JSON.parse(PatchDocument));
  expect(patches.map(({ path }): string => path).sort()).toEqual(['/Description', '/HealthCheckPath', '/TargetKeyId']);

  const { key, model } = cloud.objects('AWS::KMS')[0]!;
  cloud.storage.set(key, { ...model, TargetKeyId: 'other' });
  expect(actions(await cloud.up(program('two', 'b')))).toEqual({ alias: 'update' });
  expect(cloud.objects('AWS::KMS')[0]!.model.TargetKeyId).toBe('arn:key/two');
});

test('plans: replacements, lost data and secrets', async () => {
  const { harness } = await openAws();
  const plan = async (type: string, before: object, change: object) => {
    const object = await harness.create(type, { ...before });
    const { action, destroysData = [] } = await harness.plan(type, { ...before, ...change }, object);
    return [action, ...destroysData.map(({ path }) => path.join('.'))].join(' ');
  };
  const keys = (AttributeName: string) => ({ KeySchema: [{ AttributeName, KeyType: 'HASH' }] });
  const rule = (ExpirationInDays: number) => ({
    LifecycleConfiguration: { Rules: [{ Status: 'Enabled', ExpirationInDays }] },
  });
  const recovery = { PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } };
  const pipe = (StartingPosition: string, BatchSize: number) => ({
    RoleArn: 'arn:role',
    Source: 'arn:source',
    Target: 'arn:target',
    SourceParameters: { KinesisStreamParameters: { StartingPosition, BatchSize } },
  });
  const cases: [string, object, object, string][] = [
    ['DynamoDB::Table', keys('a'), keys('b'), 'replace'],
    ['RDS::DBInstance', { MultiAZ: false }, { MultiAZ: true }, 'update'],
    ['RDS::DBCluster', { AvailabilityZones: ['a'] }, { AvailabilityZones: ['b'] }, 'update'],
    ['Pipes::Pipe', pipe('LATEST', 1), pipe('TRIM_HORIZON', 1), 'replace'],
    ['EC2::Subnet', { VpcId: 'v', CidrBlock: '10.0.0.0/24' }, { AvailabilityZone: 'us-east-1a' }, 'update'],
    ['SQS::Queue', {}, { MessageRetentionPeriod: 60 }, 'update MessageRetentionPeriod'],
    ['SQS::Queue', {}, { MessageRetentionPeriod: 400_000 }, 'update'],
    [
      'SQS::Queue',
      { MessageRetentionPeriod: 400_000 },
      { MessageRetentionPeriod: undefined },
      'update MessageRetentionPeriod',
    ],
    ['Logs::LogGroup', {}, { RetentionInDays: 7 }, 'update RetentionInDays'],
    ['RDS::DBInstance', { BackupRetentionPeriod: 7 }, { BackupRetentionPeriod: 0 }, 'update BackupRetentionPeriod'],
    ['S3::Bucket', rule(30), rule(7), 'update LifecycleConfiguration.Rules.0'],
    ['S3::Bucket', rule(30), rule(60), 'update'],
    [
      'DynamoDB::Table',
      { ...keys('a'), ...recovery },
      { PointInTimeRecoverySpecification: undefined },
      'update PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled',
    ],
  ];
  for (const [type, before, change, expected] of cases)
    expect(await plan(`AWS::${type}`, before, change), type).toBe(expected);

  // The write-only block goes out again, but without its create-only part.
  await harness.update(await harness.create('AWS::Pipes::Pipe', pipe('LATEST', 1)), pipe('LATEST', 2));
  const database = await harness.plan('AWS::RDS::DBInstance', { MasterUserPassword: 'hunter2hunter2' });
  expect([JSON.stringify(database).includes('hunter2'), database.holdsData]).toEqual([false, true]);
  const streamKey = await harness.create('AWS::IVS::StreamKey', { ChannelArn: 'arn:channel' });
  expect(streamKey.marked.outputs.Value).toBeInstanceOf(Secret);
  const role = (...ManagedPolicyArns: string[]) => ({ AssumeRolePolicyDocument: {}, ManagedPolicyArns });
  const fewer = await harness.plan('AWS::IAM::Role', role('a'), await harness.create('AWS::IAM::Role', role('a', 'b')));
  expect(fewer.notes).toEqual([expect.stringContaining('undo each other')]);
  expect((await harness.create('AWS::SQS::Queue', { FifoQueue: true })).inputs.QueueName).toMatch(/^[\w-]+\.fifo$/);
});

test('in the sandbox, twins share their objects and their claims', async () => {
  const parents = `resources:
  files: { type: AWS::S3::Bucket, properties: { BucketName: shop-files } }
  note: { type: aws:s3:Object, properties: { bucket: "\${files.BucketName}", key: a.txt, content: hi } }
  carts:
    type: AWS::DynamoDB::Table
    properties:
      KeySchema: [{ AttributeName: id, KeyType: HASH }]
      AttributeDefinitions: [{ AttributeName: id, AttributeType: S }]
      BillingMode: PAY_PER_REQUEST
  cart: { type: aws:dynamodb:Item, properties: { table: "\${carts.TableName}", key: { id: a } } }
  key: { type: AWS::SecretsManager::Secret, properties: { SecretString: open-sesame } }
  logs: { type: aws:s3:Bucket }
lookups:
  value: { type: aws:secretsmanager:SecretValue, properties: { name: "\${key.Name}" } }
  seen: { type: AWS::S3::Bucket, properties: { id: "\${logs.name}" } }
outputs: { arn: "\${seen.Arn}", value: "\${value.value}" }
`;
  const { stack, write } = await sandboxProject(parents);
  await stack.up();
  expect(await stack.outputs({ showSecrets: true })).toEqual({
    arn: expect.stringMatching(/^arn:aws:s3:::shop/),
    value: 'open-sesame',
  });
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  write(parents.replace('{ type: aws:s3:Bucket }', '{ type: aws:s3:Bucket, properties: { name: shop-files } }'));
  await expect(stack.preview()).rejects.toThrow(/files/);
  write(parents);
  expect((await stack.destroy()).summary.delete).toBe(6);
});
