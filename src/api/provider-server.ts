/** A TypeScript provider as a Pulumi plugin. These functions run the provider's code in the calling process. */
import type { JsonObject } from '../core/value.js';
import type * as Feature from '../features/provider-server/index.js';
import type * as Server from '../features/provider-server/types.js';

const feature = (): Promise<typeof Feature> => import('../features/provider-server/index.js');

/** Serves the provider to Pulumi, on a free port of 127.0.0.1. */
export async function serveProvider(options: Server.ServeProviderOptions): Promise<Server.ProviderServer> {
  return (await feature()).serveProvider(options);
}

/** The schema from which Pulumi generates the provider's SDKs. */
export async function pulumiSchema(options: Server.PulumiPluginOptions): Promise<JsonObject> {
  return (await feature()).pulumiSchema(options);
}

/** Puts a script among Pulumi's plugins that serves the provider from where its file is now. */
export async function installPulumiPlugin(options: Server.InstallPluginOptions): Promise<Server.InstalledPlugin> {
  return (await feature()).installPulumiPlugin(options);
}
