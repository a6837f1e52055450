/** The claims of Azure's objects, whichever type a program writes them as. */
import type { Claim } from '../../../../src/plugin/index.js';
import { groupClaim } from '../resources/group-name.js';
import { accountClaim, childClaim } from '../storage/account-name.js';

const IN_STORAGE =
  /\/providers\/microsoft\.storage\/storageaccounts\/([^/]+)(?:\/\w+\/default\/(containers|shares|queues)\/([^/]+))?$/;
const NOUNS: Readonly<Record<string, string>> = { containers: 'container', shares: 'file share', queues: 'queue' };

/** `subscription` is the provider's, in lower case. */
export function claimOfId(id: string, subscription: string): Claim {
  const whole = id.toLowerCase();
  const [, account, collection = '', child] = IN_STORAGE.exec(whole) ?? [];
  if (account) return child ? childClaim(NOUNS[collection] ?? collection, account, child) : accountClaim(account);
  const own = `/subscriptions/${subscription}/`;
  if (!whole.startsWith(own)) return { name: whole, within: [] };
  const path = whole.slice(own.length);
  const [, group] = /^resourcegroups\/([^/]+)$/.exec(path) ?? [];
  return group ? groupClaim(group) : path;
}
