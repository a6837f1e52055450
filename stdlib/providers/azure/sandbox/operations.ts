/** Long operations. They advance when they or their resource are asked about, never with time. */
import { randomUUID } from 'node:crypto';
import type { SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import type { Exchange } from './exchange.js';
import { eraseGroup, load, type Account, type Group } from './records.js';
import { jsonReply, Refusal } from './replies.js';
import { showAccount } from './show-account.js';

const POLLS = 2;

type Operation = {
  readonly kind: 'create-account' | 'delete-group';
  /** The key of the record that it works on. */
  readonly target: string;
  readonly pollsLeft: number;
};

const operationKey = (id: string): string => `operation/${id}`;

export function startOperation(storage: SandboxStorage, kind: Operation['kind'], target: string): string {
  const id = randomUUID();
  storage.set(operationKey(id), { kind, target, pollsLeft: POLLS });
  return id;
}

function advance(storage: SandboxStorage, id: string): Operation | undefined {
  const before = load<Operation>(storage, operationKey(id));
  if (!before || before.pollsLeft === 0) return before;
  const operation = { ...before, pollsLeft: before.pollsLeft - 1 };
  storage.set(operationKey(id), operation);
  const record = load<Account | Group>(storage, operation.target);
  if (operation.pollsLeft === 0 && record?.operation === id) {
    const { operation: _done, ...settled } = record;
    if (operation.kind === 'create-account') storage.set(operation.target, settled);
    else eraseGroup(storage, settled);
  }
  return operation;
}

/** Loads a record. That counts as a poll, so an operation whose client went away still comes to an end. */
export function observe<T extends Account | Group>(storage: SandboxStorage, key: string): T | undefined {
  const operation = load<T>(storage, key)?.operation;
  if (operation !== undefined) advance(storage, operation);
  return load<T>(storage, key);
}

export function acceptedReply(location: string): SandboxResponse {
  return { status: 202, headers: { location, 'retry-after': '0' } };
}

export function pollOperation({ request, storage }: Exchange, id: string): SandboxResponse {
  const operation = advance(storage, id);
  if (!operation) throw new Refusal(404, 'OperationNotFound', `The operation '${id}' could not be found.`);
  if (operation.pollsLeft > 0) return acceptedReply(request.url.href);
  if (operation.kind === 'delete-group') return { status: 200 };
  const account = load<Account>(storage, operation.target);
  if (!account) throw new Refusal(404, 'StorageAccountNotFound', 'The storage account was not found.');
  return jsonReply(200, showAccount(account));
}
