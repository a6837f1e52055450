import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import type { Json, JsonObject } from '../../../../src/plugin/index.js';

export type Attributes = Record<string, AttributeValue>;

export function toAttributes(fields: JsonObject): Attributes {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, toAttribute(value)]));
}

function toAttribute(value: Json): AttributeValue {
  if (value === null) return { NULL: true };
  if (typeof value === 'string') return { S: value };
  if (typeof value === 'number') return { N: String(value) };
  if (typeof value === 'boolean') return { BOOL: value };
  return Array.isArray(value) ? { L: value.map(toAttribute) } : { M: toAttributes(value as JsonObject) };
}

/** YAML has no sets and no bytes, so those that others have written show as sorted lists and as base64 text. */
export function fromAttributes(attributes: Attributes): JsonObject {
  return Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, fromAttribute(value)]));
}

function fromAttribute(value: AttributeValue): Json {
  if (value.N !== undefined) return fromNumber(value.N);
  if (value.B) return base64(value.B);
  if (value.L) return value.L.map(fromAttribute);
  if (value.M) return fromAttributes(value.M);
  const set = value.SS?.toSorted() ?? value.NS?.toSorted().map(fromNumber) ?? value.BS?.map(base64).sort();
  return set ?? value.S ?? value.BOOL ?? null;
}

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}

/** DynamoDB keeps 38 digits. A number that would lose some stays text. */
function fromNumber(text: string): number | string {
  const digits = (written: string): string => written.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  return digits(String(Number(text))) === digits(text) ? Number(text) : text;
}
