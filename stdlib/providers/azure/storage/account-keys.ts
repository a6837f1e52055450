import type { StorageAccount } from '@azure/arm-storage';
import { ProviderError } from '../../../../src/plugin/index.js';
import { ask } from '../client/send.js';
import { nameOf, type Call } from '../define.js';
import type { AccountOutputs } from './account-declarations.js';
import { accountLabel } from './account-name.js';
import type { LocatedAccount } from './locate-account.js';

export type Keys = Pick<AccountOutputs, 'primaryKey' | 'secondaryKey' | 'connectionString'>;

function connectionString(account: StorageAccount, key: string): string {
  const name = nameOf(account);
  const { blob, file, queue, table } = account.primaryEndpoints ?? {};
  const suffix = /^https:\/\/[^.]+\.(?:blob|file)\.([^/]+)/.exec(blob ?? file ?? '')?.[1];
  // An account in a DNS zone has addresses that do not follow from its name and a suffix.
  const address = suffix
    ? { EndpointSuffix: suffix }
    : { BlobEndpoint: blob, FileEndpoint: file, QueueEndpoint: queue, TableEndpoint: table };
  return Object.entries({ DefaultEndpointsProtocol: 'https', AccountName: name, AccountKey: key, ...address })
    .flatMap(([part, value]) => (value === undefined ? [] : `${part}=${value}`))
    .join(';');
}

export async function accountKeys(call: Call, { group, account }: LocatedAccount): Promise<Keys> {
  const name = nameOf(account);
  const { storageAccounts } = await call.client.storage();
  const { keys = [] } = await ask(call, `read the keys of ${accountLabel(name)}`, (options) =>
    storageAccounts.listKeys(group, name, options),
  );
  const [primaryKey, secondaryKey] = ['key1', 'key2'].map((id) => keys.find((key) => key.keyName === id)?.value);
  if (primaryKey === undefined || secondaryKey === undefined) {
    throw new ProviderError(`Azure gave no keys for ${accountLabel(name)}`, { hint: 'Run the command again.' });
  }
  return { primaryKey, secondaryKey, connectionString: connectionString(account, primaryKey) };
}

/**
 * The Reader role and a read-only lock both forbid listing keys. Such a user can still preview, and look up an
 * account's addresses, so the keys then stay as they were last read, or absent.
 */
export async function keysIfAllowed(call: Call, found: LocatedAccount, known: Partial<Keys> = {}): Promise<Keys> {
  try {
    return await accountKeys(call, found);
  } catch (thrown) {
    if (!(thrown instanceof ProviderError && thrown.code === 'permission-denied')) throw thrown;
    const { primaryKey, secondaryKey, connectionString } = known;
    return { primaryKey, secondaryKey, connectionString } as Keys;
  }
}
