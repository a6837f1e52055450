import type { Json, JsonObject } from '../../../../../src/plugin/index.js';
import { load, Refusal, save, type Call } from '../call.js';
import { operation, type Operations } from '../json-protocol.js';
import { itemsPrefix, keysOf, usableTable, type StoredTable } from './stored-table.js';
import { invalid, invalidValue } from './table-rules.js';

/** The wire format: each value maps its type, such as `S`, to its content. */
type Item = Readonly<Record<string, JsonObject>>;

interface ItemRequest {
  readonly TableName?: string;
  readonly Key?: Item;
  readonly Item?: Item;
  readonly ConsistentRead?: boolean;
  readonly ConditionExpression?: string;
  readonly ExpressionAttributeNames?: Readonly<Record<string, string>>;
}

const CONDITION = ['ConditionExpression', 'ExpressionAttributeNames'] as const;

export const itemOperations: Operations = {
  GetItem: operation<ItemRequest>(['TableName', 'Key', 'ConsistentRead'], (input, call) => ({
    Item: load<Item>(call, slotOfKey(call, input)),
  })),

  PutItem: operation<ItemRequest>(['TableName', 'Item', ...CONDITION], (input, call) => {
    const table = usableTable(call, input.TableName);
    const item = input.Item ?? {};
    if (sizeOf({ M: item }, 0) > 400 * 1024) throw invalid('Item size has exceeded the maximum allowed size');
    for (const { AttributeName = '' } of keysOf(table)) {
      if (Object.hasOwn(item, AttributeName)) keyValue(table, item, AttributeName);
    }
    const slot = slotOf(call, table, item);
    checkCondition(input, load<Item>(call, slot));
    save(call, slot, item);
    return {};
  }),

  DeleteItem: operation<ItemRequest>(['TableName', 'Key', ...CONDITION], (input, call) => {
    const slot = slotOfKey(call, input);
    checkCondition(input, load<Item>(call, slot));
    call.storage.delete(slot);
    return {};
  }),
};

function slotOfKey(call: Call, { TableName, Key = {} }: ItemRequest): string {
  const table = usableTable(call, TableName);
  if (Object.keys(Key).length !== table.keys.length)
    throw invalid('The provided key element does not match the schema');
  return slotOf(call, table, Key);
}

function slotOf(call: Call, table: StoredTable, item: Item): string {
  const values = table.keys.map(({ AttributeName = '', KeyType }) => {
    const value = keyValue(table, item, AttributeName);
    if (Buffer.byteLength(value) > (KeyType === 'HASH' ? 2048 : 1024)) {
      throw invalidValue(`Size of the key ${AttributeName} has exceeded the maximum size limit`);
    }
    return value;
  });
  return itemsPrefix(call, table.name) + JSON.stringify(values);
}

function keyValue(table: StoredTable, item: Item, name: string): string {
  if (!Object.hasOwn(item, name)) throw invalidValue(`Missing the key ${name} in the item`);
  const type = table.attributes.find(({ AttributeName }) => AttributeName === name)?.AttributeType ?? 'S';
  const value = item[name]?.[type];
  if (typeof value !== 'string') throw invalidValue(`Type mismatch for key ${name} expected: ${type}`);
  if (value === '') throw invalidValue(`The AttributeValue for the key ${name} cannot be empty`);
  return type === 'N' ? canonicalNumber(value) : value;
}

/** The significant digits and the power of ten, so that 1, 1.0 and 10e-1 are one key. */
function canonicalNumber(text: Json | undefined): string {
  const parts = typeof text === 'string' && /\d/.test(text) && /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text);
  if (!parts) throw invalid('A value provided cannot be converted into a number');
  const [, sign, whole = '', fraction = '', exponent = '0'] = parts;
  const unpadded = (whole + fraction).replace(/^0+/, '');
  const digits = unpadded.replace(/0+$/, '');
  const power = Number(exponent) + unpadded.length - fraction.length - 1;
  if (digits === '') return '0';
  if (digits.length > 38 || power > 125 || power < -130) throw invalid('The number is outside the supported range');
  return `${sign === '-' ? '-' : ''}${digits}e${power}`;
}

/** It also validates the value. */
function sizeOf(value: JsonObject, depth: number): number {
  const [only, another] = Object.entries(value);
  if (!only || another) throw invalid('Supplied AttributeValue must contain exactly one of the supported datatypes');
  if (depth > 32) throw invalid('Nesting Levels have exceeded supported limits');
  const [type, content] = only;
  if (type === 'N') return Math.ceil(canonicalNumber(content).length / 2);
  if (type !== 'M' && type !== 'L')
    return Buffer.byteLength(typeof content === 'string' ? content : JSON.stringify(content));
  return Object.entries(content as Item).reduce((sum, [name, child]) => {
    if (name === '') throw invalidValue('Empty attribute name');
    return sum + (type === 'M' ? Buffer.byteLength(name) : 1) + sizeOf(child, depth + 1);
  }, 3);
}

function checkCondition({ ConditionExpression, ExpressionAttributeNames = {} }: ItemRequest, item: Item = {}): void {
  if (ConditionExpression === undefined) return;
  const [, negated, written = ''] = /^attribute_(not_)?exists\((#?\w+)\)$/.exec(ConditionExpression) ?? [];
  const name = written.startsWith('#') ? ExpressionAttributeNames[written] : written;
  if (!name) throw invalid('The sandbox emulates only attribute_exists and attribute_not_exists of a defined name');
  if (Object.hasOwn(item, name) === Boolean(negated)) {
    throw new Refusal('ConditionalCheckFailedException', 'The conditional request failed');
  }
}
