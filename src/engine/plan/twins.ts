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
import { isMadeUp, namesOf, nounOf } from '../names.js';

export interface CloudType {
  readonly name: string;
  readonly cloud: string;
  readonly family: string;
  /** Its family has a type for nearly everything in the cloud, under names that follow no rule. */
  readonly isOfMany: boolean;
  readonly nameInput: string | undefined;
}

/** Undefined for a type whose objects no other provider can reach. */
export function cloudTypeOf(source: string, provider: Provider, name: string): CloudType | undefined {
  const cloud = cloudReachedBy(source);
  const schema = cloud === undefined ? undefined : provider.resourceSchema(name);
  if (cloud === undefined || schema?.stateOnly) return undefined;
  const { downloaded, prefix } = schemeOf(source);
  const isGenerated = !downloaded && !provider.resourceTypes.includes(name);
  const family = downloaded ? prefix + shortNameOf(source) : isGenerated ? 'generated' : 'built-in';
  return { name, cloud, family, isOfMany: downloaded || isGenerated, nameInput: schema?.nameInput };
}

/** A recorded, imported or planned object. */
export interface Described {
  readonly type: CloudType;
  readonly exists: boolean;
  /** The texts that only it has in its whole cloud. Two objects that share one of them are one object. */
  readonly fingerprints: readonly string[];
  readonly noun: string;
  readonly ownName: string | undefined;
  /** Also its id, its ARN and the like. */
  readonly names: ReadonlySet<string>;
}

interface Facts {
  readonly key?: string | undefined;
  readonly claim?: Value | undefined;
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
export function describe(type: CloudType, { key, claim, inputs }: Facts, real: RealObject | undefined): Described {
  const marks = [key, real?.ownership?.mark, textOf(claim)].filter((text) => text !== undefined);
  const paths = [[type.nameInput ?? 'name'], ['metadata', 'name'], ['metadata', 0, 'name']];
  const ownName = paths.map((path) => textOf(valueAt(inputs, path))).find(Boolean);
  return {
    type,
    exists: real !== undefined,
    fingerprints: real ? [...uniqueIdsOf(real), ...marks] : marks,
    noun: nounOf(type.name),
    ownName,
    names: new Set([...(real ? namesOf(real) : []), ...(ownName ? [ownName] : [])]),
  };
}

/** From the surest sign that a resource means an old object of another type, down to no sign at all. */
export const SIGNS = ['same', 'alike-and-named', 'named', 'alike', 'not-known'] as const;
export type Sign = (typeof SIGNS)[number];

/** Undefined if the two are known to be different things. */
export function signOfSameness(old: Described, now: Described): Sign | undefined {
  if (old.type.cloud !== now.type.cloud || old.type.name === now.type.name) return undefined;
  if (now.fingerprints.some((print) => old.fingerprints.includes(print))) return 'same';
  const isAlike = old.noun === now.noun;
  if (old.type.family === now.type.family) {
    // A large family may have an old and a new type for one thing.
    const isRenewed = old.type.isOfMany && isAlike && old.ownName !== undefined && old.ownName === now.ownName;
    return isRenewed ? 'alike-and-named' : undefined;
  }
  if ([...now.names].some((name) => old.names.has(name))) return isAlike ? 'alike-and-named' : 'named';
  // An import names its object, so there is nothing to guess.
  if (now.exists) return undefined;
  if (isAlike) return 'alike';
  return old.type.isOfMany && now.type.isOfMany ? 'not-known' : undefined;
}
