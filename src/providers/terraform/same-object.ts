import { reveal, sameValue } from '../../core/value.js';
import type { Fact, RealObject } from '../../plugin/provider-contract.js';
import { fixedDifferences } from './request-plan.js';
import { isStateOnly } from './facts/known-providers.js';
import { scopeOf } from './facts/naming.js';
import { catchFailure } from '../catch-failure.js';
import { restore, unseal, type ResourceType, type Stored } from './stored-object.js';

/**
 * Tells whether two records with one id are the same real object. It compares a globally unique value if there
 * is one, and otherwise asks for a plan.
 */
export async function sameObject(type: ResourceType, a: RealObject, b: RealObject): Promise<Fact> {
  if (isStateOnly(type.client.launch.source)) return sameValue(a.outputs, b.outputs);
  const unique = ['arn', 'self_link'].find((name) => [a, b].every(({ outputs }) => reveal(outputs[name] ?? null)));
  if (unique && !type.shape.fields.get(unique)?.required) return sameValue(a.outputs[unique], b.outputs[unique]);

  const [one, other] = [a, b].map((object) => object.private && unseal<Stored>(object.private).identity);
  if (one && one.version === other?.version) return sameValue(one.data, other.data);

  const namesParent = (key: string): boolean => type.shape.fields.get(key)?.required || scopeOf(type).includes(key);
  if (!type.client.configured) {
    // An unconfigured provider cannot plan, so every required name is taken to be immutable. A document, such as a
    // policy, is not a name.
    const isName = (key: string): boolean =>
      namesParent(key) && /^[^\s{}]+$/.test(JSON.stringify(reveal(a.inputs[key] ?? {})));
    return Object.keys(a.inputs).some((key) => isName(key) && !sameValue(a.inputs[key], b.inputs[key]))
      ? false
      : 'unknown';
  }
  const differences = await catchFailure([], async () => fixedDifferences(type, await restore(type, a), b.inputs));
  if (!differences.ok) return 'unknown';
  if (differences.value.some(([key]) => namesParent(String(key)))) return false;
  return differences.value.length === 0 || 'unknown';
}
