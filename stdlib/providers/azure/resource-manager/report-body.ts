/** From what Azure reports to a resource's inputs and outputs. */
import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { regionName } from '../regions.js';
import type { Shape } from './catalog.js';
import { isList, isObject, jsonAt, mapFields } from './json.js';
import { counterpart, isChildOf } from './merge-body.js';
import { isMasked, soundsSecret } from './secrets.js';

interface Versions {
  readonly sent: Json;
  readonly real: Json | undefined;
  /** What Azure reported last time. */
  readonly earlier: Json | undefined;
}

/** Azure changes the spelling of ids, regions and choices. */
function meansTheSame(sent: Json, real: Json, shape: Shape, key: string): boolean {
  if (typeof sent === 'object' || typeof real === 'object') return false;
  const [a, b] = [String(sent), String(real)];
  if (/(location|region)(s|Name)?$/i.test(key)) return regionName(a) === regionName(b);
  // A built-in role is reported under the subscription, however it was given.
  const role = /^.*(?=\/providers\/Microsoft\.Authorization\/roleDefinitions\/)/i;
  const ignoresCase =
    shape.enum ?? shape.examples ?? (key === 'name' || /^\/(subscriptions|providers)\/|^[\da-f-]{36}$/i.test(a));
  return ignoresCase ? a.replace(role, '').toLowerCase() === b.replace(role, '').toLowerCase() : a === b;
}

function projectList(
  id: string,
  sent: readonly Json[],
  real: readonly Json[],
  earlier: Json | undefined,
  shape: Shape,
  key: string,
): Json {
  const isScalar = (item: Json): boolean => typeof item !== 'object';
  const unmatched = new Set(real.keys());
  const items = sent.flatMap((item, index) => {
    const twin = isScalar(item) ? undefined : counterpart(item, real);
    const isAnonymous = isObject(item) && counterpart(item, sent) === undefined;
    const at = [...unmatched].find((other) =>
      isScalar(item)
        ? meansTheSame(item, real[other] ?? null, shape, key)
        : isAnonymous
          ? other === index
          : real[other] === twin,
    );
    if (at === undefined) return isMasked(real[index]) && unmatched.delete(index) ? [item] : [];
    unmatched.delete(at);
    const before = isAnonymous && isList(earlier) ? earlier[index] : counterpart(item, earlier);
    return [project(id, { sent: item, real: real[at], earlier: before }, shape, key) ?? null];
  });
  // A list that the program sets is its own, apart from the children in it.
  return [...items, ...real.filter((item, index) => unmatched.has(index) && !isChildOf(id, item))];
}

function project(id: string, { sent, real, earlier }: Versions, shape: Shape, key: string): Json | undefined {
  if (shape.writeOnly || isMasked(real)) return sent;
  // Many fields are never reported although nothing says so. One that was reported before has been removed.
  const isHidden = shape.secret || soundsSecret(key);
  if (real === undefined || (real === '' && isHidden)) return earlier === undefined || isHidden ? sent : undefined;
  if (isList(sent) && isList(real)) return projectList(id, sent, real, earlier, shape.at(0), key);
  if (!isObject(sent) || !isObject(real)) return meansTheSame(sent, real, shape, key) ? sent : real;
  return mapFields(sent, (field, name) => {
    // The keys of some mappings are ids.
    const spelt = (object: Json | undefined): string =>
      (name.startsWith('/') && Object.keys(object ?? {}).find((one) => one.toLowerCase() === name.toLowerCase())) ||
      name;
    const versions = { sent: field, real: jsonAt(real, spelt(real)), earlier: jsonAt(earlier, spelt(earlier)) };
    return project(id, versions, shape.at(name), name);
  });
}

/** The fields that the program sets, as they really are. Without `earlier`, a field that is not reported is absent. */
export function projectBody(
  id: string,
  shape: Shape,
  sent: JsonObject,
  real: JsonObject,
  earlier: JsonObject = sent,
): JsonObject {
  return project(id, { sent, real, earlier }, shape, '') as JsonObject;
}

/** What the program had set, and the further fields that an update which was cut short did set. */
export function withReached(
  before: Json | undefined,
  tried: Json | undefined,
  real: Json | undefined,
): Json | undefined {
  if (isObject(tried) && isObject(real) && (before === undefined || isObject(before))) {
    const fields = mapFields({ ...tried, ...before }, (_, key) =>
      withReached(jsonAt(before, key), jsonAt(tried, key), jsonAt(real, key)),
    );
    return before === undefined && Object.keys(fields).length === 0 ? undefined : fields;
  }
  if (isList(tried) && tried.some((item) => counterpart(item, real)) && (before === undefined || isList(before))) {
    const added = tried.filter((item) => !counterpart(item, before));
    return [...(before ?? []), ...added].flatMap(
      (item) =>
        withReached(
          counterpart(item, before) ?? (added.includes(item) ? undefined : item),
          counterpart(item, tried),
          counterpart(item, real),
        ) ?? [],
    );
  }
  return before ?? (isDeepStrictEqual(tried, real) ? tried : undefined);
}

/** Leaves out nulls, and whatever the outputs' declarations would refuse. */
export function fitted(value: Json, shape: Shape): Json | undefined {
  if (value === null) return undefined;
  if (shape.oneOf) return value;
  if (shape.type === 'array' && !isList(value)) return undefined;
  if ((shape.type === 'object' || shape.properties) && !isObject(value)) return undefined;
  if (isList(value)) return value.map((item) => fitted(item, shape.at(0))).filter((item) => item !== undefined);
  if (!isObject(value)) return value;
  const { properties, additionalProperties } = shape;
  const isDeclared = (key: string): boolean =>
    !properties || Boolean(additionalProperties) || Object.hasOwn(properties, key);
  return mapFields(value, (field, key) => (isDeclared(key) ? fitted(field, shape.at(key)) : undefined));
}
