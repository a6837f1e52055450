import type { LookupNode, ProviderNode } from '../core/graph.js';
import { hasPassword } from '../core/redaction.js';
import { mapChildren, reveal, secret, type Mapping } from '../core/value.js';
import type { Answer } from '../plugin/provider-contract.js';
import type { EngineContext } from './context.js';
import type { Connected } from './plan/instances.js';
import { valueOf } from './promises.js';
import { markLookup, markResult } from './secret-marks.js';

async function readExisting(
  node: LookupNode,
  id: string,
  { connection, binding }: Connected,
  signal: AbortSignal,
): Promise<Answer<Mapping>> {
  const answer = await connection.import({ type: node.providerType, id, signal });
  if (!answer.ok) return answer;
  if (answer.value)
    return { ok: true, value: valueOf(markResult(answer.value, { inputs: {}, config: binding.config })) };
  const message = `there is no ${node.type} with the id ${JSON.stringify(id)}`;
  const hint = binding.simulated ? 'A sandbox has only the objects that its own program has made.' : 'Check the id.';
  return { ok: false, problems: [{ code: 'not-found', message, hint }] };
}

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
  if (node.existing) return readExisting(node, reveal(inputs.id ?? '') as string, { connection, binding }, signal);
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
