/** Compares what AWS reports with what a program has set. AWS fills in much more, and spells some of it differently. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { same } from '../fingerprint.js';
import { canonicalDocument, fieldOf, isList, isPolicy, parsed } from './documents.js';
import { childOf, type Property } from './properties.js';
import { isObject } from '../../is-object.js';

/** Many services leave out what is switched off or empty. */
function isBlank(value: Json): boolean {
  return typeof value === 'object' && value ? Object.values(value).every(isBlank) : !value;
}

export function mapFields(value: JsonObject, map: (field: Json, key: string) => Json | undefined): JsonObject {
  const entries = Object.entries(value).map(([key, field]) => [key, map(field, key)] as const);
  return Object.fromEntries(entries.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}

/** The schemas state these as formulas. They come down to letter case, an ARN for a name, and a more exact ending. */
export function isRewriteOf(real: string, sent: string): boolean {
  const [told, given] = [real.toLowerCase(), sent.toLowerCase()];
  const isArnOf = (arn: string, name: string): boolean =>
    arn.startsWith('arn:') && (arn.endsWith(`:${name}`) || arn.endsWith(`/${name}`));
  const extended = told.startsWith(`${given}.`) || given === `${told}.` || told === `${given}:*`;
  return told === given || extended || isArnOf(told, given) || isArnOf(given, told);
}

/** All of a real value that a program could set. */
export function settable(real: Json, property: Property): Json {
  if (isList(real)) return real.map((item) => settable(item, childOf(property, 0)));
  if (!isObject(real)) return real;
  return mapFields(real, (field, key) => {
    const child = childOf(property, key);
    const isUndeclared = property.fields && !Object.hasOwn(property.fields, key);
    return child.readOnly || isUndeclared || field === null ? undefined : settable(field, child);
  });
}

export interface Reading {
  /** What was sent has been applied to this object, so it still holds wherever nothing can change it. */
  readonly applied: boolean;
}

function projectItems(real: readonly Json[], sent: readonly Json[], property: Property, reading: Reading): Json[] {
  const item = childOf(property, 0);
  const view = (one: Json, like: Json | undefined): Json => project(one, like ?? null, item, reading) ?? one;
  // Most lists come back in any order, whatever their schemas say.
  const isUnordered = property.unordered || (reading.applied && !property.keepsOrder);
  if (!isUnordered) return real.map((one, at) => view(one, sent[at]));
  const left = [...real];
  const placed = new Map<number, Json>();
  // The item that sets most chooses first, since a plainer one may fit the same real item.
  const size = (at: number): number => JSON.stringify(sent[at]).length;
  for (const at of [...sent.keys()].sort((a, b) => size(b) - size(a))) {
    const match = left.findIndex((one) => same(view(one, sent[at]), sent[at]));
    if (match >= 0) placed.set(at, view(left.splice(match, 1)[0] ?? null, sent[at]));
  }
  const paired = sent.flatMap((like, at) => {
    const one = placed.get(at) ?? (left.length > 0 ? view(left.shift() ?? null, like) : undefined);
    return one === undefined ? [] : [one];
  });
  return [...paired, ...left.map((one) => view(one, undefined))];
}

/**
 * The part of `real` that `sent` sets, spelt as in `sent` wherever the two mean the same. It equals `sent` exactly if
 * there is no drift. A null in `sent` stands for a value that is set but not known.
 */
export function project(real: Json | undefined, sent: Json, property: Property, reading: Reading): Json | undefined {
  if (sent === null) return real === undefined || real === null ? undefined : settable(real, property);
  if (property.writeOnly || (property.createOnly && reading.applied)) return sent;
  if (real === undefined || real === null) {
    // Schemas miss some write-only properties, and a mere silence must not replace an object.
    if (isBlank(sent) || (property.replaces && reading.applied)) return sent;
    const unreported = isObject(sent) ? (project({}, sent, property, reading) as JsonObject) : {};
    return isBlank(unreported) ? undefined : unreported;
  }
  if (property.document && (typeof real === 'string' || typeof sent === 'string' || isPolicy(sent))) {
    if (same(canonicalDocument(real), canonicalDocument(sent))) return sent;
    const [told, given] = [parsed(real), parsed(sent)];
    const isSame = !isPolicy(given) && same(project(told, given, {}, reading), given);
    return isSame ? sent : typeof sent === 'string' && typeof real === 'string' ? real : told;
  }
  if (isList(real) && isList(sent)) return projectItems(real, sent, property, reading);
  if (isObject(real) && isObject(sent)) {
    return mapFields(sent, (field, key) => project(fieldOf(real, key), field, childOf(property, key), reading));
  }
  if (typeof real === 'object' || typeof sent === 'object') return real;
  const [told, given] = [String(real), String(sent)];
  return told === given || (property.rewritten && isRewriteOf(told, given)) ? sent : real;
}

/** `base`, with what `more` has besides. Lists are values of their own. */
export function filledFrom(base: Json | undefined, more: Json | undefined): Json | undefined {
  if (!isObject(base) || !isObject(more)) return base ?? more;
  return mapFields({ ...more, ...base }, (_, key) => filledFrom(fieldOf(base, key), fieldOf(more, key)));
}
