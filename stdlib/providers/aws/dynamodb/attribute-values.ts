import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { ProviderError, type Json, type JsonObject } from '../../../../src/plugin/index.js';
import { isBase64 } from '../base64.js';
import { fingerprint, same } from '../fingerprint.js';

export type Attributes = Record<string, AttributeValue>;

/** Where `real` has a set, bytes or a long number, the new value is written with the same type. */
export function toAttributes(fields: JsonObject, real: Attributes = {}): Attributes {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, toAttribute(value, real[name])]));
}

function toAttribute(value: Json, real?: AttributeValue): AttributeValue {
  if (value === null) return { NULL: true };
  if (typeof value === 'number') return { N: String(value) };
  if (typeof value === 'boolean') return { BOOL: value };
  if (real && same(fromAttribute(real, value), value)) return real;
  if (typeof value === 'string') {
    if (real?.B && isBase64(value)) return { B: Buffer.from(value, 'base64') };
    return real?.N !== undefined && isLongNumber(value) ? { N: value } : { S: value };
  }
  if (!Array.isArray(value)) return { M: toAttributes(value as JsonObject, real?.M) };
  return (real?.SS ?? real?.NS ?? real?.BS) ? toSet(value, real) : { L: toList(value, real?.L) };
}

/** An element that has only moved is found by its value. The others are paired with what is left, in order. */
function toList(values: readonly Json[], real: readonly AttributeValue[] = []): AttributeValue[] {
  const left = [...real];
  const unchanged = values.map((value) => {
    const at = left.findIndex((each) => same(fromAttribute(each, value), value));
    return at < 0 ? undefined : left.splice(at, 1)[0];
  });
  return values.map((value, at) => unchanged[at] ?? toAttribute(value, left.shift()));
}

function toSet(members: readonly Json[], real: AttributeValue): AttributeValue {
  const texts = members.filter((member) => typeof member === 'string');
  const numbers = members.filter((member) => typeof member === 'number' || isLongNumber(member)).map(String);
  const isWhole = (list: readonly string[]): boolean => list.length > 0 && new Set(list).size === members.length;
  if (real.SS && isWhole(texts)) return { SS: texts };
  if (real.NS && isWhole(numbers)) return { NS: numbers };
  if (real.BS && isWhole(texts.filter(isBase64))) return { BS: texts.map((text) => Buffer.from(text, 'base64')) };
  const kind = real.SS ? 'text' : real.NS ? 'numbers' : 'bytes';
  throw new ProviderError(
    `the attribute is stored as a set of ${kind}, and the new list cannot be stored as that set`,
    {
      code: 'invalid-value',
      path: ['attributes'],
      hint: 'A set cannot be empty, repeat a value or mix kinds. To make it a list, first deploy without the attribute.',
    },
  );
}

/**
 * YAML has no sets and no bytes, so those that others have written show as lists and as base64 text. A set is sorted,
 * unless `known` lists the same members in another order.
 */
export function fromAttributes(attributes: Attributes, known?: Json): JsonObject {
  const entries = Object.entries(attributes).map(([name, value]) => [name, fromAttribute(value, partOf(known, name))]);
  return Object.fromEntries(entries) as JsonObject;
}

function fromAttribute(value: AttributeValue, known: Json | undefined): Json {
  if (value.N !== undefined) return fromNumber(value.N);
  if (value.B) return base64(value.B);
  if (value.L) return value.L.map((each, at) => fromAttribute(each, partOf(known, at)));
  if (value.M) return fromAttributes(value.M, known);
  const set = value.SS?.toSorted() ?? value.NS?.toSorted().map(fromNumber) ?? value.BS?.map(base64).sort();
  if (set && Array.isArray(known) && same(known.map(fingerprint).sort(), set.map(fingerprint).sort())) return known;
  return set ?? value.S ?? value.BOOL ?? null;
}

function partOf(value: Json | undefined, key: string | number): Json | undefined {
  return typeof value === 'object' ? (value as JsonObject | null)?.[key] : undefined;
}

function isLongNumber(value: Json): boolean {
  return typeof value === 'string' && /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/.test(value) && fromNumber(value) === value;
}

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}

/** DynamoDB keeps 38 digits. A number that would lose some stays text. */
function fromNumber(text: string): number | string {
  const digits = (written: string): string => written.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  return digits(String(Number(text))) === digits(text) ? Number(text) : text;
}
