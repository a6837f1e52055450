/** The values that a service would choose. Those of one resource are the same from run to run. */
import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import type { Shape } from '../resource-manager/catalog.js';
import { isList, mapFields, textAt } from '../resource-manager/json.js';
import { isObject } from '../../is-object.js';

const DEEPEST = 3;
/** The specifications do not call these read-only. */
const FILLED_IN = /\/publicIPAddresses\/[^/]+\/properties\/(ipAddress|dnsSettings\/fqdn)$/i;

const hexOf = (...parts: readonly string[]): string =>
  createHash('sha256').update(parts.join('/').toLowerCase()).digest('hex');
const guidOf = (hex: string): string => hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
/** Nothing answers at these: the domain and the address range are reserved. */
const hostOf = (hex: string): string => `${hex.slice(0, 10)}.sandbox.invalid`;

const TEXT_FORMS: readonly (readonly [RegExp, (hex: string) => string])[] = [
  [/guid$|(principal|client|tenant|object|customer|app|unique)Id$/i, guidOf],
  [/ip(Address)?(es)?$/i, (hex) => `192.0.2.${4 + (Number.parseInt(hex.slice(0, 4), 16) % 250)}`],
  [/(ur[il]|endpoint)s?$/i, (hex) => `https://${hostOf(hex)}/`],
  [/(host(Name)?|fqdn|domain(Name)?|server)s?$/i, hostOf],
  [/(time(stamp)?|date|[a-z]dAt|[a-z]dOn|utc)$/i, () => '2020-01-01T00:00:00Z'],
  [/./, (hex) => `sandbox-${hex.slice(0, 12)}`],
];

function invent(seed: string, key: string, shape: Shape, depth: number): Json | undefined {
  if (shape.type === 'string')
    return shape.enum?.[0] ?? shape.examples?.[0] ?? TEXT_FORMS.find(([name]) => name.test(key))?.[1](hexOf(seed, key));
  if (shape.type === 'number') return /port$/i.test(key) ? 443 : 0;
  if (shape.type === 'boolean') return false;
  if (shape.type === 'array') return shape.at(0).type === 'string' ? [invent(seed, key, shape.at(0), depth) ?? ''] : [];
  if (!shape.properties || depth >= DEEPEST || /error/i.test(key)) return undefined;
  return mapFields(shape.properties as JsonObject, (_, name) =>
    invent(`${seed}/${key}`, name, shape.at(name), depth + 1),
  );
}

/** The object with a value for each of its read-only fields. */
export function inventReadOnly(seed: string, given: JsonObject, shape: Shape, depth = 0): JsonObject {
  const invented = mapFields((shape.properties ?? {}) as JsonObject, (_, key) => {
    const [field, value] = [shape.at(key), given[key] ?? (key === 'properties' ? {} : undefined)];
    if (field.readOnly) return key === 'provisioningState' ? undefined : invent(seed, key, field, depth);
    if (value === undefined && FILLED_IN.test(`${seed}/${key}`)) return invent(seed, key, field, depth);
    if (key === 'identity' && !/SystemAssigned/i.test(textAt(value, 'type') ?? '')) return undefined;
    return isObject(value) && field.properties ? inventReadOnly(`${seed}/${key}`, value, field, depth + 1) : undefined;
  });
  return { ...given, ...invented };
}

/** What a service keeps of a request, and shows again. */
export function kept(value: Json, shape: Shape): Json | undefined {
  if (shape.readOnly || shape.writeOnly || shape.secret) return undefined;
  if (isList(value)) return value.map((item) => kept(item, shape.at(0)) ?? null);
  return isObject(value) ? mapFields(value, (field, key) => kept(field, shape.at(key))) : value;
}

/** The answer to an action such as listKeys, with the fields that the common services have. */
export function inventKeys(id: string): JsonObject {
  const key = (which: string): string => Buffer.from(hexOf(id, which), 'hex').toString('base64');
  const pair = (which: string, number: number): JsonObject => ({
    [`key${number}`]: key(which),
    ...Object.fromEntries(['Key', 'MasterKey', 'SharedKey'].map((ending) => [which + ending, key(which)])),
    [`${which}ConnectionString`]: `Endpoint=https://${hostOf(hexOf(id))}/;Key=${key(which)}`,
  });
  return { ...pair('primary', 1), ...pair('secondary', 2) };
}
