import type { AttributeValue, TableDescription } from '@aws-sdk/client-dynamodb';
import { ProviderError } from '../../../../src/plugin/index.js';
import { isBase64 } from '../base64.js';
import type { Attributes } from './attribute-values.js';
import { shapeOf } from './read-table.js';
import type { Key } from './table-inputs.js';

/** The values of an item's key attributes, as text. The table says which types they have. */
export type ItemKey = Readonly<Record<string, string>>;

/** The partition key and then any sort key. */
export function keysOfTable(table: TableDescription): readonly Key[] {
  const { partitionKey, sortKey } = shapeOf(table);
  return sortKey ? [partitionKey, sortKey] : [partitionKey];
}

/** Undefined if no item of such a table can have this key. */
export function typedKey(keys: readonly Key[], key: ItemKey): Attributes | undefined {
  if (Object.keys(key).length !== keys.length) return undefined;
  const entries = keys.map(({ name, type }) => [name, Object.hasOwn(key, name) && typedValue(type, key[name] ?? '')]);
  return entries.every(([, value]) => value) ? (Object.fromEntries(entries) as Attributes) : undefined;
}

function typedValue(type: Key['type'], text: string): AttributeValue | undefined {
  if (type === 'string') return { S: text };
  if (type === 'number') return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? { N: text } : undefined;
  return isBase64(text) ? { B: Buffer.from(text, 'base64') } : undefined;
}

export function keyMismatch(table: string, keys: readonly Key[]): ProviderError {
  const kinds = { string: 'text', number: 'a number', binary: 'bytes written in base64' };
  const wanted = keys.map(({ name, type }) => `"${name}" (${kinds[type]})`).join(' and ');
  return new ProviderError(`the key does not fit the table ${table}`, {
    code: 'invalid-value',
    path: ['key'],
    hint: `The key of an item in this table has exactly ${wanted}.`,
  });
}

/** `table/partition` or `table/partition/sort`, with `%` and `/` inside a value written as `%25` and `%2F`. */
export function itemId(table: string, keys: readonly Key[], key: ItemKey): string {
  const values = keys.map(({ name }) => (key[name] ?? '').replace(/[%/]/g, encodeURIComponent));
  return [table, ...values].join('/');
}

export function parseItemId(id: string): { table: string; values: string[] } {
  const [table = '', ...values] = id.split('/');
  return { table, values: values.map((value) => value.replace(/%(25|2F)/gi, decodeURIComponent)) };
}
