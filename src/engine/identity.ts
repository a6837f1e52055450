/** Telling whether two records stand for one real thing. An id alone does not, since it may repeat across parents. */
import { sameValue, type Mapping, type Value } from '../core/value.js';
import type { Fact, RealObject, ResourceSchema } from '../plugin/provider-contract.js';
import { textOf, type ProviderBinding, type Reducer, type StateObject } from '../state/index.js';
import type { Connected } from './plan/instances.js';

export interface Duplicate {
  readonly object: StateObject;
  /** False if the provider cannot tell whether they are one. */
  readonly certain: boolean;
}

function sameProviderAndPlace(a: ProviderBinding, b: ProviderBinding): boolean {
  if (a.source !== b.source || a.simulated !== b.simulated) return false;
  return a.place && b.place ? sameValue(a.place, b.place) : a.name === b.name || sameValue(a.config, b.config);
}

/** The record, other than that with the key `own`, which stands for the same real thing, or else one which may. */
export async function findDuplicate(
  state: Pick<Reducer, 'withId' | 'provider'>,
  { connection, binding }: Connected,
  type: string,
  object: RealObject & { readonly key?: string; readonly claim?: Value | undefined },
): Promise<Duplicate | undefined> {
  const claim = textOf(object.claim ?? connection.factsOf?.(type, object)?.claim);
  let possible: Duplicate | undefined;
  for (const other of state.withId({ providerType: type, id: object.id })) {
    if (other.key === object.key || !sameProviderAndPlace(state.provider(other.provider), binding)) continue;
    const otherClaim = textOf(other.claim ?? connection.factsOf?.(type, other)?.claim);
    const same: Fact =
      claim !== undefined && otherClaim !== undefined
        ? claim === otherClaim
        : ((await connection.sameObject?.(type, other, object)) ?? true);
    if (same === true) return { object: other, certain: true };
    if (same) possible ??= { object: other, certain: false };
  }
  return possible;
}

/** The name of a value that was fixed when the object was made and yet differs, which shows that it is another. */
export function changedOrigin(schema: ResourceSchema | undefined, before: Mapping, after: Mapping): string | undefined {
  const [old = {}, now = {}] = [before, after].map((outputs) => schema?.originIn?.(outputs));
  return Object.keys(old).find((name) => Object.hasOwn(now, name) && !sameValue(old[name], now[name]));
}
