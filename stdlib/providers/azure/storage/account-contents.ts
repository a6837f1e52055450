import { look, type SendOptions } from '../client/send.js';
import { nameOf, type Call } from '../define.js';
import { firstNames } from '../refusals.js';
import { accountLabel } from './account-name.js';
import type { LocatedAccount } from './locate-account.js';

/** Azure makes these by itself, and they cannot be deleted. */
const AZURES_OWN = /^\$(logs$|blobchangefeed$|Metrics)/;

type List = (options: SendOptions) => AsyncIterable<{ readonly name?: string }>;

/** What deleting an account would take with it. An account is asked only about the services that its kind has. */
export async function accountContents(call: Call, { group, account }: LocatedAccount): Promise<string[]> {
  const name = nameOf(account);
  const storage = await call.client.storage();
  const { blob, file, queue, table } = account.primaryEndpoints ?? {};
  const services: [noun: string, endpoint: string | undefined, list: List][] = [
    ['container', blob, (options) => storage.blobContainers.list(group, name, options)],
    ['file share', file, (options) => storage.fileShares.list(group, name, options)],
    ['queue', queue, (options) => storage.queue.list(group, name, options)],
    ['table', table, (options) => storage.tableOperations.list(group, name, options)],
  ];
  const contents: string[] = [];
  for (const [noun, endpoint, list] of services) {
    if (endpoint === undefined) continue;
    const names = await look(call, `list the ${noun}s in ${accountLabel(name)}`, (options) =>
      firstNames(list(options), (item) =>
        AZURES_OWN.test(item.name ?? '') ? undefined : `the ${noun} "${item.name}"`,
      ),
    );
    contents.push(...(names ?? []));
  }
  return contents;
}
