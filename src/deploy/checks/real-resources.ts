import type { Address } from '../../core/address.js';
import type { EngineContext, Plan } from '../../engine/index.js';
import type { SimulatedProvider } from '../../report/report.js';
import type { ProviderBinding, State } from '../../state/index.js';

/** The resources of a sandbox stack that nothing emulates or simulates. A provider's block may be gone by the time of a delete. */
export async function realResources(
  plan: Plan,
  state: State,
  { sandbox, connections }: EngineContext,
): Promise<Set<Address>> {
  const real = new Set<Address>();
  if (!sandbox) return real;
  const note = async (address: Address, type: string, binding: ProviderBinding | undefined): Promise<void> => {
    const provider = binding && !binding.simulated && (await connections.providerOf(binding));
    if (!provider) return;
    const schema = provider.resourceSchema(type);
    if (schema?.escapesSandbox || (!provider.sandbox && !schema?.stateOnly)) real.add(address);
  };
  for (const [address, { node }] of plan.resources)
    await note(address, node.providerType, plan.providers.get(node.provider));
  for (const { address, providerType, provider } of [
    ...state.objects,
    ...Array.from(plan.deletions.values(), ({ object }) => object),
  ])
    await note(
      address,
      providerType,
      plan.recordBindings.get(provider) ?? state.providers.find(({ key }) => key === provider),
    );
  return real;
}

export async function simulatedProviders(plan: Plan, { connections }: EngineContext): Promise<SimulatedProvider[]> {
  const found = new Map<string, SimulatedProvider>();
  for (const binding of [...plan.providers.values(), ...plan.recordBindings.values()]) {
    const { name, simulated } = binding;
    if (simulated) found.set(name, { name, approximate: !(await connections.providerOf(binding))?.simulator?.exact });
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
