// Namesakes, lost marks and imports by two stacks, against moto.
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { awsProject, resource } from '../stdlib/aws/aws-project.js';
import { startMoto } from '../support/moto.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

let moto: Awaited<ReturnType<typeof startMoto>>;
let [s3, dynamo, secrets] = [] as unknown as [S3, DynamoDB, SecretsManager];
beforeAll(async () => {
  moto = await startMoto();
  const settings = { endpoint: moto.url, region: 'us-east-1', forcePathStyle: true };
  [s3, dynamo, secrets] = [new S3(settings), new DynamoDB(settings), new SecretsManager(settings)];
});
beforeEach(async () => {
  await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
  await s3.createBucket({ Bucket });
});
afterAll(() => moto?.stop());

const [Bucket, Key, TableName] = ['shared', 'page.txt', 'orders'];
const Statement = [{ Effect: 'Deny', Principal: '*', Action: 's3:PutObjectAcl', Resource: 'arn:aws:s3:::shared/*' }];
const Policy = JSON.stringify({ Version: '2012-10-17', Statement });
const orders = { name: TableName, partitionKey: { name: 'id' } };
const createTable = () =>
  dynamo.createTable({
    TableName,
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    BillingMode: 'PAY_PER_REQUEST',
  });

/** `make`, `remove` and `look` act as someone else would. With `hasOrigin`, AWS tells a namesake without any mark. */
const KINDS = [
  {
    type: 's3:Bucket',
    id: 'files',
    properties: { name: 'files', blockPublicAccess: false, forceDestroy: true },
    make: () => s3.createBucket({ Bucket: 'files' }),
    // Unlike S3, moto would hand a deleted bucket's tags to the next one of its name.
    remove: () => s3.deleteBucketTagging({ Bucket: 'files' }).then(() => s3.deleteBucket({ Bucket: 'files' })),
    look: () => s3.headBucket({ Bucket: 'files' }),
  },
  {
    type: 's3:Object',
    id: `${Bucket}/${Key}`,
    properties: { bucket: Bucket, key: Key, content: 'text' },
    make: () => s3.putObject({ Bucket, Key, Body: 'text', ContentType: 'text/plain' }),
    remove: () => s3.deleteObject({ Bucket, Key }),
    look: () => s3.headObject({ Bucket, Key }),
  },
  {
    type: 's3:BucketPolicy',
    id: Bucket,
    properties: { bucket: Bucket, policy: Policy },
    make: () => s3.putBucketPolicy({ Bucket, Policy }),
    remove: () => s3.deleteBucketPolicy({ Bucket }),
    look: () => s3.getBucketPolicy({ Bucket }),
  },
  {
    type: 'dynamodb:Table',
    id: TableName,
    hasOrigin: true,
    properties: orders,
    make: createTable,
    remove: () => dynamo.deleteTable({ TableName }),
    look: () => dynamo.describeTable({ TableName }),
  },
  {
    type: 'secretsmanager:Secret',
    id: 'token',
    hasOrigin: true,
    properties: { name: 'token', value: 'planted-value', recoveryDays: 0 },
    make: () => secrets.createSecret({ Name: 'token', SecretString: 'planted-value' }),
    remove: () => secrets.deleteSecret({ SecretId: 'token', ForceDeleteWithoutRecovery: true }),
    look: () => secrets.getSecretValue({ SecretId: 'token' }),
  },
];

describe.each(KINDS)('$type', ({ type, id, properties, hasOrigin, make, remove, look }) => {
  const program = (options = {}) => ({ it: resource(type, properties, options) });
  const exists = () => look().then(Boolean, () => false);

  test.each([
    ['created', false],
    ['imported', true],
  ])('that was %s leaves an unmarked namesake alone', async (_how, imported) => {
    const { up, prod } = await awsProject(moto.url);
    if (imported) await make();
    await up(program(imported ? { import: id } : {}));
    await remove();
    await make();
    if (hasOrigin) expect(actionsOf(await prod.destroy())).toEqual([]);
    else expect(codesOf(await failure(prod.destroy()))).toEqual(['not-ours']);
    expect(await exists()).toBe(true);
  });

  test("leaves another stack's namesake alone", async () => {
    const { up, prod, dev } = await awsProject(moto.url);
    await up(program());
    await remove();
    await dev.up();
    expect(actionsOf(await prod.destroy())).toEqual([]);
    expect(await exists()).toBe(true);
  });

  test('that one stack has imported is imported by another only with takeOver', async () => {
    const { up, prod, dev, write } = await awsProject(moto.url);
    await make();
    await up(program({ import: id }));
    // The secret's value is written out in this program.
    const warnings = type === 'secretsmanager:Secret' ? [{ code: 'plain-secret' }] : [];
    expect(await prod.preview()).toMatchObject({ changes: [], drift: [], diagnostics: warnings });
    const { diagnostics } = await failure(dev.up());
    expect(diagnostics).toMatchObject([{ code: 'import-refused' }]);

    write(program({ import: id, takeOver: /takeOver: "(\w+)"/.exec(diagnostics[0]!.hint!)![1] }));
    await dev.up();
    if (hasOrigin) expect(codesOf(await failure(prod.destroy()))).toEqual(['not-ours']);
    else expect(actionsOf(await prod.destroy())).toEqual([]);
    expect(await exists()).toBe(true);
    await dev.destroy();
    expect(await exists()).toBe(false);
  });

  test('that one stack has created is not imported by another', async () => {
    const { up, dev, write } = await awsProject(moto.url);
    await up(program());
    write(program({ import: id }));
    expect(codesOf(await failure(dev.up()))).toEqual(['import-refused']);
  });
});

test('a retagged bucket is changed only once it is adopted, which brings the mark back', async () => {
  const { up, prod } = await awsProject(moto.url);
  const program = (team: string) => ({ files: resource('s3:Bucket', { name: 'files', tags: { team } }) });
  const tags = async () => (await s3.getBucketTagging({ Bucket: 'files' })).TagSet!.map((tag) => tag.Key!).sort();
  await up(program('sales'));
  await up(program('support'));
  expect(await tags()).toEqual(['drystone:mark', 'team']);
  await s3.putBucketTagging({ Bucket: 'files', Tagging: { TagSet: [{ Key: 'cost', Value: '7' }] } });
  expect(codesOf(await failure(prod.up()))).toEqual(['not-ours']);
  await prod.state.adopt('files', 'files');
  await prod.up();
  expect(await tags()).toEqual(['drystone:mark', 'team']);
});

test.each([true, false])('an item in a namesake table is left alone (table in the program: %s)', async (managed) => {
  const { up, prod } = await awsProject(moto.url);
  const item = resource('dynamodb:Item', { table: managed ? '${orders}' : TableName, key: { id: 'a' } });
  if (!managed) await createTable();
  await up({ item, ...(managed && { orders: resource('dynamodb:Table', orders) }) });
  await dynamo.deleteTable({ TableName });
  await createTable();
  const Item = { id: { S: 'a' } };
  await dynamo.putItem({ TableName, Item });
  await prod.destroy();
  expect((await dynamo.getItem({ TableName, Key: Item })).Item).toEqual(Item);
});

test('an object with ten tags has no room for the mark, and is managed all the same', async () => {
  const { up, prod } = await awsProject(moto.url);
  const tags = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`tag${n}`, 'x']));
  await s3.putObject({
    Bucket,
    Key,
    Body: 'text',
    ContentType: 'text/plain',
    Tagging: new URLSearchParams(tags).toString(),
  });
  const properties = { bucket: Bucket, key: Key, content: 'text', tags };
  await up({ page: resource('s3:Object', properties, { import: `${Bucket}/${Key}` }) });
  expect((await s3.getObjectTagging({ Bucket, Key })).TagSet).toHaveLength(10);
  expect(actionsOf(await prod.destroy())).toEqual(['delete page']);
});
