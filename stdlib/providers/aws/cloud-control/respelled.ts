/**
 * Many services report a value in words of their own: in lower case, as an id for an ARN, or with defaults added to a
 * list. No schema says which. So what AWS reports just after it has accepted a value is noted, and is no drift later.
 */
import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { fingerprint, same } from '../fingerprint.js';
import { mapFields } from './compare.js';
import { fieldOf, isList, isObject } from './documents.js';

function withListsSorted(value: Json): Json {
  if (isList(value)) return value.map((item) => fingerprint(withListsSorted(item))).sort();
  return isObject(value) ? mapFields(value, withListsSorted) : value;
}

function digestOf(value: Json | undefined): string {
  const text = fingerprint(withListsSorted(value ?? null));
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** A digest of each property that is reported otherwise than it was sent. */
export function respellings(sent: JsonObject, reported: JsonObject): JsonObject {
  return mapFields(sent, (value, name) => {
    const told = fieldOf(reported, name);
    return same(value, told) ? undefined : digestOf(told);
  });
}

/** The noted digests that still fit what is reported. */
export function stillRespelled(noted: Json | undefined, reported: JsonObject): JsonObject {
  const fitting = (digest: Json, name: string): Json | undefined =>
    digest === digestOf(fieldOf(reported, name)) ? digest : undefined;
  return isObject(noted) ? mapFields(noted, fitting) : {};
}
