import type { SandboxResponse } from '../../../../src/plugin/index.js';
import { parseId } from '../resource-manager/address.js';
import { checkTags, normaliseLocation } from './common-fields.js';
import type { Exchange } from './exchange.js';
import { acceptedReply, observe, startOperation } from './operations.js';
import { readBody, type Fields } from './read-body.js';
import {
  groupId,
  groupKey,
  loadListed,
  membersKey,
  resourceKey,
  type Group,
  type Labels,
  type Member,
  type Resource,
} from './records.js';
import { jsonReply, pageReply, Refusal } from './replies.js';

const PATCHABLE: Fields = { name: 'string', properties: {}, managedBy: 'string', tags: 'labels' };

interface Body {
  readonly location?: string;
  readonly managedBy?: string;
  readonly tags?: Labels;
}

function showGroup(group: Group): object {
  const { name, location, managedBy, tags, operation } = group;
  const properties = { provisioningState: operation ? 'Deleting' : 'Succeeded' };
  return {
    id: groupId(group),
    name,
    type: 'Microsoft.Resources/resourceGroups',
    location,
    managedBy,
    tags,
    properties,
  };
}

export function requireGroup({ storage, subscription }: Exchange, name: string): Group {
  const group = observe<Group>(storage, groupKey(subscription, name));
  if (group) return group;
  throw new Refusal(404, 'ResourceGroupNotFound', `Resource group '${name}' could not be found.`);
}

export function refuseIfDeleting(group: Group | undefined): void {
  if (group?.operation === undefined) return;
  const message = `The resource group '${group.name}' is in deprovisioning state and cannot perform this operation.`;
  throw new Refusal(409, 'ResourceGroupBeingDeleted', message);
}

function save({ storage }: Exchange, status: number, base: Group, { tags, managedBy }: Body): SandboxResponse {
  checkTags(tags, 512);
  const group = { ...base, ...(tags && { tags }), ...(managedBy !== undefined && { managedBy }) };
  storage.set(groupKey(group.subscription, group.name), group);
  return jsonReply(status, showGroup(group));
}

/** A PUT to a group that exists replaces its tags silently. */
function putGroup(exchange: Exchange, name: string): SandboxResponse {
  const { storage, subscription } = exchange;
  if (!/^[-\p{L}\p{N}_.()]{1,90}$/u.test(name) || name.endsWith('.')) {
    throw new Refusal(400, 'InvalidResourceGroup', `The provided resource group name '${name}' is not valid.`);
  }
  const body = readBody<Body>(exchange, { ...PATCHABLE, location: 'string' });
  const location = normaliseLocation(body.location, 'LocationNotAvailableForResourceGroup');
  const existing = observe<Group>(storage, groupKey(subscription, name));
  refuseIfDeleting(existing);
  if (existing && existing.location !== location) {
    const message = `Invalid resource group location '${location}'. The Resource group already exists in location '${existing.location}'.`;
    throw new Refusal(409, 'InvalidResourceGroupLocation', message);
  }
  return save(exchange, existing ? 200 : 201, { subscription, name: existing?.name ?? name, location }, body);
}

function deleteGroup({ request, storage, subscription }: Exchange, group: Group): SandboxResponse {
  const key = groupKey(subscription, group.name);
  const operation = group.operation ?? startOperation(storage, 'delete-group', key);
  storage.set(key, { ...group, operation });
  const query = `api-version=${request.url.searchParams.get('api-version')}`;
  return acceptedReply(`${request.url.origin}/subscriptions/${subscription}/operationresults/${operation}?${query}`);
}

export function handleGroup(exchange: Exchange, name: string): SandboxResponse {
  const { method } = exchange.request;
  if (method === 'PUT') return putGroup(exchange, name);
  const group = requireGroup(exchange, name);
  if (method === 'GET') return jsonReply(200, showGroup(group));
  if (method === 'HEAD') return { status: 204 };
  if (method === 'DELETE') return deleteGroup(exchange, group);
  refuseIfDeleting(group);
  return save(exchange, 200, group, readBody<Body>(exchange, PATCHABLE));
}

export function listGroups(exchange: Exchange): SandboxResponse {
  const { storage, subscription } = exchange;
  return pageReply(exchange, storage.keys(groupKey(subscription)), (key) => showGroup(loadListed<Group>(storage, key)));
}

export function listGroupContents(exchange: Exchange, name: string): SandboxResponse {
  const { storage, subscription } = exchange;
  const inside = `${resourceKey(groupId(requireGroup(exchange, name)))}/providers/`;
  // Locks and role assignments are not listed, and neither is what lies inside another resource.
  const others = storage
    .keys(inside)
    .filter((key) => /^(?!microsoft\.authorization\/)[^/]+\/[^/]+\/[^/]+$/.test(key.slice(inside.length)));
  return pageReply(exchange, [...storage.keys(membersKey(subscription, name)), ...others], (key) => {
    if (key.startsWith(inside)) {
      const { id } = loadListed<Resource>(storage, key);
      return { id, name: parseId(id)?.name, type: parseId(id)?.type };
    }
    const { stale, ...member } = loadListed<Member>(storage, key);
    if (stale) storage.delete(key);
    return { ...member, type: 'Microsoft.Storage/storageAccounts' };
  });
}
