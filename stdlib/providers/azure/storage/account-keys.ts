import type { StorageAccount } from '@azure/arm-storage';
import { failureOf } from '../client/failure.js';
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

export function keysIn({ primaryKey, secondaryKey, connectionString }: Keys): Keys {
  return { primaryKey, secondaryKey, connectionString };
}

/**
 * The Reader role and a read-only lock both forbid listing keys. With a `fallback` that is no failure, so that such a
 * user can still preview, and look up an account's addresses.
 */
export async function accountKeys(call: Call, { group, account }: LocatedAccount, fallback?: Keys): Promise<Keys> {
  const name = nameOf(account);
  const { storageAccounts } = await call.client.storage();
  return ask(call, `read the keys of ${accountLabel(name)}`, async (options) => {
    try {
      const { keys = [] } = await storageAccounts.listKeys(group, name, options);
      const [primaryKey, secondaryKey] = ['key1', 'key2'].map((id) => keys.find((key) => key.keyName === id)?.value);
      return { primaryKey, secondaryKey, connectionString: primaryKey && connectionString(account, primaryKey) };
    } catch (thrown) {
      const { status, code } = failureOf(thrown);
      if (fallback && (status === 403 || code === 'ScopeLocked')) return keysIn(fallback);
      throw thrown;
    }
  });
}
