/**
 * Many services report a value in words of their own: in lower case, as an id for an ARN, or with defaults added to a
 * list. No schema says which. So such a spelling, seen just after AWS has accepted a value, is noted and is no drift
 * later. Any other difference means that AWS has not done what it was asked.
 */
import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { fingerprint, same } from '../fingerprint.js';
import { isRewriteOf, mapFields } from './compare.js';
import { fieldOf, isList } from './documents.js';
import { keepsOrder } from './facts.js';
import { isObject } from '../../is-object.js';

function withListsSorted(value: Json): Json {
  if (isList(value)) return value.map((item) => fingerprint(withListsSorted(item))).sort();
  return isObject(value) ? mapFields(value, withListsSorted) : value;
}

function digestOf(value: Json | undefined): string {
  const text = fingerprint(withListsSorted(value ?? null));
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

function isListSpelling(sent: readonly Json[], told: readonly Json[], name: string): boolean {
  const left = [...told];
  for (const item of sent) {
    const at = left.findIndex((one) => isSpelling(item, one, name));
    if (at < 0 || (at > 0 && keepsOrder(name))) return false;
    left.splice(at, 1);
  }
  // A list of attributes comes back with the defaults of all the others.
  return name.endsWith('Attributes') ? left.every((one) => fieldOf(one, 'Key') !== undefined) : left.length === 0;
}

function isSpelling(sent: Json | undefined, told: Json | undefined, name: string): boolean {
  if (typeof sent === 'string' && typeof told === 'string') return isRewriteOf(told, sent);
  if (isList(sent) && isList(told)) return isListSpelling(sent, told, name);
  if (!isObject(sent) || !isObject(told)) return same(sent, told);
  return Object.keys({ ...sent, ...told }).every((key) => isSpelling(fieldOf(sent, key), fieldOf(told, key), key));
}

/** A digest of each property that is reported in another spelling than it was sent in. */
export function respellings(sent: JsonObject, reported: JsonObject): JsonObject {
  return mapFields(sent, (value, name) => {
    const told = fieldOf(reported, name);
    return !same(value, told) && isSpelling(value, told, name) ? digestOf(told) : undefined;
  });
}

/** The properties that differ by more than their spelling. */
export function unmet(sent: JsonObject, reported: JsonObject): string[] {
  return Object.keys(sent).filter((name) => !isSpelling(sent[name], fieldOf(reported, name), name));
}

/** The noted digests that still fit what is reported. */
export function stillRespelled(noted: Json | undefined, reported: JsonObject): JsonObject {
  const fitting = (digest: Json, name: string): Json | undefined =>
    digest === digestOf(fieldOf(reported, name)) ? digest : undefined;
  return isObject(noted) ? mapFields(noted, fitting) : {};
}
