import { error, Failure, hasErrors } from '../../../core/diagnostic.js';
import { identical, type Value } from '../../../core/value.js';
import type { Connected, EngineContext, Instances } from '../../../engine/index.js';
import type { ProviderBlock } from '../../../language/index.js';
import type { ProviderBinding, ProviderRecord } from '../../../state/index.js';

const settingsOf = ({ source, version, config, place }: ProviderBinding): Value => [
  source,
  version ?? null,
  config,
  place ?? null,
];

/** The record among `known` that has the same name and settings, or else a new one. */
export function recordOf(
  binding: ProviderBinding,
  known: readonly ProviderRecord[],
  context: EngineContext,
): ProviderRecord {
  const same = known.find((other) => other.name === binding.name && identical(settingsOf(other), settingsOf(binding)));
  return same ?? { ...binding, key: context.newKey() };
}

export async function connectDeclared(
  { name, nameSpan }: Pick<ProviderBlock, 'name'> & Partial<Pick<ProviderBlock, 'nameSpan'>>,
  instances: Instances,
): Promise<Connected> {
  const instance = instances.all().find(({ node }) => node.name === name);
  const connected = instance && (await instances.connect(instance));
  if (connected) return connected;
  const hint = 'Its settings must not wait for a lookup or a new resource while importing.';
  const unknown = error('import-refused', `the provider ${name} cannot be set up`, { hint, span: nameSpan });
  throw new Failure(hasErrors(instances.diagnostics) ? instances.diagnostics : unknown);
}
