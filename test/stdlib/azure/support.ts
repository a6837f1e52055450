import { ResourceManagementClient } from '@azure/arm-resources';
import { StorageManagementClient } from '@azure/arm-storage';
import { expect, onTestFinished, vi } from 'vitest';
import { openStack } from '../../../src/index.js';
import type { JsonObject, SandboxRequest, SandboxResponse } from '../../../src/plugin/index.js';
import { openProvider, type HarnessOptions } from '../../../src/testing/index.js';
import provider from '../../../stdlib/providers/azure/index.js';
import { resourceManager } from '../../../stdlib/providers/azure/sandbox/index.js';
import { tempFolder, writeFiles } from '../../support/folder.js';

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

/** A project on the emulator at `endpoint`. Each `write` replaces the resources of its program. */
export async function project(endpoint: string | undefined, resources: object) {
  const dir = tempFolder({ 'stacks/dev.yaml': '' });
  const providers = { azure: { config: { endpoint, subscription: SUBSCRIPTION, location: 'westeurope' } } };
  const write = (resources: object) =>
    writeFiles(dir, { 'drystone.yaml': JSON.stringify({ name: 'shop', providers, resources }, null, 2) });
  write(resources);
  return { dir, write, stack: await openStack({ dir }) };
}

const child = (type: string, path: string) => ({
  type: `azure:storage:${type}`,
  properties: { account: ACCOUNT, name: 'mine' },
  labels: 'metadata',
  path: `${ACCOUNT_ID}/${path}/mine`,
  body: (metadata: object) => ({ properties: { metadata } }),
});

/** One resource of each type. `body` is a request that makes it, or gives it these tags or metadata. */
const TYPES = [
  {
    type: 'azure:resources:ResourceGroup',
    properties: { name: 'mine' },
    labels: 'tags',
    path: GROUP_ID.replace(GROUP, 'mine'),
    body: (tags: object) => ({ location: 'westeurope', tags }),
  },
  {
    type: 'azure:storage:Account',
    properties: { resourceGroup: GROUP, name: 'mine' },
    labels: 'tags',
    path: ACCOUNT_ID.replace(ACCOUNT, 'mine'),
    body: (tags: object) => ({
      location: 'westeurope',
      sku: { name: 'Standard_LRS' },
      kind: 'StorageV2',
      tags,
      properties: { minimumTlsVersion: 'TLS1_2' },
    }),
  },
  child('Container', 'blobServices/default/containers'),
  { ...child('Share', 'fileServices/default/shares'), properties: { account: ACCOUNT, name: 'mine', quota: 102_400 } },
  child('Queue', 'queueServices/default/queues'),
];
export const EVERY_TYPE = TYPES.map((sample) => [sample.type, sample] as const);

/** A project with one resource, `it`, and the means to change the real one behind Drystone's back. */
export async function withOne({ type, properties, labels, path: id, body }: (typeof TYPES)[number], options = {}) {
  const world = await seeded();
  const program = (more = {}, options = {}) => ({ it: { type, properties: { ...properties, ...more }, options } });
  const url = `${world.azure.url}${id}?api-version=${id.includes('Microsoft.Storage') ? '2025-06-01' : '2025-04-01'}`;
  const headers = { authorization: 'Bearer test', 'content-type': 'application/json' };
  const send = (method: string, sent?: object) => fetch(url, { method, headers, body: JSON.stringify(sent) });
  /** The emulator ends a long operation, and frees a deleted name, after a few requests. */
  const until = (status: number, method: string, sent?: object) =>
    vi.waitFor(async () => expect((await send(method, sent)).status).toBe(status), { interval: 1, timeout: 10_000 });
  const real = async () => (await send('GET')).json() as Promise<Record<string, any>>;
  return {
    ...world,
    ...(await project(world.azure.url, program({}, options))),
    id,
    program,
    real,
    patch: (sent: object) => until(200, 'PATCH', sent),
    /** Makes it if it is not there. */
    label: (given: object) => until(200, 'PUT', body(given)),
    /** Undefined if it is gone. */
    labels: () => real().then((found) => found[labels] ?? found.properties?.[labels]),
    remove: () => send('DELETE').then(() => until(404, 'GET')),
  };
}
