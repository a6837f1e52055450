import type { CreateTableInput, UpdateTableInput } from '@aws-sdk/client-dynamodb';
import type { LifecycleRule } from '@aws-sdk/client-s3';
import { describe, expect, test } from 'vitest';
import { openAws } from './open-aws.js';

const refusalOf = (call: Promise<unknown>) =>
  call.then(
    () => 'accepted',
    ({ name, message }: Error) => `${name}: ${message}`,
  );

describe('DynamoDB', () => {
  const TableName = 'orders';
  const attribute = (AttributeName: string) => ({ AttributeName, AttributeType: 'S' as const });
  const hash = (AttributeName: string) => [{ AttributeName, KeyType: 'HASH' as const }];
  const index = (IndexName: string) => ({
    IndexName,
    KeySchema: hash('id'),
    Projection: { ProjectionType: 'ALL' as const },
  });
  const units = { ReadCapacityUnits: 1, WriteCapacityUnits: 1 };
  const orders: CreateTableInput = {
    TableName,
    AttributeDefinitions: [attribute('id')],
    KeySchema: hash('id'),
    BillingMode: 'PAY_PER_REQUEST',
  };

  async function openTable(changes: Partial<CreateTableInput> = {}) {
    const { dynamo } = await openAws();
    const poll = async () => {
      const { Table } = await dynamo.describeTable({ TableName });
      return [Table?.TableStatus, ...(Table?.GlobalSecondaryIndexes ?? []).map((each) => each.IndexStatus)].join(' ');
    };
    await dynamo.createTable({ ...orders, ...changes });
    return { dynamo, poll, created: [await poll(), await poll()] };
  }

  test('refuses tables that AWS refuses', async () => {
    const { dynamo } = await openAws();
    const wrong: [Partial<CreateTableInput>, RegExp][] = [
      [{ TableName: 'a!' }, /tableName/],
      [{ AttributeDefinitions: [attribute('id'), attribute('spare')] }, /not used/],
      [{ KeySchema: hash('other') }, /not defined/],
      [{ BillingMode: undefined }, /must be specified/],
      [{ ProvisionedThroughput: units }, /cannot be specified/],
      [{ GlobalSecondaryIndexes: [] }, /empty/],
      [{ GlobalSecondaryIndexes: [index('one'), index('one')] }, /Duplicate index/],
      [
        { GlobalSecondaryIndexes: [{ ...index('one'), Projection: { ProjectionType: 'INCLUDE' } }] },
        /NonKeyAttributes/,
      ],
      [{ LocalSecondaryIndexes: [index('one')] }, /range key/],
      [{ Tags: [{ Key: 'aws:a', Value: '' }] }, /reserved/],
      [{ TableClass: 'STANDARD' }, /does not emulate TableClass/],
    ];
    for (const [changes, said] of wrong) {
      const refusal = await refusalOf(dynamo.createTable({ ...orders, ...changes }));
      expect(refusal).toMatch(new RegExp(`^ValidationException: .*${said.source}`));
    }
    expect((await dynamo.listTables({})).TableNames).toEqual([]);
  });

  test('goes through its states by polls, and refuses changes meanwhile', async () => {
    const { dynamo, poll, created } = await openTable();
    const addIndex = (name: string) =>
      dynamo.updateTable({
        TableName,
        AttributeDefinitions: [attribute('id')],
        GlobalSecondaryIndexUpdates: [{ Create: index(name) }],
      });
    expect(created).toEqual(['CREATING', 'ACTIVE']);
    expect(await refusalOf(dynamo.createTable(orders))).toMatch(/^ResourceInUse/);

    await addIndex('one');
    expect(await refusalOf(dynamo.deleteTable({ TableName }))).toMatch(/^ResourceInUse/);
    expect(await refusalOf(dynamo.updateTable({ TableName, DeletionProtectionEnabled: true }))).toMatch(
      /^ResourceInUse/,
    );
    expect([await poll(), await poll()]).toEqual(['UPDATING CREATING', 'ACTIVE CREATING']);
    expect(await refusalOf(addIndex('two'))).toMatch(/^LimitExceeded/);
    expect(await poll()).toBe('ACTIVE ACTIVE');

    await dynamo.deleteTable({ TableName });
    expect(await poll()).toBe('DELETING ACTIVE');
    expect(await refusalOf(poll())).toMatch(/^ResourceNotFound/);
  });

  test('refuses updates that AWS refuses', async () => {
    const { dynamo } = await openTable({
      BillingMode: 'PROVISIONED',
      ProvisionedThroughput: units,
      StreamSpecification: { StreamEnabled: true, StreamViewType: 'KEYS_ONLY' },
      DeletionProtectionEnabled: true,
    });
    const Create = { ...index('one'), ProvisionedThroughput: units };
    const wrong: [Partial<UpdateTableInput>, RegExp][] = [
      [{}, /At least one/],
      [{ ProvisionedThroughput: units }, /will not change/],
      [{ GlobalSecondaryIndexUpdates: [{ Create }, { Create }] }, /Only 1 online index/],
      [{ GlobalSecondaryIndexUpdates: [{ Create }], ProvisionedThroughput: units }, /together/],
      [{ GlobalSecondaryIndexUpdates: [{ Create }] }, /not defined/],
      [{ GlobalSecondaryIndexUpdates: [{ Delete: { IndexName: 'absent' } }] }, /^ResourceNotFound/],
      [{ StreamSpecification: { StreamEnabled: true, StreamViewType: 'NEW_IMAGE' } }, /already has an enabled stream/],
    ];
    for (const [change, said] of wrong)
      expect(await refusalOf(dynamo.updateTable({ TableName, ...change }))).toMatch(said);
    expect(await refusalOf(dynamo.deleteTable({ TableName }))).toMatch(/protected against deletion/);
  });

  test("wants every index's capacity when billing becomes provisioned", async () => {
    const { dynamo } = await openTable({ GlobalSecondaryIndexes: [index('one')] });
    const change = dynamo.updateTable({ TableName, BillingMode: 'PROVISIONED', ProvisionedThroughput: units });
    expect(await refusalOf(change)).toMatch(/must be specified for index: one/);
  });

  test('refuses a second change of the time to live until the first has been seen', async () => {
    const { dynamo } = await openTable();
    const set = (AttributeName: string, Enabled: boolean) =>
      refusalOf(dynamo.updateTimeToLive({ TableName, TimeToLiveSpecification: { AttributeName, Enabled } }));
    expect(await set('a', false)).toMatch(/already disabled/);
    expect(await set('a', true)).toBe('accepted');
    expect(await set('a', false)).toMatch(/multiple times/);
    expect((await dynamo.describeTimeToLive({ TableName })).TimeToLiveDescription?.TimeToLiveStatus).toBe('ENABLING');
    expect(await set('b', true)).toMatch(/different AttributeName/);
    expect(await set('a', false)).toBe('accepted');
  });

  test('checks items against the keys', async () => {
    const { dynamo } = await openTable();
    const id = { S: 'a' };
    expect(await refusalOf(dynamo.putItem({ TableName, Item: {} }))).toMatch(/Missing the key/);
    expect(await refusalOf(dynamo.putItem({ TableName, Item: { id: { N: '1' } } }))).toMatch(/Type mismatch/);
    expect(await refusalOf(dynamo.putItem({ TableName, Item: { id: { S: '' } } }))).toMatch(/empty/);
    expect(await refusalOf(dynamo.putItem({ TableName, Item: { id, n: { N: 'one' } } }))).toMatch(/into a number/);
    expect(await refusalOf(dynamo.getItem({ TableName, Key: { id, more: id } }))).toMatch(/does not match/);
    expect(await refusalOf(dynamo.scan({ TableName }))).toMatch(/does not emulate the operation "Scan"/);
  });

  test('keeps regions apart', async () => {
    const here = await openAws();
    const there = await openAws({ storage: here.harness.storage, config: { region: 'eu-west-1' } });
    await here.dynamo.createTable(orders);
    expect([(await here.dynamo.listTables({})).TableNames, (await there.dynamo.listTables({})).TableNames]).toEqual([
      [TableName],
      [],
    ]);
  });
});

describe('S3', () => {
  const Bucket = 'reports';

  test('creates buckets as each region does', async () => {
    const [virginia, ireland] = [await openAws(), await openAws({ config: { region: 'eu-west-1' } })];
    const twice = async ({ s3 }: typeof virginia) => [
      await refusalOf(s3.createBucket({ Bucket })),
      await refusalOf(s3.createBucket({ Bucket })),
    ];
    expect(await twice(virginia)).toEqual(['accepted', 'accepted']);
    expect(await twice(ireland)).toEqual(['accepted', expect.stringMatching(/^BucketAlreadyOwnedByYou/)]);
    expect(await refusalOf(virginia.s3.createBucket({ Bucket: 'No_Good' }))).toMatch(/^InvalidBucketName/);
    const elsewhere = virginia.s3.createBucket({
      Bucket: 'other',
      CreateBucketConfiguration: { LocationConstraint: 'eu-west-2' },
    });
    expect(await refusalOf(elsewhere)).toMatch(/^IllegalLocationConstraint/);
  });

  test('refuses settings that S3 refuses', async () => {
    const { s3 } = await openAws();
    await s3.createBucket({ Bucket });
    const rule = (fields: Partial<LifecycleRule>) =>
      s3.putBucketLifecycleConfiguration({
        Bucket,
        LifecycleConfiguration: { Rules: [{ Status: 'Enabled', Filter: {}, ...fields }] },
      });
    const policy = (fields: object) => {
      const Statement = {
        Effect: 'Allow',
        Principal: '*',
        Action: 's3:GetObject',
        Resource: 'arn:aws:s3:::reports/*',
        ...fields,
      };
      return s3.putBucketPolicy({ Bucket, Policy: JSON.stringify({ Statement }) });
    };
    const keyed = { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' as const, KMSMasterKeyID: 'a' } };
    const wrong: [() => Promise<unknown>, RegExp][] = [
      [() => rule({}), /At least one action/],
      [() => rule({ Expiration: { Days: 0 } }), /positive integer/],
      [
        () => rule({ Expiration: { Days: 1 }, Filter: { Prefix: 'a', Tag: { Key: 'a', Value: 'b' } } }),
        /^MalformedXML/,
      ],
      [() => rule({ Transitions: [{ Days: 5, StorageClass: 'STANDARD_IA' }] }), /equal to 30/],
      [() => s3.putBucketCors({ Bucket, CORSConfiguration: { CORSRules: [] } }), /^MalformedXML/],
      [
        () =>
          s3.putBucketCors({
            Bucket,
            CORSConfiguration: { CORSRules: [{ AllowedOrigins: ['*'], AllowedMethods: ['PATCH'] }] },
          }),
        /unsupported HTTP method/,
      ],
      [() => s3.putBucketWebsite({ Bucket, WebsiteConfiguration: {} }), /IndexDocument/],
      [
        () => s3.putBucketEncryption({ Bucket, ServerSideEncryptionConfiguration: { Rules: [keyed] } }),
        /KMSMasterKeyID/,
      ],
      [() => s3.putBucketTagging({ Bucket, Tagging: { TagSet: [{ Key: 'a', Value: '&' }] } }), /^InvalidTag/],
      [() => policy({}), /^AccessDenied.*BlockPublicPolicy/],
      [() => policy({ Resource: 'arn:aws:s3:::others' }), /invalid resource/],
      [() => policy({ Action: 'sqs:*' }), /invalid action/],
      [() => s3.getBucketCors({ Bucket }), /^NoSuchCORSConfiguration/],
      [() => s3.getBucketVersioning({ Bucket, ExpectedBucketOwner: '210987654321' }), /^AccessDenied/],
      [() => s3.getBucketAcl({ Bucket }), /^NotImplemented/],
    ];
    for (const [call, said] of wrong) expect(await refusalOf(call())).toMatch(said);
  });

  test('guards objects, and lists their versions in pages', async () => {
    const { s3 } = await openAws();
    await s3.createBucket({ Bucket });
    await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
    for (const Key of ['a', 'a', 'b']) await s3.putObject({ Bucket, Key, Body: 'x' });
    expect(await refusalOf(s3.putObject({ Bucket, Key: 'a', Body: 'x', IfNoneMatch: '*' }))).toMatch(
      /^PreconditionFailed/,
    );
    expect(await refusalOf(s3.putObject({ Bucket, Key: 'c', Body: 'x', ChecksumSHA256: 'AAAA' }))).toMatch(
      /^BadDigest/,
    );
    expect(await refusalOf(s3.deleteBucket({ Bucket }))).toMatch(/^BucketNotEmpty/);

    const first = await s3.listObjectVersions({ Bucket, MaxKeys: 1 });
    const rest = await s3.listObjectVersions({
      Bucket,
      KeyMarker: first.NextKeyMarker,
      VersionIdMarker: first.NextVersionIdMarker,
    });
    const listed = [first, rest].map(({ Versions }) => Versions?.map(({ Key, IsLatest }) => `${Key} ${IsLatest}`));
    expect(listed).toEqual([['a true'], ['a false', 'b true']]);
  });
});

test('Secrets Manager refuses what AWS refuses', async () => {
  const { secrets } = await openAws();
  const SecretId = 'key';
  expect(await refusalOf(secrets.createSecret({ Name: 'no good' }))).toMatch(/Invalid name/);
  await secrets.createSecret({ Name: SecretId });
  expect(await refusalOf(secrets.createSecret({ Name: SecretId }))).toMatch(/^ResourceExists/);
  expect(await refusalOf(secrets.getSecretValue({ SecretId }))).toMatch(/^ResourceNotFound/);
  expect(await refusalOf(secrets.putSecretValue({ SecretId, SecretString: '' }))).toMatch(/^InvalidParameter/);
  expect(await refusalOf(secrets.deleteSecret({ SecretId, RecoveryWindowInDays: 3 }))).toMatch(/^InvalidParameter/);
  await secrets.deleteSecret({ SecretId });
  expect(await refusalOf(secrets.putSecretValue({ SecretId, SecretString: 'a' }))).toMatch(/marked for deletion/);
  expect(await refusalOf(secrets.createSecret({ Name: SecretId }))).toMatch(/scheduled for deletion/);
});
