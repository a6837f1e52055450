import { azureCredential } from '../../../../src/cloud/azure/credential.js';
import { identityIn } from '../../../../src/cloud/azure/token-identity.js';
import { isLoopback } from '../../../../src/cloud/proxy.js';
import { ProviderError, type ConnectContext, type Connected } from '../../../../src/plugin/index.js';
import type { Settings } from '../settings.js';
import { azureAt, type Azure } from './azure.js';
import { defaultSubscription, subscriptionInEnvironment } from './default-subscription.js';
import { explainFailure } from './explain-failure.js';

/** Recorded instead of a sandbox's real address, which differs from run to run. */
export const SANDBOX_ENDPOINT = 'sandbox';
const PUBLIC_CLOUD = 'https://management.azure.com';
const DUMMY_SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';

function parseEndpoint(endpoint: string): URL {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url && (url.protocol === 'https:' || isLoopback(url))) return url;
  throw new ProviderError(`the endpoint "${endpoint}" cannot be used`, {
    code: 'invalid-value',
    path: ['endpoint'],
    hint: 'Give an https address. Plain http is only for an emulator on this computer, such as http://127.0.0.1:8080.',
  });
}

export async function connect({
  config,
  env,
  sandboxUrl,
  signal,
}: ConnectContext<Settings>): Promise<Connected<Azure>> {
  const given = config.subscription?.toLowerCase();
  if (sandboxUrl !== undefined) {
    const subscription = given ?? DUMMY_SUBSCRIPTION;
    return {
      client: azureAt({ subscription, endpoint: sandboxUrl }),
      place: { subscription, endpoint: SANDBOX_ENDPOINT },
    };
  }

  const { origin: endpoint, protocol } = parseEndpoint(config.endpoint ?? PUBLIC_CLOUD);
  if (protocol === 'http:') {
    const subscription = given ?? subscriptionInEnvironment(env) ?? DUMMY_SUBSCRIPTION;
    return { client: azureAt({ subscription, endpoint }), place: { subscription, endpoint } };
  }

  const subscription = given ?? (await defaultSubscription(env));
  const credential = azureCredential(env, subscription);
  // Signing in now gives one message about missing credentials, instead of one for each resource.
  const access = await credential.getToken(`${endpoint}/.default`, { abortSignal: signal }).catch((thrown: unknown) => {
    throw signal.aborted ? thrown : explainFailure(thrown, 'sign in', false);
  });
  return {
    client: azureAt({ subscription, endpoint, credential, env }),
    identity: identityIn(access?.token),
    place: endpoint === PUBLIC_CLOUD ? { subscription } : { subscription, endpoint },
  };
}
