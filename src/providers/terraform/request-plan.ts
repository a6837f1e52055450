import { formatPath, valueAt, type Path } from '../../core/path.js';
import { reveal, sameValue, Secret, type Mapping, type Value } from '../../core/value.js';
import type { ReplaceCause } from '../../plugin/provider-contract.js';
import type { CheckedInputs } from './check-inputs.js';
import type { Message, Response } from './protocol/messages.js';
import { checkResponse } from './read-diagnostics.js';
import { CAPABILITIES } from './provider-client.js';
import { send, type ResourceType, type Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { sameTyped } from './values/compare.js';
import { followPath } from './values/follow-path.js';
import { propose } from './values/propose.js';
import { toTyped } from './values/to-typed.js';

/** The planned state has a looser type than in a decoded message, because `planKeepingHashes` may replace it. */
export interface PlanResponse extends Omit<Response<'plan'>, 'state'> {
  readonly state: Message<'Dynamic'> | null;
}

export function requestPlan(type: ResourceType, prior: Stored | undefined, config: Value): Promise<PlanResponse> {
  const proposed = propose(type.shape, prior?.state ?? null, config);
  return type.client.call('plan', {
    ...send(type, prior),
    proposed: encodeValue(type.shape, proposed),
    config: encodeValue(type.shape, config),
    capabilities: CAPABILITIES,
  });
}

/**
 * The changes that force a replacement. Providers also list paths that have not changed, and list `id` beside
 * any other path, so those are dropped.
 */
export function replaceCauses(
  checked: Pick<CheckedInputs, 'shape' | 'inputs'>,
  response: Pick<PlanResponse, 'replace'>,
  prior: Value,
  planned: Value,
): ReplaceCause[] {
  const causes = new Map<string, ReplaceCause>();
  for (const wirePath of response.replace) {
    const { typed, view, rest, shape, writeOnly } = followPath(checked.shape, wirePath);
    const [before, after] = [prior, planned].map((state) => valueAt(state, typed));
    const same =
      rest.length > 0
        ? sameValue(valueAt(before, ['value', ...rest]) ?? null, valueAt(after, ['value', ...rest]) ?? null)
        : sameTyped(shape, before, after, 'empty');
    if (same && !writeOnly) continue;
    const path = [...view, ...rest];
    while (valueAt(checked.inputs, path.slice(0, -1)) instanceof Secret) path.pop();
    causes.set(formatPath(path), { path, reason: 'cannot be changed in place' });
  }
  if (causes.size > 1) causes.delete('id');
  return [...causes.values()];
}

/** The properties in which the inputs differ from the object, and which the provider cannot change in place. */
export async function fixedDifferences(type: ResourceType, stored: Stored, inputs: Mapping): Promise<Path[]> {
  const { shape } = type;
  const response = await requestPlan(type, stored, toTyped(shape, reveal(inputs)));
  checkResponse(response, type);
  const causes = replaceCauses({ shape, inputs }, response, stored.state, decodeValue(shape, response.state));
  return causes.map(({ path }) => path);
}
