import { accountId, type Account } from './records.js';

export function servicesOf({ kind, sku }: Pick<Account, 'kind' | 'sku'>): readonly string[] {
  if (kind === 'FileStorage') return ['file'];
  if (kind === 'BlockBlobStorage') return ['dfs', 'web', 'blob'];
  if (kind === 'BlobStorage') return ['dfs', 'blob', 'table'];
  const modern = kind === 'StorageV2';
  if (sku.startsWith('Premium')) return modern ? ['web', 'blob'] : ['blob'];
  return [...(modern ? ['dfs', 'web'] : []), 'blob', 'queue', 'table', 'file'];
}

function endpoints(host: string, services: readonly string[]): object {
  const address = (service: string): string =>
    `https://${host}.${service === 'web' ? 'z6.web' : service}.core.windows.net/`;
  return Object.fromEntries(services.map((service) => [service, address(service)]));
}

/** The account as a GET gives it, with what the service adds by itself. */
export function showAccount(account: Account): object {
  const { name, location, sku, kind, tags, created } = account;
  const services = servicesOf(account);
  const encrypted = { keyType: 'Account', enabled: true, lastEnabledTime: created };
  const ready = account.operation === undefined;
  const readable = services.filter((service) => service !== 'file');
  return {
    sku: { name: sku, tier: sku.startsWith('Premium') ? 'Premium' : 'Standard' },
    kind,
    id: accountId(account),
    name,
    type: 'Microsoft.Storage/storageAccounts',
    location,
    tags,
    properties: {
      keyCreationTime: { key1: created, key2: created },
      privateEndpointConnections: [],
      encryption: { services: { file: encrypted, blob: encrypted }, keySource: 'Microsoft.Storage' },
      ...account.properties,
      provisioningState: ready ? 'Succeeded' : 'Creating',
      creationTime: created,
      primaryLocation: location,
      ...(ready && { primaryEndpoints: endpoints(name, services), statusOfPrimary: 'available' }),
      ...(ready && sku.includes('_RA') && { secondaryEndpoints: endpoints(`${name}-secondary`, readable) }),
    },
  };
}
