import type { LookupNode, ProviderNode } from '../core/graph.js';
import { hasPassword } from '../core/redaction.js';
import { mapChildren, secret, type Mapping } from '../core/value.js';
import type { Answer } from '../plugin/provider-contract.js';
import type { EngineContext } from './context.js';
import type { Connected } from './plan/instances.js';
import { markLookup } from './secret-marks.js';

/**
 * Runs a lookup. A sandbox simulates one that has `sandboxOutputs` or would use the network, even if the rest of its
 * provider is not simulated.
 */
export async function lookUp(
  node: LookupNode,
  inputs: Mapping,
  { connection, binding, allowInSandbox }: Connected & Pick<ProviderNode, 'allowInSandbox'>,
  { sandbox, connections, redactor, signal }: EngineContext,
): Promise<Answer<Mapping>> {
  const { providerType: type, sandboxOutputs } = node;
  const isSimulated =
    sandbox &&
    !allowInSandbox &&
    (sandboxOutputs || (await connections.providerOf(binding))?.lookupSchema(type)?.escapesSandbox?.(inputs));
  const chosen: Answer<typeof connection> = isSimulated
    ? await connections.connect({ ...binding, simulated: true })
    : { ok: true, value: connection };
  const answer = chosen.ok ? await chosen.value.lookup({ type, inputs, sandboxOutputs, signal }) : chosen;
  if (!answer.ok) return answer;
  // The value repeats the inputs, where an address may have been written with its password.
  const value = mapChildren(markLookup(answer.value, inputs, binding.config, redactor), (part, name) =>
    typeof part === 'string' && part === inputs[name] && hasPassword(part) ? secret(part) : part,
  );
  return { ok: true, value: value as Mapping };
}
