import type { JsonObject, SandboxResponse } from '../../../../src/plugin/index.js';
import { findAccount, refuseIfUnprovisioned } from './accounts.js';
import { CHILD_SERVICES, type ChildService } from './child-services.js';
import type { Exchange } from './exchange.js';
import { readBody } from './read-body.js';
import {
  accountId,
  childrenKey,
  load,
  loadListed,
  tombstonesKey,
  type Account,
  type Child,
  type Labels,
} from './records.js';
import { jsonReply, pageReply, Refusal } from './replies.js';
import { servicesOf } from './show-account.js';

interface Body {
  readonly properties?: JsonObject & { readonly metadata?: Labels };
}

interface Parent {
  readonly account: Account;
  readonly service: ChildService;
}

function requireParent(exchange: Exchange, group: string, name: string, path: string): Parent {
  const account = findAccount(exchange, group, name);
  if (!account) {
    const message = `Can not perform requested operation on nested resource. Parent resource '${name}' not found.`;
    throw new Refusal(404, 'ParentResourceNotFound', message);
  }
  refuseIfUnprovisioned(account);
  const service = CHILD_SERVICES.find((candidate) => candidate.path.toLowerCase() === path.toLowerCase());
  if (service && servicesOf(account).includes(service.endpoint)) return { account, service };
  throw new Refusal(400, 'FeatureNotSupportedForAccount', `${path} is not supported for the account.`);
}

const keyOf = ({ account, service }: Parent, name = ''): string =>
  `${childrenKey(account.name)}${service.endpoint}/${name}`;
const tombstoneOf = ({ account, service }: Parent, name: string): string =>
  `${tombstonesKey(account.name)}${service.endpoint}/${name}`;

function show({ account, service }: Parent, name: string, properties: JsonObject | undefined): object {
  const type = `Microsoft.Storage/storageAccounts/${service.path.replace('/default', '')}`;
  return { id: `${accountId(account)}/${service.path}/${name}`, name, type, properties };
}

/** Metadata travels on to the storage service as HTTP headers, which is where these rules come from. */
function checkMetadata(metadata: Labels): void {
  const entries = Object.entries(metadata);
  const names = new Set(entries.map(([name]) => name.toLowerCase()));
  if (
    names.size < entries.length ||
    entries.some(([name, value]) => !/^[a-z_]\w*$/i.test(name) || /[^ -~]/.test(value))
  ) {
    throw new Refusal(
      400,
      'InvalidMetadata',
      'The metadata specified is invalid. It has characters that are not permitted.',
    );
  }
  if (entries.flat().join('').length > 8192) {
    throw new Refusal(
      400,
      'MetadataTooLarge',
      'The size of the specified metadata exceeds the maximum size permitted.',
    );
  }
}

/** A PUT to one that exists updates it silently. The reply repeats only what was sent. */
function write(exchange: Exchange, parent: Parent, name: string, existing: Child | undefined): SandboxResponse {
  const { storage } = exchange;
  const { account, service } = parent;
  const bare = service.optionalBody && exchange.request.body.length === 0;
  const body: Body = bare ? {} : readBody(exchange, { properties: service.properties });
  const given = body.properties ?? {};
  checkMetadata(given.metadata ?? {});
  service.check?.(given, account, existing?.properties);
  if (storage.get(tombstoneOf(parent, name))) {
    // Azure holds a deleted name for half a minute or so. Here that is one try.
    storage.delete(tombstoneOf(parent, name));
    const message = `The specified ${service.noun.toLowerCase()} is being deleted. Try operation later.`;
    throw new Refusal(409, service.beingDeleted, message);
  }
  const properties = { ...(existing?.properties ?? service.defaults(account)), ...given };
  storage.set(keyOf(parent, name), { name, modified: new Date().toISOString(), properties });
  return jsonReply(existing ? 200 : service.createdStatus, show(parent, name, body.properties));
}

export function handleChild(
  exchange: Exchange,
  group: string,
  account: string,
  path: string,
  name: string,
): SandboxResponse {
  const { request, storage } = exchange;
  const parent = requireParent(exchange, group, account, path);
  const { service } = parent;
  if (!service.name.test(name)) {
    throw new Refusal(400, 'InvalidResourceName', 'The specified resource name contains invalid characters.');
  }
  const child = load<Child>(storage, keyOf(parent, name));
  if (request.method === 'PUT') return write(exchange, parent, name, child);
  if (request.method === 'DELETE') {
    if (!child) return { status: 204 };
    storage.delete(keyOf(parent, name));
    storage.set(tombstoneOf(parent, name), true);
    return { status: service.deletedStatus };
  }
  if (!child)
    throw new Refusal(404, `${service.noun}NotFound`, `The specified ${service.noun.toLowerCase()} does not exist.`);
  if (request.method === 'PATCH') return write(exchange, parent, name, child);
  return jsonReply(200, show(parent, name, service.show(child, request.url.searchParams)));
}

export function listChildren(exchange: Exchange, group: string, account: string, path: string): SandboxResponse {
  const { storage } = exchange;
  const parent = requireParent(exchange, group, account, path);
  return pageReply(exchange, storage.keys(keyOf(parent)), (key) => {
    const child = loadListed<Child>(storage, key);
    return show(parent, child.name, parent.service.show(child, new URLSearchParams()));
  });
}
