/** What the emulator keeps, and under which keys. */
import type { Json, JsonObject, SandboxStorage } from '../../../../src/plugin/index.js';

export type Labels = Readonly<Record<string, string>>;

export type Group = {
  readonly subscription: string;
  readonly name: string;
  readonly location: string;
  readonly tags?: Labels;
  readonly managedBy?: string;
  /** The operation that is deleting it. */
  readonly operation?: string;
};

export type Account = {
  readonly subscription: string;
  readonly group: string;
  readonly name: string;
  readonly location: string;
  readonly sku: string;
  readonly kind: string;
  readonly tags: Labels;
  readonly properties: JsonObject;
  readonly created: string;
  /** Its keys are computed from this, so that their text is in no file. */
  readonly seed: string;
  /** The operation that is creating it. */
  readonly operation?: string;
};

/** A container, share, queue or table. */
export type Child = { readonly name: string; readonly modified: string; readonly properties: JsonObject };

/** An account as Resource Manager's index of a group has it. It outlives the account by one listing. */
export type Member = { readonly id: string; readonly name: string; readonly location: string; readonly stale?: true };

/** A resource of any other type. `state` is its provisioningState. */
export type Resource = {
  readonly id: string;
  readonly body: JsonObject;
  readonly etag: string;
  readonly state: string;
  readonly operation?: string;
};

export const resourceKey = (id: string): string => `resource${id.toLowerCase()}`;
export const groupKey = (subscription: string, name = ''): string => `group/${subscription}/${name.toLowerCase()}`;
export const accountKey = (name = ''): string => `account/${name.toLowerCase()}`;
export const membersKey = (subscription: string, group: string): string =>
  `member/${subscription}/${group.toLowerCase()}/`;
export const childrenKey = (account: string): string => `child/${account}/`;
export const tombstonesKey = (account: string): string => `tombstone/${account}/`;

export function load<T extends Json>(storage: SandboxStorage, key: string): T | undefined {
  return storage.get(key) as T | undefined;
}

/** For a key that was just listed. */
export function loadListed<T extends Json>(storage: SandboxStorage, key: string): T {
  return storage.get(key) as T;
}

export function groupId({ subscription, name }: Pick<Group, 'subscription' | 'name'>): string {
  return `/subscriptions/${subscription}/resourceGroups/${name}`;
}

export function accountId({ subscription, group, name }: Account): string {
  return `${groupId({ subscription, name: group })}/providers/Microsoft.Storage/storageAccounts/${name}`;
}

export function saveMember(storage: SandboxStorage, account: Account, stale: boolean): void {
  const member: Member = { id: accountId(account), name: account.name, location: account.location };
  storage.set(membersKey(account.subscription, account.group) + account.name, stale ? { ...member, stale } : member);
}

/** Erases the resource with this id, and all that lies inside it. */
export function eraseResources(storage: SandboxStorage, id: string): void {
  for (const key of [resourceKey(id), ...storage.keys(`${resourceKey(id)}/`)]) storage.delete(key);
}

export function eraseAccount(storage: SandboxStorage, name: string): void {
  eraseResources(storage, accountId(loadListed<Account>(storage, accountKey(name))));
  for (const key of [...storage.keys(childrenKey(name)), ...storage.keys(tombstonesKey(name))]) storage.delete(key);
  storage.delete(accountKey(name));
}

export function eraseGroup(storage: SandboxStorage, group: Group): void {
  for (const key of storage.keys(membersKey(group.subscription, group.name))) {
    const member = loadListed<Member>(storage, key);
    if (!member.stale) eraseAccount(storage, member.name);
    storage.delete(key);
  }
  eraseResources(storage, groupId(group));
  storage.delete(groupKey(group.subscription, group.name));
}
