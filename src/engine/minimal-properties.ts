import { conformFields } from '../core/conform.js';
import { valueAt, type Path } from '../core/path.js';
import { entriesOf, isList, isMapping, mapChildren, mappingOf, type Mapping, type Value } from '../core/value.js';
import type { Planner, RealObject, TypeSchema } from '../plugin/provider-contract.js';

function without(value: Value, [step, ...rest]: Path): Value {
  if (rest.length > 0) return mapChildren(value, (child, key) => (key === step ? without(child, rest) : child));
  return isMapping(value) ? mappingOf(entriesOf(value).filter(([key]) => key !== step)) : value;
}

/**
 * The fewest properties that describe an existing object: each is left out if the provider then still plans no change.
 * The name stays, although it could be left out too, since a reader wants to see it.
 */
export async function minimalProperties(
  planner: Planner,
  type: string,
  schema: TypeSchema,
  prior: RealObject,
): Promise<Mapping> {
  const isEnough = async (properties: Mapping): Promise<boolean> => {
    const { value: inputs, problems } = conformFields(properties, schema.inputs, type);
    if (problems.length > 0) return false;
    const request = { type, address: 'imported', inputs, mark: '0'.repeat(20) };
    const kept = await planner.plan({ ...request, prior });
    if (!kept.ok || kept.value.action !== 'none') return false;
    const fresh = await planner.plan(request);
    return fresh.ok && fresh.value.generatedName === undefined;
  };

  let properties = prior.inputs;
  const prune = async (path: Path): Promise<void> => {
    const value = valueAt(properties, path);
    if (isList(value)) for (const index of value.keys()) await prune([...path, index]);
    for (const [key] of isMapping(value) ? entriesOf(value) : []) {
      const smaller = without(properties, [...path, key]) as Mapping;
      if (await isEnough(smaller)) properties = smaller;
      else await prune([...path, key]);
    }
  };
  await prune([]);
  return properties;
}
