/** Who owns which field, as the server records it in `metadata.managedFields`. */
import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject } from '../../../src/plugin/index.js';
import { at, listAt, objectAt, textAt } from './object.js';
import { isObject } from '../is-object.js';

/** A tree whose keys are `f:NAME` for a field, `k:KEYS` for an item of a list, and `v:VALUE` for a member of a set. */
export type FieldSet = JsonObject;

export interface Manager {
  readonly name: string;
  readonly subresource: string | undefined;
  readonly fields: FieldSet;
}

/** Each object has a manager of its own, so that a stack which takes it over removes no field of the one before. */
export const managerOf = (mark: string): string => `drystone-${mark}`;

/** What a person changes with kubectl is drift, which Drystone undoes. So is what it wrote under an earlier mark. */
export const yields = (manager: string): boolean => /^(?:kubectl|drystone-|before-first-apply$)/.test(manager);

export const isOfCluster = ({ name, subresource }: Manager): boolean =>
  subresource === 'status' || /^(?:kube-|kubelet$|k3s)/.test(name);

export function managersOf(object: JsonObject): Manager[] {
  return listAt(object, 'metadata', 'managedFields').map((entry) => ({
    name: textAt(entry, 'manager') ?? '',
    subresource: textAt(entry, 'subresource'),
    fields: objectAt(entry, 'fieldsV1'),
  }));
}

/** An autoscaler sets replicas through the subresource `scale`. */
export const isScaled = (object: JsonObject): boolean =>
  managersOf(object).some(({ name, subresource }) => subresource === 'scale' && !yields(name));

export function union(sets: readonly (Json | undefined)[]): FieldSet | undefined {
  const given = sets.filter(isObject);
  if (given.length < 2) return given[0];
  const keys = new Set(given.flatMap((set) => Object.keys(set)));
  return Object.fromEntries([...keys].map((key) => [key, union(given.map((set) => set[key])) ?? {}]));
}

export const fieldsOfOthers = (object: JsonObject): FieldSet | undefined =>
  union(managersOf(object).map(({ name, fields }) => (yields(name) ? undefined : fields)));

/** Undefined if nothing is left. */
export function difference(set: FieldSet, taken: FieldSet): FieldSet | undefined {
  const left = Object.entries(set).flatMap(([key, inner]) => {
    const rest = isObject(taken[key]) ? difference(objectAt(inner), taken[key]) : inner;
    return rest === undefined ? [] : [[key, rest] as const];
  });
  return left.length > 0 ? Object.fromEntries(left) : undefined;
}

/** The key that stands for an item in a list's set, and the fields that identify it. Undefined if there is none. */
export function entryFor(item: Json, set: FieldSet | undefined): { key: string; identity: Json } | undefined {
  for (const key of Object.keys(set ?? {}).filter((one) => /^[kv]:/.test(one))) {
    const identity = JSON.parse(key.slice(2)) as Json;
    const fits = key.startsWith('v:')
      ? isDeepStrictEqual(identity, item)
      : Object.entries(objectAt(identity)).every(([name, value]) => at(item, name) === value);
    if (fits) return { key, identity };
  }
  return undefined;
}
