import { expect, test } from 'vitest';
import { secret } from '../../../src/plugin/index.js';
import { failureOf, intercepting, openAws } from './open-aws.js';

const TYPE = 'dynamodb:Item';
const prices = { name: 'prices', partitionKey: { name: 'sku' }, sortKey: { name: 'year', type: 'number' } };
const item = { table: 'prices', key: { sku: 'a/1', year: 2026 }, attributes: { euros: 5 } };
const Key = { sku: { S: 'a/1' }, year: { N: '2026' } };

async function openTable(options = {}) {
  const opened = await openAws(options);
  return { ...opened, table: await opened.harness.create('dynamodb:Table', prices) };
}

test("types the key as its table does, adds nothing of its own, and lives in the table's claim", async () => {
  const { harness, dynamo, table } = await openTable();
  const given = { ...item, table: { id: table.id, ...table.inputs, ...table.outputs } };
  expect((await harness.create(TYPE, given)).id).toBe('prices/a%2F1/2026');
  expect((await dynamo.getItem({ TableName: 'prices', Key })).Item).toEqual({ ...Key, euros: { N: '5' } });
  expect((await harness.plan(TYPE, item)).parent).toBe((await harness.plan(table.type, prices)).claim);
});

test('refuses a secret key, which its id would give away, but takes a secret attribute', async () => {
  const { harness } = await openTable();
  const refusal = await failureOf(harness.create(TYPE, { ...item, key: { sku: secret('open/sesame'), year: 2026 } }));
  expect(refusal).toMatchObject({ path: ['key'], message: expect.stringContaining('cannot be secret') });
  expect((await harness.create(TYPE, { ...item, attributes: { pin: secret('sesame') } })).id).toBe('prices/a%2F1/2026');
});

test.each([5, 6])('never takes over an item, even one that costs %d euros', async (euros) => {
  const { harness, dynamo } = await openTable();
  const Item = { ...Key, euros: { N: String(euros) } };
  await dynamo.putItem({ TableName: 'prices', Item });
  expect(await failureOf(harness.create(TYPE, item))).toMatchObject({
    code: 'already-exists',
    outcome: 'failed',
    hint: expect.stringContaining('import: prices/a%2F1/2026'),
  });
  expect((await dynamo.getItem({ TableName: 'prices', Key })).Item).toEqual(Item);
});

test('does not overwrite an item that appears between its look and its write', async () => {
  const sandbox = intercepting((name) => (name === 'GetItem' ? { status: 200, body: '{}' } : undefined));
  const { harness, dynamo } = await openTable({ sandbox });
  await dynamo.putItem({ TableName: 'prices', Item: Key });
  expect(await failureOf(harness.create(TYPE, item))).toMatchObject({ code: 'already-exists' });
});

test('after a crash, does not take an item with other content for its own', async () => {
  const { harness, dynamo } = await openTable();
  await dynamo.putItem({ TableName: 'prices', Item: { ...Key, euros: { N: '6' } } });
  expect(await harness.find(TYPE, item, 'abc123')).toBeUndefined();
});

test('shows what YAML cannot write without losing digits', async () => {
  const { harness, dynamo } = await openTable();
  const others = { big: { N: '12345678901234567891' }, set: { SS: ['b', 'a'] }, bytes: { B: Buffer.from('hi') } };
  await dynamo.putItem({ TableName: 'prices', Item: { ...Key, ...others, plain: { N: '1.50' } } });
  const { attributes } = await harness.lookup(TYPE, { table: 'prices', key: item.key });
  expect(attributes).toEqual({ big: '12345678901234567891', set: ['a', 'b'], bytes: 'aGk=', plain: 1.5 });
});

test('explains a key, a table or an id that does not fit', async () => {
  const { harness } = await openTable();
  for (const key of [{ sku: 'a' }, { sku: 'a', year: 'soon' }, { sku: 'a', yaer: 1 }]) {
    const hint = expect.stringContaining('"sku" (text) and "year" (a number)');
    expect(await failureOf(harness.create(TYPE, { ...item, key }))).toMatchObject({ path: ['key'], hint });
  }
  expect(await failureOf(harness.create(TYPE, { ...item, table: 'absent' }))).toMatchObject({ path: ['table'] });
  expect((await failureOf(harness.import(TYPE, 'prices/a'))).hint).toContain('prices/<sku>/<year>');
});

test('is gone with its table', async () => {
  const { harness, table } = await openTable();
  const created = await harness.create(TYPE, item);
  await harness.delete(table);
  expect(await harness.read(created)).toBeUndefined();
  await harness.delete(created);
});
