import { seededKey } from '../../deploy/seeded-key.js';
import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Planner } from '../../plugin/provider-contract.js';
import { overriding } from '../../project/plugins/overriding.js';
import { mapAnswer, wrapProviders } from '../../project/plugins/wrap-providers.js';

/**
 * Makes the name that is generated for a new object depend on `seed` and its address alone, so that it stays the same
 * from one plan to the next, and in the apply.
 */
export function withStableNames(loader: PluginLoader, seed: string): PluginLoader {
  const stable = <T extends Planner>(planner: T): T => {
    const plan: Planner['plan'] = (request) =>
      planner.plan(request.prior ? request : { ...request, mark: seededKey(seed, request.address) });
    return overriding(planner, { plan } as Partial<T>);
  };
  return wrapProviders(loader, (provider) =>
    overriding(provider, {
      offline: (config, context) => stable(provider.offline(config, context)),
      connect: async (config, context) => mapAnswer(await provider.connect(config, context), stable),
    }),
  );
}
