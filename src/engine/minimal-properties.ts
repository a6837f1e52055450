import { conformFields } from '../core/conform.js';
import { valueAt, type Path } from '../core/path.js';
import { prune } from '../core/prune.js';
import { isUnknown, type Mapping } from '../core/value.js';
import type { Planner, RealObject, TypeSchema } from '../plugin/provider-contract.js';

/**
 * The fewest properties that describe an existing object: each is left out if the provider then still plans no change.
 * The name stays, although it could be left out too, since a reader wants to see it. So does a value that the service
 * would otherwise choose anew, such as a network's range, or a replacement would come out as another object.
 */
export async function minimalProperties(
  planner: Planner,
  type: string,
  schema: TypeSchema,
  prior: RealObject,
): Promise<Mapping> {
  const isEnough = async (properties: Mapping, leftOut: Path): Promise<boolean> => {
    const { value: inputs, problems } = conformFields(properties, schema.inputs, type);
    if (problems.length > 0) return false;
    const request = { type, address: 'imported', inputs, mark: '0'.repeat(20) };
    const kept = await planner.plan({ ...request, prior });
    if (!kept.ok || kept.value.action !== 'none') return false;
    const fresh = await planner.plan(request);
    return fresh.ok && fresh.value.generatedName === undefined && !isUnknown(valueAt(fresh.value.outputs, leftOut));
  };
  return prune(prior.inputs, isEnough);
}
