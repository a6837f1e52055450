import { createHash, randomUUID } from 'node:crypto';
import type { SandboxResponse } from '../../../../src/plugin/index.js';
import { ACCOUNT_CREATE, ACCOUNT_UPDATE, type AccountBody } from './account-spec.js';
import { applyAccountBody, checkChange, DEFAULT_PROPERTIES } from './apply-account-body.js';
import { normaliseLocation } from './common-fields.js';
import type { Exchange } from './exchange.js';
import { refuseIfDeleting, requireGroup } from './groups.js';
import { acceptedReply, observe, startOperation } from './operations.js';
import { oneOf, readBody } from './read-body.js';
import { accountKey, eraseAccount, load, loadListed, saveMember, type Account } from './records.js';
import { jsonReply, pageReply, Refusal } from './replies.js';
import { showAccount } from './show-account.js';

const NAME = /^[a-z0-9]{3,24}$/;
const invalidName = (name: string): string =>
  `${name} is not a valid storage account name. Storage account name must be between 3 and 24 characters in length and use numbers and lower-case letters only.`;
const taken = (name: string): string => `The storage account named ${name} is already taken.`;

function isIn(account: Account, subscription: string, group = account.group): boolean {
  return account.subscription === subscription && account.group.toLowerCase() === group.toLowerCase();
}

export function findAccount(exchange: Exchange, group: string, name: string): Account | undefined {
  requireGroup(exchange, group);
  const account = observe<Account>(exchange.storage, accountKey(name));
  return account && isIn(account, exchange.subscription, group) ? account : undefined;
}

function requireAccount(exchange: Exchange, group: string, name: string): Account {
  const account = findAccount(exchange, group, name);
  if (account) return account;
  const message = `The Resource 'Microsoft.Storage/storageAccounts/${name}' under resource group '${group}' was not found.`;
  throw new Refusal(404, 'ResourceNotFound', message);
}

function refuseIfBusy(account: Account): void {
  if (account.operation === undefined) return;
  const message = 'An operation is currently performing on this storage account that requires exclusive access.';
  throw new Refusal(409, 'StorageAccountOperationInProgress', message);
}

export function refuseIfUnprovisioned(account: Account): void {
  if (account.operation === undefined) return;
  throw new Refusal(
    409,
    'StorageAccountIsNotProvisioned',
    "The storage account provisioning state must be 'Succeeded' before executing the operation.",
  );
}

function updateAccount({ storage }: Exchange, account: Account, body: AccountBody): SandboxResponse {
  refuseIfBusy(account);
  checkChange(account, body);
  const updated = applyAccountBody(account, body);
  storage.set(accountKey(account.name), updated);
  return jsonReply(200, showAccount(updated));
}

/** A PUT to an account that exists in the same group updates it silently. */
function putAccount(exchange: Exchange, groupName: string, name: string): SandboxResponse {
  const { request, storage, subscription } = exchange;
  const group = requireGroup(exchange, groupName);
  refuseIfDeleting(group);
  const body = readBody<AccountBody>(exchange, ACCOUNT_CREATE);
  const location = normaliseLocation(body.location, 'LocationNotAvailableForResourceType');
  if (!NAME.test(name)) throw new Refusal(400, 'AccountNameInvalid', invalidName(name));
  const { kind } = body;
  const sku = body.sku?.name;
  if (sku === undefined || kind === undefined) {
    const message = `Values for required parameters are missing: ${sku === undefined ? 'sku' : 'kind'}.`;
    throw new Refusal(400, 'MissingRequiredAccountProperty', message);
  }

  const existing = observe<Account>(storage, accountKey(name));
  if (existing) {
    if (!isIn(existing, subscription)) throw new Refusal(409, 'StorageAccountAlreadyTaken', taken(name));
    if (!isIn(existing, subscription, groupName)) {
      const message = `The storage account named ${name} already exists under the subscription.`;
      throw new Refusal(409, 'StorageAccountAlreadyExists', message);
    }
    if (existing.location !== location) {
      const message = `The resource '${name}' already exists in location '${existing.location}' in resource group '${group.name}'.`;
      throw new Refusal(409, 'InvalidResourceLocation', message);
    }
    return updateAccount(exchange, existing, body);
  }

  const birth = { created: new Date().toISOString(), seed: randomUUID(), properties: DEFAULT_PROPERTIES, tags: {} };
  const account = applyAccountBody({ subscription, group: group.name, name, location, sku, kind, ...birth }, body);
  const operation = startOperation(storage, 'create-account', accountKey(name));
  storage.set(accountKey(name), { ...account, operation });
  saveMember(storage, account, false);
  const path = `/subscriptions/${subscription}/providers/Microsoft.Storage/locations/${location}/asyncoperations/${operation}`;
  return acceptedReply(
    `${request.url.origin}${path}?monitor=true&api-version=${request.url.searchParams.get('api-version')}`,
  );
}

function deleteAccount(exchange: Exchange, group: string, name: string): SandboxResponse {
  const account = findAccount(exchange, group, name);
  if (!account) return { status: 204 };
  refuseIfBusy(account);
  eraseAccount(exchange.storage, account.name);
  saveMember(exchange.storage, account, true);
  return { status: 200 };
}

export function handleAccount(exchange: Exchange, group: string, name: string): SandboxResponse {
  const { method } = exchange.request;
  if (method === 'PUT') return putAccount(exchange, group, name);
  if (method === 'DELETE') return deleteAccount(exchange, group, name);
  const account = requireAccount(exchange, group, name);
  if (method === 'GET') return jsonReply(200, showAccount(account));
  return updateAccount(exchange, account, readBody<AccountBody>(exchange, ACCOUNT_UPDATE));
}

export function listAccounts(exchange: Exchange, group?: string): SandboxResponse {
  const { storage, subscription } = exchange;
  if (group !== undefined) requireGroup(exchange, group);
  const keys = storage.keys(accountKey()).filter((key) => isIn(loadListed<Account>(storage, key), subscription, group));
  return pageReply(exchange, keys, (key) => showAccount(loadListed<Account>(storage, key)));
}

export function listKeys(exchange: Exchange, group: string, name: string): SandboxResponse {
  const account = requireAccount(exchange, group, name);
  refuseIfUnprovisioned(account);
  const keys = ['key1', 'key2'].map((keyName) => ({
    creationTime: account.created,
    keyName,
    value: createHash('sha512').update(`${account.seed}/${keyName}`).digest('base64'),
    permissions: 'FULL',
  }));
  return jsonReply(200, { keys });
}

export function checkName(exchange: Exchange): SandboxResponse {
  const shape = { name: 'string', type: oneOf('Microsoft.Storage/storageAccounts') } as const;
  const { name = '' } = readBody<{ name?: string }>(exchange, shape);
  if (!NAME.test(name))
    return jsonReply(200, { nameAvailable: false, reason: 'AccountNameInvalid', message: invalidName(name) });
  if (!load(exchange.storage, accountKey(name))) return jsonReply(200, { nameAvailable: true });
  return jsonReply(200, { nameAvailable: false, reason: 'AlreadyExists', message: taken(name) });
}
