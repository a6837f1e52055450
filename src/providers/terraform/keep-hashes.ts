import { valueAt } from '../../core/path.js';
import { mappingOf, type Mapping, type Value } from '../../core/value.js';
import type { PlanResponse } from './request-plan.js';
import type { ObjectShape } from './schema/shape.js';
import type { Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';

const isDigest = (value: Value | undefined): boolean => typeof value === 'string' && /^[\da-f]{40,128}$/.test(value);

/**
 * A provider on the older SDK may store a hash in place of an attribute. With `ignoreChanges` that hash is sent
 * back as the config, so the provider hashes it again and plans a change. To avoid that, this plans once more
 * with the second hash in the prior state.
 */
export async function planKeepingHashes(
  shape: ObjectShape,
  stored: Stored | undefined,
  config: Value,
  ask: (prior: Stored | undefined) => Promise<PlanResponse>,
): Promise<PlanResponse> {
  const first = await ask(stored);
  const given = [...shape.fields.keys()].filter((name) => {
    const value = valueAt(config, [name]);
    return isDigest(value) && value === valueAt(stored?.state, [name]);
  });
  if (!stored || given.length === 0) return first;
  const planned = decodeValue(shape, first.state);
  const rehashed = given.filter((name) => {
    const value = valueAt(planned, [name]);
    return isDigest(value) && value !== valueAt(config, [name]);
  });
  if (rehashed.length === 0) return first;

  const withHashesOf = (source: Value, state: Value): Value =>
    state && { ...(state as Mapping), ...mappingOf(rehashed.map((name) => [name, valueAt(source, [name]) ?? null])) };
  const second = await ask({ ...stored, state: withHashesOf(planned, stored.state) });
  return { ...second, state: encodeValue(shape, withHashesOf(config, decodeValue(shape, second.state))) };
}
