import type { ResourceManagementClient } from '@azure/arm-resources';
import type { StorageManagementClient } from '@azure/arm-storage';
import type { TokenCredential } from '@azure/identity';
import type { ContainerClient } from '@azure/storage-blob';
import { noteDoubt } from './doubt.js';

/** What every call is handed. Each SDK loads on first use. */
export interface Azure {
  /** In lower case. */
  readonly subscription: string;
  /** The first pause between tries or polls, in milliseconds. */
  readonly interval: number;
  /** The resource group of each storage account seen so far. An entry may be out of date. */
  readonly accountGroups: Map<string, string>;
  resources(): Promise<ResourceManagementClient>;
  storage(): Promise<StorageManagementClient>;
  /** Reaches the blobs of a container, which Resource Manager does not show. */
  blobs(container: ContainerAccess): Promise<ContainerClient>;
}

export interface ContainerAccess {
  readonly account: string;
  readonly blobEndpoint: string;
  readonly name: string;
  /** Left out, the user's own sign-in is used. */
  readonly key: string | undefined;
}

export interface Destination {
  readonly subscription: string;
  readonly endpoint: string;
  /** Left out for an emulator on this computer, which gets a dummy token. */
  readonly credential?: TokenCredential;
}

const DUMMY_TOKEN = 'drystone-dummy-token';
const DUMMY_CREDENTIAL: TokenCredential = {
  getToken: () => Promise.resolve({ token: DUMMY_TOKEN, expiresOnTimestamp: Number.MAX_SAFE_INTEGER }),
};

function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => (loading ??= load());
}

export function azureAt({ subscription, endpoint, credential }: Destination): Azure {
  const local = credential === undefined;
  const interval = local ? 2 : 1000;
  const options = {
    endpoint,
    // This has a default of its own, the public cloud, whatever `endpoint` says.
    $host: endpoint,
    allowInsecureConnection: local,
    retryOptions: { maxRetries: 6, retryDelayInMs: interval, maxRetryDelayInMs: 16 * interval },
    userAgentOptions: { userAgentPrefix: 'drystone' },
  };

  function prepare<Client extends Pick<StorageManagementClient, 'pipeline'>>(client: Client): Client {
    client.pipeline.addPolicy(noteDoubt, { afterPhase: 'Retry' });
    if (!local) return client;
    // The SDK sends no token over http, and would pass loopback traffic to the proxy in HTTPS_PROXY.
    client.pipeline.removePolicy({ name: 'bearerTokenAuthenticationPolicy' });
    client.pipeline.removePolicy({ name: 'proxyPolicy' });
    client.pipeline.addPolicy({
      name: 'dummyToken',
      sendRequest(request, next) {
        request.headers.set('Authorization', `Bearer ${DUMMY_TOKEN}`);
        return next(request);
      },
    });
    return client;
  }

  return {
    subscription,
    interval,
    accountGroups: new Map(),
    resources: once(async () => {
      const sdk = await import('@azure/arm-resources');
      return prepare(new sdk.ResourceManagementClient(credential ?? DUMMY_CREDENTIAL, subscription, options));
    }),
    storage: once(async () => {
      const sdk = await import('@azure/arm-storage');
      return prepare(new sdk.StorageManagementClient(credential ?? DUMMY_CREDENTIAL, subscription, options));
    }),
    async blobs({ account, blobEndpoint, name, key }) {
      const sdk = await import('@azure/storage-blob');
      // Only a subclass can reach this SDK's pipeline.
      class PreparedClient extends sdk.ContainerClient {
        prepared(): this {
          prepare(this.storageClientContext);
          return this;
        }
      }
      // An emulator's accounts have addresses that look real, and must never be called.
      const url = (local ? `${endpoint}/${account}/` : blobEndpoint) + name;
      const signer = key === undefined ? credential : new sdk.StorageSharedKeyCredential(account, key);
      const { maxRetries, ...delays } = options.retryOptions;
      return new PreparedClient(url, signer, { retryOptions: { maxTries: maxRetries + 1, ...delays } }).prepared();
    },
  };
}
