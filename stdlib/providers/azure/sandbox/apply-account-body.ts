import { isIPv4 } from 'node:net';
import type { JsonObject } from '../../../../src/plugin/index.js';
import type { AccountBody, NetworkAcls } from './account-spec.js';
import { checkTags } from './common-fields.js';
import type { Account } from './records.js';
import { Refusal } from './replies.js';

const LOCAL = ['Standard_LRS', 'Standard_GRS', 'Standard_RAGRS'];
const ZONAL = ['Standard_ZRS', 'Standard_GZRS', 'Standard_RAGZRS'];
const PREMIUM = ['Premium_LRS', 'Premium_ZRS'];
const SKUS_OF_KIND = new Map([
  ['StorageV2', [...LOCAL, ...ZONAL, ...PREMIUM]],
  ['Storage', [...LOCAL, ...ZONAL, ...PREMIUM]],
  ['BlobStorage', LOCAL],
  ['BlockBlobStorage', PREMIUM],
  ['FileStorage', PREMIUM],
]);

function invalid(field: string): Refusal {
  return new Refusal(400, 'InvalidValuesForRequestParameters', `Values for request parameters are invalid: ${field}.`);
}

function readOnly(field: string): Refusal {
  const message = `The property '${field}' was specified in the input, but it cannot be updated as it is read-only.`;
  return new Refusal(400, 'AccountPropertyCannotBeUpdated', message);
}

function isPublicRange(value: string): boolean {
  const [address = '', bits = '0', ...rest] = value.split('/');
  const [first, second = 0] = address.split('.').map(Number);
  const reserved = first === 10 || (first === 172 && second >> 4 === 1) || (first === 192 && second === 168);
  return isIPv4(address) && !reserved && rest.length === 0 && /^\d+$/.test(bits) && Number(bits) <= 30;
}

/** A list that the request leaves out stays as it was. */
function mergeAcls(current: JsonObject, acls: NetworkAcls): JsonObject {
  if (acls.defaultAction === undefined) throw invalid('networkAcls.defaultAction');
  if (acls.ipRules?.some(({ value = '' }) => !isPublicRange(value))) throw invalid('networkAcls.ipRule[*].value');
  if (acls.virtualNetworkRules?.some(({ id = '' }) => !/\/virtualNetworks\/[^/]+\/subnets\/[^/]+$/i.test(id))) {
    throw invalid('networkAcls.virtualNetworkRules[*].id');
  }
  const asked = acls.bypass?.split(',').map((part) => part.trim());
  const bypass = ['Logging', 'Metrics', 'AzureServices'].filter((name) => asked?.includes(name));
  if (asked && acls.bypass !== 'None' && bypass.length !== asked.length) throw invalid('networkAcls.bypass');
  return {
    ...current,
    ...acls,
    ...(asked && { bypass: bypass.join(', ') || 'None' }),
    ...(acls.ipRules && { ipRules: acls.ipRules.map((rule) => ({ ...rule, action: 'Allow' })) }),
    ...(acls.virtualNetworkRules && {
      virtualNetworkRules: acls.virtualNetworkRules.map((rule) => ({ ...rule, action: 'Allow', state: 'Succeeded' })),
    }),
  };
}

/** What a new account has before its request is applied. */
export const DEFAULT_PROPERTIES: JsonObject = {
  allowCrossTenantReplication: false,
  minimumTlsVersion: 'TLS1_0',
  allowBlobPublicAccess: false,
  networkAcls: { ipv6Rules: [], bypass: 'AzureServices', virtualNetworkRules: [], ipRules: [], defaultAction: 'Allow' },
  supportsHttpsTrafficOnly: true,
};

export function checkChange(account: Account, { sku, kind = account.kind, properties = {} }: AccountBody): void {
  const to = sku?.name ?? account.sku;
  if (to !== account.sku && ![LOCAL, ZONAL].some((family) => family.includes(to) && family.includes(account.sku))) {
    const message = `Storage account type ${account.sku} cannot be changed to ${to}.`;
    throw new Refusal(400, 'StorageAccountTypeConversionNotAllowed', message);
  }
  const upgrade = kind === 'StorageV2' && ['Storage', 'BlobStorage'].includes(account.kind);
  if (kind !== account.kind && !upgrade) throw readOnly('kind');
  for (const field of ['isHnsEnabled', 'isNfsV3Enabled']) {
    if (field in properties && properties[field] !== (account.properties[field] ?? false)) throw readOnly(field);
  }
}

/** Tags are replaced as a set. Every property that the request leaves out keeps its value, for PUT and PATCH alike. */
export function applyAccountBody(account: Account, body: AccountBody): Account {
  const { kind = account.kind, tags = account.tags, properties: given = {} } = body;
  const sku = body.sku?.name ?? account.sku;
  checkTags(tags, 128);
  if (!SKUS_OF_KIND.get(kind)?.includes(sku)) {
    throw new Refusal(400, 'InvalidAccountType', `The SKU '${sku}' is not valid for an account of kind '${kind}'.`);
  }
  const tiered = !PREMIUM.includes(sku) && (kind === 'StorageV2' || kind === 'BlobStorage');
  if (given.accessTier !== undefined && (given.accessTier === 'Premium' ? kind !== 'BlockBlobStorage' : !tiered)) {
    throw new Refusal(400, 'InvalidAccessTier', 'The access tier is not allowed for this account kind.');
  }
  if (given.isHnsEnabled && !tiered && kind !== 'BlockBlobStorage') {
    throw new Refusal(400, 'FeatureNotSupportedForAccount', 'HierarchicalNamespace is not supported for the account.');
  }
  const properties = {
    ...(tiered && { accessTier: 'Hot' }),
    ...account.properties,
    ...given,
    ...(given.networkAcls && {
      networkAcls: mergeAcls(account.properties.networkAcls as JsonObject, given.networkAcls),
    }),
  };
  return { ...account, sku, kind, tags, properties };
}
