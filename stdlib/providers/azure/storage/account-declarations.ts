import type { Declaration, Declarations, InferFields } from '../../../../src/plugin/index.js';
import { forceDestroyInput } from '../force-destroy.js';
import { TAGS_INPUT } from '../labels.js';
import { LOCATION_INPUT } from '../location.js';
import { GROUP_NAME } from '../resources/group-name.js';
import { ACCOUNT_NAME } from './account-name.js';
import { NETWORK_RULES_INPUT } from './network-rules.js';

/** Azure's spelling: `1.2` is `TLS1_2`. */
export function tlsName(version: string): string {
  return version.replace(/^1\./, 'TLS1_');
}

export const ACCOUNT_INPUTS = {
  name: {
    ...ACCOUNT_NAME,
    optional: true,
    description: 'Its name, unique across all of Azure. Left out, one is made.',
  },
  resourceGroup: {
    ...GROUP_NAME,
    reference: 'name',
    description: 'The resource group that it lives in: its name, or the group itself.',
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
      'Speed and redundancy. LRS keeps copies in one data centre and ZRS in three; G adds a second region, and RA lets you read there. A change to or from Premium or zones (Z) replaces the account.',
  },
  kind: {
    type: 'string',
    default: 'StorageV2',
    allowed: ['StorageV2', 'BlockBlobStorage', 'FileStorage', 'BlobStorage', 'Storage'],
    description:
      'What it can hold. StorageV2 holds everything; BlockBlobStorage (containers) and FileStorage (shares) need a Premium sku. BlobStorage and Storage are retired: no new account can have them, and a change from them to StorageV2 is made in place. Any other change replaces the account.',
  },
  accessTier: {
    type: 'string',
    optional: true,
    allowed: ['Hot', 'Cool', 'Cold'],
    description:
      'The default tier of blobs: colder is cheaper to keep and dearer to read. Left out, it is Hot. Premium accounts have none.',
  },
  hierarchicalNamespace: {
    type: 'boolean',
    default: false,
    replaces: true,
    description: 'Gives containers real folders, which makes the account a data lake (Data Lake Storage).',
  },
  httpsOnly: { type: 'boolean', default: true, description: 'Refuses connections that are not encrypted.' },
  minimumTlsVersion: {
    type: 'string',
    default: '1.2',
    allowed: ['1.2', '1.1', '1.0', 'TLS1_2', 'TLS1_1', 'TLS1_0'],
    canonical: tlsName,
    description: 'The oldest version of TLS, the encryption of connections, that it accepts.',
  },
  allowAnonymousAccess: {
    type: 'boolean',
    default: false,
    description: 'Lets its containers be opened to anyone, each through its own anonymousAccess.',
  },
  allowKeyAccess: {
    type: 'boolean',
    default: true,
    description: "Accepts the account's keys. Switched off, only Microsoft Entra identities can reach the data.",
  },
  publicNetworkAccess: {
    type: 'boolean',
    default: true,
    description:
      'Answers on the internet, to those who have credentials. Switched off, only private endpoints reach it.',
  },
  networkRules: NETWORK_RULES_INPUT,
  tags: TAGS_INPUT,
  forceDestroy: forceDestroyInput('containers, shares, queues or tables that this stack does not manage'),
} as const satisfies Declarations;

const ENDPOINT = { type: 'string', optional: true, from: ['name', 'kind'] } as const satisfies Declaration;
const KEY = { type: 'string', secret: true, stable: true } as const satisfies Declaration;

export const ACCOUNT_OUTPUTS = {
  blobEndpoint: { ...ENDPOINT, description: 'The address of its containers, if its kind has them.' },
  dataLakeEndpoint: { ...ENDPOINT, description: 'The address of its containers as a data lake, if its kind has them.' },
  fileEndpoint: { ...ENDPOINT, description: 'The address of its file shares, if its kind has them.' },
  queueEndpoint: { ...ENDPOINT, description: 'The address of its queues, if its kind has them.' },
  tableEndpoint: { ...ENDPOINT, description: 'The address of its tables, if its kind has them.' },
  webEndpoint: { ...ENDPOINT, description: 'The address of its static website, if its kind can have one.' },
  primaryKey: { ...KEY, description: 'The first key, which gives full access to the data.' },
  secondaryKey: { ...KEY, description: 'The second key, to use while the first is being renewed.' },
  connectionString: { ...KEY, description: "The account's name, address and first key, as applications take them." },
} as const satisfies Declarations;

export type AccountInputs = InferFields<typeof ACCOUNT_INPUTS>;
export type AccountOutputs = InferFields<typeof ACCOUNT_OUTPUTS>;
