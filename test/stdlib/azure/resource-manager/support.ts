import type { Json } from '../../../../src/plugin/index.js';
import type { ProviderHarness } from '../../../../src/testing/index.js';
import { GROUP, GROUP_ID } from '../support.js';

export const NETWORKS = 'Microsoft.Network/virtualNetworks';
export const SUBNETS = `${NETWORKS}/subnets`;
export const SERVERS = 'Microsoft.Sql/servers';
export const NETWORK_ID = `${GROUP_ID}/providers/${NETWORKS}/main`;
export const SPACE = { addressSpace: { addressPrefixes: ['10.0.0.0/16'] } };
export const PLACED = { resourceGroup: GROUP, name: 'main', location: 'westeurope' };

export const subnet = (name: string, at: number) => ({ name, properties: { addressPrefix: `10.0.${at}.0/24` } });
export const resource = (type: string, properties: object, options = {}) => ({ type, properties, options });

/** Someone else's client, which waits for its own changes. */
export function outsider({ url }: ProviderHarness) {
  const headers = { authorization: 'Bearer test', 'content-type': 'application/json', 'x-outsider': 'yes' };
  const send = (method: string, id: string, body?: object) =>
    fetch(`${url}${id}?api-version=2020-01-01`, { method, headers, body: JSON.stringify(body) });
  async function get(id: string): Promise<any> {
    const reply = await send('GET', id);
    const body = (await reply.json()) as { properties?: { provisioningState?: string } };
    if (body.properties?.provisioningState?.endsWith('ing')) return get(id);
    return reply.ok ? body : undefined;
  }
  async function change(method: string, id: string, body?: object): Promise<void> {
    const reply = await send(method, id, body);
    if ((await reply.text()).includes('AnotherOperationInProgress')) return change(method, id, body);
    if (!reply.ok) throw new Error(`${method} ${id} gave ${reply.status}`);
    await get(id);
  }
  return {
    get,
    put: (id: string, body: object) => change('PUT', id, body),
    remove: (id: string) => change('DELETE', id),
    async edit(id: string, edit: (body: any) => void) {
      const body = await get(id);
      edit(body);
      await change('PUT', id, body);
    },
  };
}

/** Makes the operations that are under way end as failed. */
export function failOperations({ storage }: ProviderHarness) {
  for (const key of storage.keys('any-operation/')) {
    const operation = storage.get(key) as Record<string, Json>;
    if (operation.pollsLeft !== 0) storage.set(key, { ...operation, failure: 'There is no capacity.' });
  }
}
