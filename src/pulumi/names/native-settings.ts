/** The settings of Pulumi's native providers, under the names that the built-in providers have for them. */
import { valueAt } from '../../core/path.js';
import { entriesOf, mappingOf, reveal, type Mapping, type Value } from '../../core/value.js';

/** These only steer Pulumi's own checks and messages. */
const WITHOUT_EFFECT = /^(?:skip(?!Update)|suppress|enableServerSideApply$|disablePulumiPartnerId$|partnerId$)/;

function renamed(pack: string, name: string, value: Value): [string, Value] {
  const plain = reveal(value);
  if (pack === 'azure-native' && name === 'subscriptionId') return ['subscription', value];
  if (pack === 'aws-native' && name === 'defaultTags') return [name, valueAt(value, ['tags']) ?? null];
  // Pulumi takes the contents of a kubeconfig, or its path.
  const isPath = name === 'kubeconfig' && typeof plain === 'string' && !/[\n{\0]/.test(plain);
  return [isPath ? 'kubeconfigFile' : name, value];
}

export function nativeSettings(pack: string, given: Mapping): Mapping {
  const kept = entriesOf(given).filter(([name]) => !WITHOUT_EFFECT.test(name));
  return mappingOf(kept.map(([name, value]) => renamed(pack, name, value)));
}
