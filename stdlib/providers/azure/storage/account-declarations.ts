import type { Declaration, Declarations, InferFields } from '../../../../src/plugin/index.js';
import { forceDestroyInput } from '../force-destroy.js';
import { TAGS_INPUT } from '../labels.js';
import { LOCATION_INPUT } from '../location.js';
import { GROUP_NAME } from '../resources/group-name.js';
import { ACCOUNT_NAME } from './account-name.js';
import { NETWORK_RULES_INPUT } from './network-rules.js';

/** Azure writes `1.2` as `TLS1_2`. */
export function tlsName(version: string): string {
  return version.replace(/^1\./, 'TLS1_');
}

export const ACCOUNT_INPUTS = {
  name: {
    ...ACCOUNT_NAME,
    optional: true,
    description: 'The account name, which must be unique across all of Azure. Generated if left out.',
  },
  resourceGroup: {
    ...GROUP_NAME,
    reference: 'name',
    description: 'The resource group of the account: a name, or a reference to the group.',
  },
  location: LOCATION_INPUT,
  sku: {
    type: 'string',
    default: 'Standard_LRS',
    allowed: [
      'Standard_LRS',
      'Standard_GRS',
      'Standard_RAGRS',
      'Standard_ZRS',
      'Standard_GZRS',
      'Standard_RAGZRS',
      'Premium_LRS',
      'Premium_ZRS',
    ],
    description:
      'The performance tier and redundancy. LRS keeps copies in one data centre, and ZRS in three zones. GRS and GZRS add a second region, which RAGRS and RAGZRS let you read from. A change to or from Premium or zone redundancy replaces the account.',
  },
  kind: {
    type: 'string',
    default: 'StorageV2',
    allowed: ['StorageV2', 'BlockBlobStorage', 'FileStorage', 'BlobStorage', 'Storage'],
    description:
      'The account type. StorageV2 supports every storage service. BlockBlobStorage (containers) and FileStorage (shares) need a Premium sku. BlobStorage and Storage are retired: no new account can have them, and a change from them to StorageV2 is made in place. Any other change replaces the account.',
  },
  accessTier: {
    type: 'string',
    optional: true,
    allowed: ['Hot', 'Cool', 'Cold'],
    description:
      'The default access tier for blobs. Colder tiers cost less for storage and more for reads. Defaults to Hot. Premium accounts have no access tier.',
  },
  hierarchicalNamespace: {
    type: 'boolean',
    default: false,
    replaces: true,
    description: 'Whether the account uses Data Lake Storage, which gives containers real folders.',
  },
  httpsOnly: { type: 'boolean', default: true, description: 'Whether the account refuses unencrypted connections.' },
  minimumTlsVersion: {
    type: 'string',
    default: '1.2',
    allowed: ['1.2', '1.1', '1.0', 'TLS1_2', 'TLS1_1', 'TLS1_0'],
    canonical: tlsName,
    description: 'The oldest TLS version that clients may use to encrypt their connections.',
  },
  allowAnonymousAccess: {
    type: 'boolean',
    default: false,
    description: 'Whether containers may allow public access. Each container must also set anonymousAccess.',
  },
  allowKeyAccess: {
    type: 'boolean',
    default: true,
    description:
      "Whether the account's keys can be used. If false, only Microsoft Entra identities can reach the data.",
  },
  publicNetworkAccess: {
    type: 'boolean',
    default: true,
    description:
      'Whether the account can be reached from the internet, with credentials. If false, only private endpoints can reach it.',
  },
  networkRules: NETWORK_RULES_INPUT,
  tags: TAGS_INPUT,
  forceDestroy: forceDestroyInput('containers, shares, queues or tables that this stack does not manage'),
} as const satisfies Declarations;

const ENDPOINT = { type: 'string', optional: true, from: ['name', 'kind'] } as const satisfies Declaration;
const KEY = { type: 'string', secret: true, stable: true } as const satisfies Declaration;

export const ACCOUNT_OUTPUTS = {
  blobEndpoint: { ...ENDPOINT, description: 'The URL of the blob service, if the account has one.' },
  dataLakeEndpoint: { ...ENDPOINT, description: 'The URL of the Data Lake Storage service, if the account has one.' },
  fileEndpoint: { ...ENDPOINT, description: 'The URL of the file service, if the account has one.' },
  queueEndpoint: { ...ENDPOINT, description: 'The URL of the queue service, if the account has one.' },
  tableEndpoint: { ...ENDPOINT, description: 'The URL of the table service, if the account has one.' },
  webEndpoint: { ...ENDPOINT, description: 'The URL of the static website, if the account supports one.' },
  primaryKey: { ...KEY, description: 'The primary access key, which gives full access to the data.' },
  secondaryKey: { ...KEY, description: 'The secondary access key, for use while you rotate the primary key.' },
  connectionString: {
    ...KEY,
    description: "The connection string for applications, with the account's name, endpoint and primary key.",
  },
} as const satisfies Declarations;

export type AccountInputs = InferFields<typeof ACCOUNT_INPUTS>;
export type AccountOutputs = InferFields<typeof ACCOUNT_OUTPUTS>;
