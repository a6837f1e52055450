/** Converts between an account's properties and Azure's model of it. */
import { isDeepStrictEqual } from 'node:util';
import type {
  StorageAccount,
  StorageAccountCreateParameters,
  StorageAccountUpdateParameters,
} from '@azure/arm-storage';
import { nameOf } from '../define.js';
import { changeLabels, withMark, withoutMark, type Labels } from '../labels.js';
import { locationOf } from '../location.js';
import { tlsName, type AccountInputs, type AccountOutputs } from './account-declarations.js';
import type { Keys } from './account-keys.js';
import { hasAccessTiers } from './account-rules.js';
import { changeRules, fromRuleSet, OPEN_NETWORK, toRuleSet } from './network-rules.js';

function changeable(
  inputs: AccountInputs,
  current?: StorageAccount,
): StorageAccountUpdateParameters & Pick<StorageAccountCreateParameters, 'sku' | 'kind'> {
  return {
    sku: { name: inputs.sku },
    kind: inputs.kind,
    accessTier: inputs.accessTier,
    enableHttpsTrafficOnly: inputs.httpsOnly,
    minimumTlsVersion: tlsName(inputs.minimumTlsVersion),
    allowBlobPublicAccess: inputs.allowAnonymousAccess,
    allowSharedKeyAccess: inputs.allowKeyAccess,
    publicNetworkAccess: inputs.publicNetworkAccess ? 'Enabled' : 'Disabled',
    networkRuleSet: toRuleSet(inputs.networkRules ?? OPEN_NETWORK, current?.networkRuleSet),
    tags: inputs.tags,
  };
}

export function createBody(inputs: AccountInputs, mark: string): StorageAccountCreateParameters {
  return {
    ...changeable(inputs),
    tags: withMark(inputs.tags, mark),
    location: locationOf(inputs),
    isHnsEnabled: inputs.hierarchicalNamespace || undefined,
  };
}

/** One request for each step, with only what changes. Azure wants an upgrade of the kind done before the rest. */
export function updateBodies(
  before: AccountInputs,
  after: AccountInputs,
  current: StorageAccount,
  realTags: Labels | undefined,
): StorageAccountUpdateParameters[] {
  // Tags and network rules are each sent as a whole, so they start from what the account has now.
  const realRules = fromRuleSet(current.networkRuleSet);
  const tags = changeLabels(realTags, before.tags, after.tags);
  const networkRules = changeRules(realRules, before.networkRules, after.networkRules);
  const old = new Map(
    Object.entries(changeable({ ...before, tags: current.tags ?? {}, networkRules: realRules }, current)),
  );
  const changes = Object.entries(changeable({ ...after, tags, networkRules }, current)).filter(
    ([field, value]) => value !== undefined && !isDeepStrictEqual(value, old.get(field)),
  );
  const upgrades = (field: string): boolean => before.kind !== after.kind && ['kind', 'accessTier'].includes(field);
  const steps = [changes.filter(([field]) => upgrades(field)), changes.filter(([field]) => !upgrades(field))];
  return steps.filter((step) => step.length > 0).map((step) => Object.fromEntries(step));
}

/** Where Azure leaves a field out, this uses Azure's default, which is not always ours. */
export function inputsOf(account: StorageAccount, resourceGroup: string, forceDestroy: boolean): AccountInputs {
  const shape = { sku: account.sku?.name, kind: account.kind } as Pick<AccountInputs, 'sku' | 'kind'>;
  const tls = (account.minimumTlsVersion ?? 'TLS1_0').replace('TLS1_', '1.');
  return {
    name: nameOf(account),
    resourceGroup,
    location: account.location,
    ...shape,
    ...(hasAccessTiers(shape) && { accessTier: (account.accessTier ?? 'Hot') as AccountInputs['accessTier'] }),
    hierarchicalNamespace: account.isHnsEnabled ?? false,
    httpsOnly: account.enableHttpsTrafficOnly ?? true,
    minimumTlsVersion: tls as AccountInputs['minimumTlsVersion'],
    allowAnonymousAccess: account.allowBlobPublicAccess ?? false,
    allowKeyAccess: account.allowSharedKeyAccess ?? true,
    publicNetworkAccess: (account.publicNetworkAccess ?? 'Enabled') === 'Enabled',
    networkRules: fromRuleSet(account.networkRuleSet),
    tags: withoutMark(account.tags),
    forceDestroy,
  };
}

export function endpointsOf({ primaryEndpoints: endpoints = {} }: StorageAccount): Omit<AccountOutputs, keyof Keys> {
  return {
    blobEndpoint: endpoints.blob,
    dataLakeEndpoint: endpoints.dfs,
    fileEndpoint: endpoints.file,
    queueEndpoint: endpoints.queue,
    tableEndpoint: endpoints.table,
    webEndpoint: endpoints.web,
  };
}
