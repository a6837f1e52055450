/** StorageAccountCreateParameters and StorageAccountUpdateParameters, with the names that they have on the wire. */
import type { JsonObject } from '../../../../src/plugin/index.js';
import { oneOf, type Fields } from './read-body.js';
import type { Labels } from './records.js';

const IP_RULE: Fields = { value: 'string', action: oneOf('Allow') };

const UPDATE_PROPERTIES: Fields = {
  accessTier: oneOf('Hot', 'Cool', 'Cold', 'Premium'),
  allowBlobPublicAccess: 'boolean',
  allowCrossTenantReplication: 'boolean',
  allowedCopyScope: oneOf('PrivateLink', 'AAD'),
  allowSharedKeyAccess: 'boolean',
  azureFilesIdentityBasedAuthentication: 'object',
  customDomain: { name: 'string', useSubDomainName: 'boolean' },
  defaultToOAuthAuthentication: 'boolean',
  dnsEndpointType: oneOf('Standard', 'AzureDnsZone'),
  dualStackEndpointPreference: 'object',
  enableExtendedGroups: 'boolean',
  encryption: 'object',
  geoPriorityReplicationStatus: 'object',
  immutableStorageWithVersioning: 'object',
  isLocalUserEnabled: 'boolean',
  isSftpEnabled: 'boolean',
  keyPolicy: { keyExpirationPeriodInDays: 'integer' },
  largeFileSharesState: oneOf('Disabled', 'Enabled'),
  minimumTlsVersion: oneOf('TLS1_0', 'TLS1_1', 'TLS1_2'),
  networkAcls: {
    bypass: 'string',
    defaultAction: oneOf('Allow', 'Deny'),
    ipRules: [IP_RULE],
    ipv6Rules: [IP_RULE],
    resourceAccessRules: [{ tenantId: 'string', resourceId: 'string' }],
    virtualNetworkRules: [{ id: 'string', action: oneOf('Allow'), state: 'string' }],
  },
  publicNetworkAccess: oneOf('Enabled', 'Disabled', 'SecuredByPerimeter'),
  routingPreference: 'object',
  sasPolicy: 'object',
  supportsHttpsTrafficOnly: 'boolean',
};

export const ACCOUNT_UPDATE: Fields = {
  sku: { name: 'string' },
  kind: oneOf('Storage', 'StorageV2', 'BlobStorage', 'FileStorage', 'BlockBlobStorage'),
  tags: 'labels',
  identity: 'object',
  zones: ['string'],
  placement: 'object',
  properties: UPDATE_PROPERTIES,
};

export const ACCOUNT_CREATE: Fields = {
  ...ACCOUNT_UPDATE,
  location: 'string',
  extendedLocation: 'object',
  properties: { ...UPDATE_PROPERTIES, isHnsEnabled: 'boolean', isNfsV3Enabled: 'boolean' },
};

export type NetworkAcls = {
  readonly bypass?: string;
  readonly defaultAction?: string;
  readonly ipRules?: readonly { readonly value?: string }[];
  readonly virtualNetworkRules?: readonly { readonly id?: string }[];
};

export interface AccountBody {
  readonly sku?: { readonly name?: string };
  readonly kind?: string;
  readonly location?: string;
  readonly tags?: Labels;
  readonly properties?: JsonObject & { readonly networkAcls?: NetworkAcls };
}
