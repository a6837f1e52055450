/** The long operations of `any-resource.ts`. Each type uses one of the ways that the contract allows. */
import { randomUUID } from 'node:crypto';
import type { JsonObject, SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import { parseId } from '../resource-manager/address.js';
import type { Exchange } from './exchange.js';
import { acceptedReply } from './operations.js';
import { eraseResources, load, loadListed, resourceKey, type Resource } from './records.js';
import { jsonReply, Refusal } from './replies.js';

const POLLS = 2;
const STYLES = ['status', 'location', 'state', 'at-once'] as const;

/** With `failure`, it ends as failed with that message. */
type Operation = { readonly id: string; readonly pollsLeft: number; readonly failure?: string };

const operationKey = (name: string): string => `any-operation/${name}`;

function styleOf(id: string): (typeof STYLES)[number] {
  const type = parseId(id)?.type.toLowerCase() ?? '';
  return type.startsWith('microsoft.network/') ? 'status' : (STYLES[type.length % STYLES.length] ?? 'status');
}

function advance(storage: SandboxStorage, name: string): Operation | undefined {
  const before = load<Operation>(storage, operationKey(name));
  if (!before || before.pollsLeft === 0) return before;
  const operation = { ...before, pollsLeft: before.pollsLeft - 1 };
  storage.set(operationKey(name), operation);
  const record = load<Resource>(storage, resourceKey(operation.id));
  if (operation.pollsLeft > 0 || record?.operation !== name) return operation;
  const { operation: _done, ...settled } = record;
  if (record.state === 'Deleting' && !operation.failure) eraseResources(storage, record.id);
  else storage.set(resourceKey(record.id), { ...settled, state: operation.failure ? 'Failed' : 'Succeeded' });
  return operation;
}

/** Loads a resource. That counts as a poll, so an operation whose client went away still comes to an end. */
export function observeResource(storage: SandboxStorage, id: string): Resource | undefined {
  const operation = load<Resource>(storage, resourceKey(id))?.operation;
  if (operation !== undefined) advance(storage, operation);
  return load<Resource>(storage, resourceKey(id));
}

/** A resource cannot be written while it, its parent or one of its children is. */
export function refuseIfBusy(storage: SandboxStorage, id: string): void {
  const keys = [resourceKey(id), resourceKey(parseId(id)?.outer ?? ''), ...storage.keys(`${resourceKey(id)}/`)];
  const operation = keys.map((key) => load<Resource>(storage, key)?.operation).find(Boolean);
  if (operation === undefined) return;
  advance(storage, operation);
  throw new Refusal(
    409,
    'AnotherOperationInProgress',
    'Another operation on this or a dependent resource is in progress.',
  );
}

/** Starts the operation on a resource that is stored, and gives the first reply. */
export function accept(
  { request, storage }: Exchange,
  id: string,
  state: 'Creating' | 'Updating' | 'Deleting',
  show: (resource: Resource) => JsonObject,
): SandboxResponse {
  const [style, stored] = [styleOf(id), loadListed<Resource>(storage, resourceKey(id))];
  const status = state === 'Creating' ? 201 : 200;
  if (style === 'at-once') {
    if (state !== 'Deleting') return jsonReply(status, show(stored));
    eraseResources(storage, id);
    return { status };
  }
  const name = randomUUID();
  const resource = { ...stored, state, operation: name };
  storage.set(operationKey(name), { id, pollsLeft: POLLS });
  storage.set(resourceKey(id), resource);
  const url = (kind: string): string =>
    `${request.url.origin}/providers/Sandbox.Operations/${kind}/${name}${request.url.search}`;
  const headers: Record<string, string> =
    style === 'status' ? { 'azure-asyncoperation': url('status'), 'retry-after': '0' } : {};
  if (style === 'location' || state === 'Deleting') {
    const reply = acceptedReply(url('result'));
    return { ...reply, headers: { ...reply.headers, ...headers } };
  }
  return jsonReply(status, show(resource), headers);
}

export function pollAnyOperation({ request, storage }: Exchange, kind: string, name: string): SandboxResponse {
  const operation = advance(storage, name);
  if (!operation) throw new Refusal(404, 'OperationNotFound', `The operation '${name}' could not be found.`);
  const { pollsLeft, failure } = operation;
  const error = failure === undefined ? undefined : { code: 'InternalOperationError', message: failure };
  if (kind === 'status')
    return jsonReply(200, pollsLeft > 0 ? { status: 'InProgress' } : { status: error ? 'Failed' : 'Succeeded', error });
  if (pollsLeft > 0) return acceptedReply(request.url.href);
  return error ? jsonReply(400, { error }) : { status: 204 };
}
