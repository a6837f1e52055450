import { ResourceManagementClient } from '@azure/arm-resources';
import { StorageManagementClient } from '@azure/arm-storage';
import { onTestFinished } from 'vitest';
import type { JsonObject, SandboxRequest, SandboxResponse } from '../../../src/plugin/index.js';
import { openProvider, type HarnessOptions } from '../../../src/testing/index.js';
import provider from '../../../stdlib/providers/azure/index.js';
import { resourceManager } from '../../../stdlib/providers/azure/sandbox/index.js';

export const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';
export const GROUP = 'theirs';
export const ACCOUNT = 'theirfiles';
export const GROUP_ID = `/subscriptions/${SUBSCRIPTION}/resourceGroups/${GROUP}`;
export const ACCOUNT_ID = `${GROUP_ID}/providers/Microsoft.Storage/storageAccounts/${ACCOUNT}`;
export const SUBNET = `${GROUP_ID}/providers/Microsoft.Network/virtualNetworks/main/subnets/apps`;
export const FAST = { updateIntervalInMs: 1 };

type Stub = (request: SandboxRequest) => SandboxResponse | undefined;

export function reply(status: number, body: object): SandboxResponse {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

export const refuse = (status: number, code: string, message = 'No.') => reply(status, { error: { code, message } });

export async function all<T>(items: AsyncIterable<T>) {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}

export async function open(options: HarnessOptions = {}) {
  const harness = await openProvider(provider, { name: 'azure', ...options });
  onTestFinished(() => harness.close());
  return harness;
}

/** The provider, and the vendor's own clients, on one emulator. `stub` answers in its place where it gives a reply. */
export async function startAzure(options: HarnessOptions = {}) {
  let stubbed: Stub | undefined;
  const azure = await open({
    sandbox: {
      ...resourceManager,
      handle: (request, store) => stubbed?.(request) ?? resourceManager.handle(request, store),
    },
    ...options,
  });
  const url = azure.url ?? '';

  function sdk<Client extends ResourceManagementClient | StorageManagementClient>(
    Class: new (credential: { getToken(): Promise<null> }, subscription: string, options: object) => Client,
    subscription = SUBSCRIPTION,
  ) {
    const settings = { endpoint: url, $host: url, allowInsecureConnection: true };
    const client = new Class({ getToken: () => Promise.resolve(null) }, subscription, settings);
    for (const name of ['bearerTokenAuthenticationPolicy', 'proxyPolicy']) client.pipeline.removePolicy({ name });
    client.pipeline.addPolicy({
      name: 'token',
      sendRequest(request, next) {
        request.headers.set('Authorization', 'Bearer test');
        return next(request);
      },
    });
    return client;
  }

  async function raw(method: string, path: string, body?: object) {
    const headers = { authorization: 'Bearer test', 'content-type': 'application/json' };
    const response = await fetch(`${url}/subscriptions/${SUBSCRIPTION}${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, ...((await response.json()) as object) };
  }

  return {
    azure,
    sdk,
    raw,
    resources: sdk(ResourceManagementClient),
    storage: sdk(StorageManagementClient),
    store: azure.storage,
    log: azure.requests,
    stub: (stub?: Stub) => void (stubbed = stub),
    /** The bodies that were sent with this method. */
    bodies: (method: string) => azure.requests.filter((request) => request.method === method).map(({ json }) => json),
    /** Stands for the services that hold files and messages, which Resource Manager only reports on. */
    fill: (key: string, usage: JsonObject) => {
      const child = azure.storage.get(`child/${key}`) as { properties: JsonObject };
      azure.storage.set(`child/${key}`, { ...child, properties: { ...child.properties, ...usage } });
    },
  };
}

/** With a group and an account that someone else made. */
export async function seeded(options: HarnessOptions = {}) {
  const world = await startAzure(options);
  await world.resources.resourceGroups.createOrUpdate(GROUP, { location: 'westeurope' });
  const body = { location: 'westeurope', sku: { name: 'Standard_LRS' }, kind: 'StorageV2' };
  await world.storage.storageAccounts.beginCreateAndWait(GROUP, ACCOUNT, body, FAST);
  world.log.length = 0;
  return world;
}
