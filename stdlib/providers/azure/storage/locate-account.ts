import type { StorageAccount } from '@azure/arm-storage';
import { ProviderError, waitFor, type Path } from '../../../../src/plugin/index.js';
import type { Azure } from '../client/azure.js';
import { ask, look, waitOptions, settle } from '../client/send.js';
import type { Call } from '../define.js';
import { accountLabel } from './account-name.js';

export interface LocatedAccount {
  readonly group: string;
  readonly account: StorageAccount;
}

const groupIn = ({ id = '' }: StorageAccount): string | undefined => /\/resourceGroups\/([^/]+)/i.exec(id)?.[1];

async function getAccount(call: Call, group: string, name: string): Promise<LocatedAccount | undefined> {
  const { storageAccounts } = await call.client.storage();
  const account = await look(call, `read ${accountLabel(name)}`, (options) =>
    storageAccounts.getProperties(group, name, options),
  );
  if (!account) return undefined;
  call.client.accountGroups.set(name, group);
  return { group: groupIn(account) ?? group, account };
}

/** An account that is still being made has neither addresses nor keys, so this waits for it. */
export async function getReadyAccount(call: Call, group: string, name: string): Promise<LocatedAccount | undefined> {
  const probe = async (): Promise<{ found: LocatedAccount | undefined } | undefined> => {
    const found = await getAccount(call, group, name);
    if (!/^(Creating|ResolvingDNS)$/i.test(found?.account.provisioningState ?? '')) return { found };
    call.progress(`waiting for Azure to finish creating ${accountLabel(name)}`);
    return undefined;
  };
  return (await waitFor(`Azure to create ${accountLabel(name)}`, probe, waitOptions(call, 30))).found;
}

// Azure allows few listings a minute, so calls that need one at the same time share it.
const listings = new WeakMap<Azure, Promise<void>>();

function listAccounts(call: Call): Promise<void> {
  const { client } = call;
  const listing =
    listings.get(client) ??
    ask(call, 'list the storage accounts of the subscription', async (options) => {
      for await (const account of (await client.storage()).storageAccounts.list(options)) {
        const group = groupIn(account);
        if (account.name && group) client.accountGroups.set(account.name, group);
      }
    }).finally(() => listings.delete(client));
  listings.set(client, listing);
  return listing;
}

async function search(call: Call, name: string): Promise<LocatedAccount | 'nowhere' | 'out-of-sight'> {
  const inKnownGroup = async (): Promise<LocatedAccount | undefined> => {
    const group = call.client.accountGroups.get(name);
    return group === undefined ? undefined : getReadyAccount(call, group, name);
  };
  const found = (await inKnownGroup()) ?? (await listAccounts(call).then(inKnownGroup));
  if (found) return found;
  const { storageAccounts } = await call.client.storage();
  const { reason } = await ask(call, `look for ${accountLabel(name)}`, (options) =>
    storageAccounts.checkNameAvailability({ name, type: 'Microsoft.Storage/storageAccounts' }, options),
  );
  return reason === 'AlreadyExists' ? 'out-of-sight' : 'nowhere';
}

/**
 * Finds an account by its name alone. The subscription's list lags, and leaves out what the user may not read, so an
 * account counts as missing only if its name is free. `path` is the property that holds the name.
 */
export async function locateAccount(call: Call, name: string, path: Path): Promise<LocatedAccount | undefined> {
  const answer = await settle(
    call,
    () => search(call, name),
    (result) => result !== 'out-of-sight',
  );
  if (answer !== 'out-of-sight') return answer === 'nowhere' ? undefined : answer;
  throw new ProviderError(
    `${accountLabel(name)} exists, but you cannot see it in the subscription ${call.client.subscription}`,
    {
      code: 'permission-denied',
      path,
      hint: 'Check the name and the provider\'s "subscription". If both are right, ask for a role on the account.',
    },
  );
}

export async function requireAccount(call: Call, name: string, path: Path): Promise<LocatedAccount> {
  const found = await locateAccount(call, name, path);
  if (found) return found;
  throw new ProviderError(`there is no storage account "${name}"`, {
    code: 'not-found',
    path,
    hint: 'Check the name. If this program creates the account, refer to it, as in ${my-account}.',
  });
}
