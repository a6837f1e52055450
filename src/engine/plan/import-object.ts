import type { Address } from '../../core/address.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { ResourceNode } from '../../core/graph.js';
import { formatPath } from '../../core/path.js';
import { listWords } from '../../core/spelling.js';
import { containsUnknown, type Mapping } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { Reducer, type ObjectKey, type State, type StateObject } from '../../state/index.js';
import { findDuplicate } from '../identity.js';
import { markResult } from '../secret-marks.js';
import type { Connected, Instances } from './instances.js';
import type { Decision, PlannedResource } from './plan.js';

const refuse = (problem: Diagnostic): Answer<never> => ({ ok: false, problems: [problem] });

/** The object that a resource's `import` option names, as it would be recorded. */
export async function importObject(
  node: ResourceNode,
  id: string,
  inputs: Mapping,
  key: ObjectKey,
  connected: Connected | undefined,
  signal: AbortSignal,
): Promise<Answer<StateObject>> {
  if (!connected) {
    return refuse({
      code: 'not-known-yet',
      message: `${node.id} cannot be imported while its provider's settings are not known`,
      hint: 'Deploy what the provider needs first, then add the import.',
    });
  }
  const type = node.providerType;
  const answer = await connected.connection.import({
    type,
    id,
    ...(!containsUnknown(inputs) && { inputs }),
    written: inputs,
    signal,
  });
  if (!answer.ok) return answer;
  if (!answer.value) {
    return refuse({
      code: 'not-found',
      message: `there is no ${node.type} with the id ${JSON.stringify(id)} to import`,
      hint: connected.binding.simulated
        ? "A sandbox has no real objects. To create one here, write: import: \"${stack = 'SANDBOX' ? null : 'ID'}\""
        : 'Check the id, or remove the option import to have a new one created.',
    });
  }
  const secretOutputs = node.options.additionalSecretOutputs;
  const real = markResult(answer.value, { inputs, config: connected.binding.config, secretOutputs });
  const outline = { key, address: node.id, type: node.type, providerType: type, provider: '', dependencies: [] };
  return { ok: true, value: { ...outline, ...real } };
}

/** Finds the imports whose object another resource already manages or imports. It maps each to that resource. */
export async function ownersOfImports(
  resources: readonly PlannedResource[],
  state: State,
  instances: Instances,
): Promise<Map<Address, Address>> {
  const owners = new Map<Address, Address>();
  let records: Reducer | undefined;
  for (const { node, prior, imported, planned } of resources) {
    const instance = imported && instances.get(node.provider);
    const connected = instance && (await instances.connect(instance));
    if (!connected || !prior) continue;
    records ??= new Reducer(state);
    const object = { ...prior, claim: planned.claim, provider: node.provider };
    const duplicate = await findDuplicate(records, connected, node.providerType, object);
    if (duplicate) owners.set(node.id, duplicate.object.address);
    records.apply({ kind: 'provider', provider: { ...connected.binding, key: node.provider } });
    records.apply({ kind: 'put', object });
  }
  return owners;
}

export function importWouldReplace(node: ResourceNode, { causes }: Decision): Diagnostic {
  const paths = causes.flatMap((cause) => (cause.kind === 'property' ? [cause.path] : []));
  const what = listWords(paths.map(formatPath).filter(Boolean)) || 'something';
  return {
    code: 'import-refused',
    message: `${node.id} cannot be imported: ${what} differs from the real object, and changing it would replace it`,
    hint: 'Make the properties match the real object, import it, and change them afterwards.',
    path: paths[0],
  };
}
