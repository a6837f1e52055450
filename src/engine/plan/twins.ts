/**
 * Tells whether two types stand for one real object. A bucket can be written as a built-in type, as a type of the
 * vendor's own specification, and as a type of a downloaded provider. Each of those is a family of types.
 */
import { valueAt } from '../../core/path.js';
import { type Mapping, type Value } from '../../core/value.js';
import { cloudReachedBy, shortNameOf } from '../../plugin/clouds.js';
import { schemeOf } from '../../plugin/plugin-loader.js';
import type { Provider, RealObject } from '../../plugin/provider-contract.js';
import { textOf } from '../../state/index.js';
import { isMadeUp, namesOf, textsIn, wordsOf } from '../names.js';

export interface CloudType {
  readonly name: string;
  /** The last is the kind of thing, such as `bucket`. */
  readonly words: readonly string[];
  readonly cloud: string;
  readonly family: string;
  /** Its family has a type for nearly everything in the cloud, under names that follow no rule. */
  readonly isOfMany: boolean;
  readonly nameInput: string | undefined;
}

/** The words that types use for one thing. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['alb', 'lb'],
  ['elasticsearch', 'opensearch'],
  ['filesystem', 'container'],
  ['view', 'table'],
]);

/** Undefined for a type whose objects no other provider can reach. */
export function cloudTypeOf(source: string, provider: Provider, name: string): CloudType | undefined {
  const cloud = cloudReachedBy(source);
  const schema = cloud === undefined ? undefined : provider.resourceSchema(name);
  if (cloud === undefined || schema?.stateOnly) return undefined;
  const { downloaded, prefix } = schemeOf(source);
  const isGenerated = !downloaded && !provider.resourceTypes.includes(name);
  const family = downloaded ? prefix + shortNameOf(source) : isGenerated ? 'generated' : 'built-in';
  const words = wordsOf(name).map((word) => SYNONYMS.get(word) ?? word);
  return { name, words, cloud, family, isOfMany: downloaded || isGenerated, nameInput: schema?.nameInput };
}

/** A recorded, imported or planned object. */
export interface Described {
  readonly type: CloudType;
  readonly exists: boolean;
  /** The texts that only it has in its whole cloud. Two objects that share one of them are one object. */
  readonly fingerprints: readonly string[];
  readonly facts: Facts;
  readonly ownName: string | undefined;
  /** Also its id, its ARN and the like. */
  readonly names: ReadonlySet<string>;
}

interface Facts {
  readonly key?: string | undefined;
  readonly claim?: Value | undefined;
  readonly generatedName?: string | undefined;
  readonly inputs: Mapping;
}

const UNIQUE_OUTPUTS = [['arn'], ['Arn'], ['uid'], ['metadata', 'uid'], ['metadata', 0, 'uid']];
/** Many ids are only a name, or a name within a parent. An ARN, a URL, a path or a long number is more than that. */
const UNIQUE = /^(?:arn:|https:|\/)|[\da-f]{12}$/;

function uniqueIdsOf(real: RealObject): string[] {
  const texts = [real.id, ...UNIQUE_OUTPUTS.map((path) => valueAt(real.outputs, path))].map(textOf);
  return texts.flatMap((text) => (text && UNIQUE.test(text) && isMadeUp(text, real) ? text.toLowerCase() : []));
}

/** `real` is left out if the object does not exist yet. */
export function describe(type: CloudType, facts: Facts, real: RealObject | undefined): Described {
  const { key, claim, inputs } = facts;
  const marks = [key, real?.ownership?.mark, textOf(claim)].filter((text) => text !== undefined);
  const paths = [[type.nameInput ?? 'name'], ['metadata', 'name'], ['metadata', 0, 'name']];
  const ownName = paths.map((path) => textOf(valueAt(inputs, path))).find(Boolean);
  return {
    type,
    exists: real !== undefined,
    fingerprints: real ? [...uniqueIdsOf(real), ...marks] : marks,
    facts,
    ownName,
    names: new Set([...(real ? namesOf(real) : []), ...(ownName ? [ownName] : [])]),
  };
}

/** From the surest sign that a resource means an old object of another type, down to no sign at all. */
export const SIGNS = ['same', 'alike-and-named', 'named', 'alike', 'not-known'] as const;
export type Sign = (typeof SIGNS)[number];

const endsAlike = (a: CloudType, b: CloudType): boolean => a.words.at(-1) === b.words.at(-1);

/** Such a type takes the kind of its object as a property, as `azapi_resource` and `kubernetes_manifest` do. */
const isGeneric = ({ words }: CloudType): boolean => /^(?:resource|manifest)$/.test(words.at(-1) ?? '');

/** True if the names of two types of one cloud show that they stand for different things. */
export function areUnrelated(a: CloudType, b: CloudType): boolean {
  if (isGeneric(a) || isGeneric(b)) return false;
  // The first word of a built-in type is its service, which every other family names too.
  if (!a.isOfMany) return !b.isOfMany || !b.name.toLowerCase().includes(a.words[0] ?? '');
  if (!b.isOfMany) return areUnrelated(b, a);
  return a.family === b.family && !a.words.slice(1).some((word) => b.words.includes(word));
}

/** True if the program gives the new object a name that the old one has nowhere. A name may be written in part. */
function isNamedOtherwise(old: Described, now: Described): boolean {
  const [before, after] = [old.ownName?.toLowerCase(), now.ownName?.toLowerCase()];
  if (!before || !after || now.facts.generatedName !== undefined || after.includes(before)) return false;
  const texts = [...old.names, ...Array.from(textsIn(old.facts.inputs), ([, text]) => text)];
  return !texts.some((text) => text.toLowerCase().includes(after));
}

/** Undefined if the two are known to be different things. */
export function signOfSameness(old: Described, now: Described): Sign | undefined {
  if (old.type.cloud !== now.type.cloud || old.type.name === now.type.name) return undefined;
  if (now.fingerprints.some((print) => old.fingerprints.includes(print))) return 'same';
  if (areUnrelated(old.type, now.type)) return undefined;
  const isAlike = endsAlike(old.type, now.type);
  if (old.type.family === now.type.family) {
    // A large family may have an old and a new type for one thing. One name is then the other with something added.
    const covers = (a: Described, b: Described): boolean =>
      a.type.words.every((word) => b.type.words.join('').includes(word));
    const isRenewed = isAlike && (covers(old, now) || covers(now, old));
    return isRenewed && old.ownName !== undefined && old.ownName === now.ownName ? 'alike-and-named' : undefined;
  }
  if ([...now.names].some((name) => old.names.has(name))) return isAlike ? 'alike-and-named' : 'named';
  // An import names its object, so there is nothing to guess.
  if (now.exists || isNamedOtherwise(old, now)) return undefined;
  if (isAlike) return 'alike';
  return old.type.isOfMany && now.type.isOfMany ? 'not-known' : undefined;
}

/** A part of an object, such as a version of a secret, may have that object's ARN. */
export const mayBeEqual = (a: CloudType, b: CloudType): boolean => endsAlike(a, b) || isGeneric(a) || isGeneric(b);

/** Whether `found`, which the new type found under one of the old object's names, is only its namesake. */
export function isNamesake(old: RealObject, found: RealObject): boolean {
  const [before, after] = [uniqueIdsOf(old), uniqueIdsOf(found)];
  return before.length > 0 && after.length > 0 && !after.some((id) => before.includes(id));
}
