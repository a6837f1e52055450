import { expect, test } from 'vitest';
import { failureOf, intercepting, jsonError, openAws, operationOf } from './open-aws.js';

const TYPE = 'dynamodb:Table';
const orders = { name: 'orders', partitionKey: { name: 'id' } };
const index = (name: string) => ({ name: `by-${name}`, partitionKey: { name } });

test('derives attribute definitions, and gives indexes the capacity of their table', async () => {
  const { harness, dynamo } = await openAws();
  await harness.create(TYPE, {
    ...orders,
    sortKey: { name: 'at', type: 'number' },
    billingMode: 'provisioned',
    readCapacity: 3,
    writeCapacity: 4,
    globalIndexes: [{ name: 'by-at', partitionKey: { name: 'at', type: 'number' }, writeCapacity: 9 }],
    localIndexes: [{ name: 'by-hash', sortKey: { name: 'hash', type: 'binary' } }],
  });
  const { Table } = await dynamo.describeTable({ TableName: 'orders' });
  const attributes = Table?.AttributeDefinitions?.map((each) => `${each.AttributeName} ${each.AttributeType}`);
  expect(attributes?.sort()).toEqual(['at N', 'hash B', 'id S']);
  expect(Table?.GlobalSecondaryIndexes).toMatchObject([
    { IndexStatus: 'ACTIVE', ProvisionedThroughput: { ReadCapacityUnits: 3, WriteCapacityUnits: 9 } },
  ]);
});

test('changes indexes one at a time, with no refused call, and keeps the items', async () => {
  const { harness, dynamo } = await openAws();
  const table = await harness.create(TYPE, { ...orders, globalIndexes: [index('a'), index('b')] });
  await dynamo.putItem({ TableName: 'orders', Item: { id: { S: '1' } } });
  harness.requests.length = 0;
  await harness.update(table, { ...orders, globalIndexes: [{ ...index('b'), projection: 'keysOnly' }, index('c')] });

  const updates = harness.requests.filter((request) => operationOf(request) === 'UpdateTable');
  const steps = updates.map(({ body }) => /"(Create|Delete)":\{"IndexName":"(.+?)"/.exec(body)?.slice(1).join(' '));
  expect(steps).toEqual(['Delete by-b', 'Delete by-a', 'Create by-b', 'Create by-c']);
  expect(harness.requests.filter(({ status }) => status !== 200)).toEqual([]);
  expect(harness.progress).toContain('waiting for the table orders and its indexes to be ready');
  expect((await dynamo.getItem({ TableName: 'orders', Key: { id: { S: '1' } } })).Item).toBeDefined();
});

test('merges default tags, reads every page of tags, and keeps the mark out of sight', async () => {
  const { harness, dynamo } = await openAws({ config: { defaultTags: { team: 'all', project: 'shop' } } });
  const many = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`tag${n}`, 'x']));
  const table = await harness.create(TYPE, { ...orders, tags: { ...many, team: 'sales' } });
  expect((await harness.read(table))?.inputs.tags).toEqual({ ...many, team: 'sales', project: 'shop' });
  await harness.update(table, orders);
  const { Tags = [] } = await dynamo.listTagsOfResource({ ResourceArn: table.outputs.arn });
  const real = Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));
  expect(real).toEqual({ team: 'all', project: 'shop', 'drystone:mark': table.mark });
});

test('moving the time to live stops as it would in AWS, and the next run finishes it', async () => {
  const { harness } = await openAws();
  const table = await harness.create(TYPE, { ...orders, timeToLiveAttribute: 'old' });
  const wanted = { ...orders, timeToLiveAttribute: 'new', pointInTimeRecovery: true };
  expect(await failureOf(harness.update(table, wanted))).toMatchObject({
    message: expect.stringContaining('one change an hour'),
    hint: expect.stringContaining('The sandbox lets that hour pass at once'),
    path: ['timeToLiveAttribute'],
  });
  const halfway = (await harness.read(table))!;
  expect([halfway.inputs.timeToLiveAttribute, halfway.inputs.pointInTimeRecovery]).toEqual([undefined, true]);
  expect((await harness.read(await harness.update(halfway, wanted)))?.inputs.timeToLiveAttribute).toBe('new');
});

test('never lifts deletion protection to delete', async () => {
  const { harness } = await openAws();
  const table = await harness.create(TYPE, { ...orders, deletionProtection: true });
  expect(await failureOf(harness.delete(table))).toMatchObject({ path: ['deletionProtection'], outcome: 'failed' });
  expect(await harness.read(table)).toBeDefined();
});

type Harness = Awaited<ReturnType<typeof openAws>>['harness'];

/** Deletes our table, and makes another of the same name. */
async function expectNamesakeLeftAlone(harness: Harness, ours: Parameters<Harness['read']>[0]) {
  await harness.delete(ours);
  const theirs = await harness.create(TYPE, orders);
  expect(await harness.read(ours)).toBeUndefined();
  expect(await failureOf(harness.update(ours, { ...orders, stream: 'keysOnly' }))).toMatchObject({
    code: 'already-exists',
  });
  await harness.delete(ours);
  expect((await harness.read(theirs))?.inputs).toEqual(theirs.inputs);
}

test('leaves alone a table that someone made under the name of a deleted one', async () => {
  const { harness } = await openAws();
  const ours = await harness.create(TYPE, orders);
  await expectNamesakeLeftAlone(harness, ours);
});

test('knows a table whose create was cut short by its mark', async () => {
  const { harness } = await openAws();
  const made = await harness.create(TYPE, orders);
  const ours = { ...made, marked: { ...made.marked, outputs: {} } };
  expect((await harness.read(ours))?.outputs).toEqual(made.outputs);
  await expectNamesakeLeftAlone(harness, ours);
});

test('waits for a table of the same name to finish being deleted', async () => {
  const { harness, dynamo } = await openAws();
  const first = await harness.create(TYPE, orders);
  await dynamo.deleteTable({ TableName: 'orders' });
  const second = await harness.create(TYPE, orders, { mark: first.mark });
  expect(second.outputs.uniqueId).not.toBe(first.outputs.uniqueId);
});

test('sits out what AWS says just after a create', async () => {
  const once = new Map([
    ['CreateTable', jsonError('LimitExceededException', 'Too many operations for a given subscriber.')],
    ['DescribeTable', jsonError('ResourceNotFoundException', 'Not found')],
    ['UpdateContinuousBackups', jsonError('ContinuousBackupsUnavailableException', 'Backups are being enabled')],
  ]);
  const sandbox = intercepting((name) => {
    const reply = once.get(name);
    once.delete(name);
    return reply;
  });
  const { harness } = await openAws({ sandbox });
  const table = await harness.create(TYPE, { ...orders, pointInTimeRecovery: true });
  expect([once.size, (await harness.read(table))?.inputs.pointInTimeRecovery]).toEqual([0, true]);
});

test.each([
  ['ignores', { status: 200, body: '{}' }, 'does not show it'],
  ['always calls premature', jsonError('ResourceInUseException', 'Already enabled'), 'Already enabled'],
])('gives up on a change that the service %s', async (_title, reply, said) => {
  const { harness } = await openAws({ sandbox: intercepting((name) => (name === 'UpdateTable' ? reply : undefined)) });
  const table = await harness.create(TYPE, orders);
  expect((await failureOf(harness.update(table, { ...orders, stream: 'keysOnly' }))).message).toContain(said);
});

test('a create that fails after the table exists leaves it tracked', async () => {
  const denied = jsonError('AccessDeniedException', 'No');
  const sandbox = intercepting((name) => (name === 'UpdateContinuousBackups' ? denied : undefined));
  const { harness } = await openAws({ sandbox });
  const failure = await failureOf(harness.create(TYPE, { ...orders, pointInTimeRecovery: true }));
  expect(failure).toMatchObject({ code: 'permission-denied', outcome: 'partial' });
});

test('an update that leaves the stream alone keeps every output known', async () => {
  const { harness } = await openAws();
  const inputs = { ...orders, stream: 'newImage' };
  const table = await harness.create(TYPE, inputs);
  expect(table.outputs.streamArn).toContain(`${table.outputs.arn}/stream/`);
  expect((await harness.plan(TYPE, { ...inputs, tags: { a: 'b' } }, table)).outputs).toEqual(table.outputs);
  expect((await harness.update(table, orders)).outputs.streamArn).toBeUndefined();
});

test('an index that is rebuilt keeps its limit on requests', async () => {
  const { harness, dynamo } = await openAws();
  const table = await harness.create(TYPE, orders);
  const OnDemandThroughput = { MaxReadRequestUnits: 100 };
  const KeySchema = [{ AttributeName: 'status', KeyType: 'HASH' } as const];
  const Create = {
    IndexName: 'by-status',
    KeySchema,
    Projection: { ProjectionType: 'ALL' },
    OnDemandThroughput,
  } as const;
  await dynamo.updateTable({
    TableName: 'orders',
    AttributeDefinitions: [{ AttributeName: 'status', AttributeType: 'S' }],
    GlobalSecondaryIndexUpdates: [{ Create }],
  });
  const globalIndexes = [{ name: 'by-status', partitionKey: { name: 'status' }, projection: 'keysOnly' }];
  await harness.update(table, { ...orders, globalIndexes });
  expect((await dynamo.describeTable({ TableName: 'orders' })).Table?.GlobalSecondaryIndexes).toMatchObject([
    { Projection: { ProjectionType: 'KEYS_ONLY' }, OnDemandThroughput },
  ]);
});
