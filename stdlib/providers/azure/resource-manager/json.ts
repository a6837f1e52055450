import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { isObject } from '../../is-object.js';

export const isList = (value: unknown): value is readonly Json[] => Array.isArray(value);

/** Null counts as absent, as it does for Azure. */
export function jsonAt(value: Json | undefined, ...path: readonly string[]): Json | undefined {
  const step = (outer: Json | undefined, key: string): Json | undefined =>
    isObject(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined;
  return path.reduce(step, value) ?? undefined;
}

export function textAt(value: Json | undefined, ...path: readonly string[]): string | undefined {
  const found = jsonAt(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

/** Leaves out the fields for which `map` gives undefined. */
export function mapFields(object: JsonObject, map: (value: Json, key: string) => Json | undefined): JsonObject {
  const entries = Object.entries(object).map(([key, value]) => [key, map(value, key)] as const);
  return Object.fromEntries(entries.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}
