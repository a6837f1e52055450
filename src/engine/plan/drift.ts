/** Which of the changes made outside Drystone `up` would leave. */
import type { Address } from '../../core/address.js';
import type { ResourceOptions } from '../../core/graph.js';
import { formatPattern, valueAt } from '../../core/path.js';
import { containsUnknown, sameValue } from '../../core/value.js';
import type { PlannedObject } from '../../plugin/provider-contract.js';
import type { StateObject } from '../../state/index.js';
import type { Difference } from '../diff.js';
import { ignoreChanges } from './ignore-changes.js';
import type { Refresher } from './refresh.js';
import type { Drift, PlannedResource } from './plan.js';

function isLeft(
  { path }: Difference,
  object: StateObject,
  planned: PlannedObject,
  part: 'inputs' | 'outputs',
): boolean {
  if (planned.action !== 'update') return planned.action === 'none';
  // The items of a set stand in other positions among the outputs, so a list is compared whole.
  const position = path.findIndex((step) => typeof step === 'number');
  const whole = position < 0 ? path : path.slice(0, position);
  const next = valueAt(planned[part], whole);
  if (containsUnknown(next)) return valueAt(planned.inputs, whole) === undefined;
  return (part === 'outputs' || next !== undefined) && sameValue(next, valueAt(object[part], whole));
}

/** What the program wants: its planned resources, or only their options in a run that plans nothing. */
export type DesiredState =
  { readonly resources: readonly PlannedResource[] } | { readonly options: ReadonlyMap<Address, ResourceOptions> };

/** Marks the outside changes that the next `up` will not undo. */
export function markLeftDrift(refresher: Refresher, wanted: DesiredState): Promise<Drift[]> {
  const kept = 'resources' in wanted ? wanted.resources.filter(({ action }) => action !== 'replace') : [];
  const all = refresher.drift;
  const plans = new Map(all.length > 0 ? kept.map(({ prior, planned }) => [prior?.key, planned]) : []);

  const planOf = async ({ inputs: recorded }: StateObject, prior: StateObject): Promise<PlannedObject | undefined> => {
    if ('resources' in wanted) return plans.get(prior.key);
    const { key: mark, address, providerType: type, generatedName } = prior;
    const { connection, provider } = refresher.accessTo(prior);
    const patterns = wanted.options.get(address)?.ignoreChanges;
    const inputs = ignoreChanges(recorded, prior.inputs, patterns, provider.resourceSchema(type));
    if (!inputs.ok) return undefined;
    const request = { type, address, inputs: inputs.value, prior, mark, generatedName };
    const answer = await refresher.limit(() =>
      connection.plan({ ...request, ignoreChanges: patterns?.map(formatPattern) }),
    );
    return answer.ok ? answer.value : undefined;
  };

  return Promise.all(
    all.map(async (drift) => {
      const { before, after } = drift;
      const planned = after && (await planOf(before, after));
      if (!after || !planned) return drift;
      const part = refresher.accessTo(after).provider.resourceSchema(after.providerType)?.settingsIn
        ? 'outputs'
        : 'inputs';
      const differences = drift.differences.map((one) => ({ ...one, left: isLeft(one, after, planned, part) }));
      return { ...drift, differences };
    }),
  );
}
