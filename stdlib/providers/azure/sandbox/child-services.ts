/** How containers, shares, queues and tables differ from each other. */
import type { JsonObject } from '../../../../src/plugin/index.js';
import { oneOf, type Fields } from './read-body.js';
import type { Account, Child } from './records.js';
import { Refusal } from './replies.js';

export interface ChildService {
  /** The first word of its error codes. */
  readonly noun: string;
  readonly endpoint: string;
  readonly path: string;
  readonly name: RegExp;
  readonly properties: Fields;
  /** The spec lets a PUT or PATCH come without a body. */
  readonly optionalBody?: true;
  readonly createdStatus: number;
  readonly deletedStatus: number;
  /** The code for a name that was deleted a moment ago. */
  readonly beingDeleted: string;
  defaults(account: Account): JsonObject;
  /** `before` is left out for a new one. */
  check?(given: JsonObject, account: Account, before: JsonObject | undefined): void;
  show(child: Child, query: URLSearchParams): JsonObject;
}

const DNS_NAME = /^(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*$/;

const containers: ChildService = {
  noun: 'Container',
  endpoint: 'blob',
  path: 'blobServices/default/containers',
  name: new RegExp(`${DNS_NAME.source}|^\\$(web|root)$`),
  properties: {
    defaultEncryptionScope: 'string',
    denyEncryptionScopeOverride: 'boolean',
    enableNfsV3AllSquash: 'boolean',
    enableNfsV3RootSquash: 'boolean',
    immutableStorageWithVersioning: { enabled: 'boolean' },
    metadata: 'labels',
    publicAccess: oneOf('Container', 'Blob', 'None'),
  },
  createdStatus: 201,
  deletedStatus: 200,
  beingDeleted: 'ContainerOperationFailure',
  defaults: () => ({
    defaultEncryptionScope: '$account-encryption-key',
    denyEncryptionScopeOverride: false,
    publicAccess: 'None',
  }),
  check({ publicAccess = 'None' }, account) {
    if (publicAccess === 'None' || account.properties.allowBlobPublicAccess) return;
    throw new Refusal(409, 'PublicAccessNotPermitted', 'Public access is not permitted on this storage account.');
  },
  show: ({ properties, modified }) => ({
    deleted: false,
    remainingRetentionDays: 0,
    ...properties,
    leaseStatus: 'Unlocked',
    leaseState: 'Available',
    lastModifiedTime: modified,
    legalHold: { hasLegalHold: false, tags: [] },
    hasImmutabilityPolicy: false,
    hasLegalHold: false,
  }),
};

const shares: ChildService = {
  noun: 'Share',
  endpoint: 'file',
  path: 'fileServices/default/shares',
  name: DNS_NAME,
  properties: {
    accessTier: oneOf('TransactionOptimized', 'Hot', 'Cool', 'Premium'),
    enabledProtocols: oneOf('SMB', 'NFS'),
    fileSharePaidBursting: 'object',
    metadata: 'labels',
    provisionedBandwidthMibps: 'integer',
    provisionedIops: 'integer',
    rootSquash: oneOf('NoRootSquash', 'RootSquash', 'AllSquash'),
    shareQuota: 'integer',
    signedIdentifiers: ['object'],
  },
  createdStatus: 201,
  deletedStatus: 200,
  beingDeleted: 'ShareBeingDeleted',
  defaults: ({ kind }) => ({
    accessTier: kind === 'FileStorage' ? 'Premium' : 'TransactionOptimized',
    shareQuota: 102_400,
    shareUsageBytes: 0,
  }),
  check({ shareQuota, accessTier, enabledProtocols }, { kind }, before) {
    const premium = kind === 'FileStorage';
    const faults = {
      shareQuota: typeof shareQuota === 'number' && (shareQuota < (premium ? 100 : 1) || shareQuota > 102_400),
      accessTier: accessTier !== undefined && (accessTier === 'Premium') !== premium,
      enabledProtocols: before
        ? enabledProtocols !== undefined && enabledProtocols !== (before.enabledProtocols ?? 'SMB')
        : enabledProtocols === 'NFS' && !premium,
    };
    const field = Object.entries(faults).find(([, wrong]) => wrong)?.[0];
    if (field) throw new Refusal(400, 'InvalidHeaderValue', `The value of ${field} is not valid for this share.`);
  },
  show: ({ properties: { shareUsageBytes = 0, ...properties }, modified }, query) => ({
    leaseStatus: 'unlocked',
    leaseState: 'available',
    ...properties,
    lastModifiedTime: modified,
    ...(query.get('$expand') === 'stats' && { shareUsageBytes }),
  }),
};

const queues: ChildService = {
  noun: 'Queue',
  endpoint: 'queue',
  path: 'queueServices/default/queues',
  name: DNS_NAME,
  properties: { metadata: 'labels' },
  createdStatus: 200,
  deletedStatus: 204,
  beingDeleted: 'QueueBeingDeleted',
  defaults: () => ({ metadata: {}, approximateMessageCount: 0 }),
  show: ({ properties }) => properties,
};

const tables: ChildService = {
  noun: 'Table',
  endpoint: 'table',
  path: 'tableServices/default/tables',
  name: /^[A-Za-z][A-Za-z0-9]{2,62}$/,
  properties: { signedIdentifiers: ['object'] },
  optionalBody: true,
  createdStatus: 200,
  deletedStatus: 204,
  beingDeleted: 'TableBeingDeleted',
  defaults: () => ({}),
  show: ({ name, properties }) => ({ ...properties, tableName: name }),
};

export const CHILD_SERVICES: readonly ChildService[] = [containers, shares, queues, tables];
