/** What deleting a resource would take with it. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { failureOf } from '../client/failure.js';
import { ask, settle } from '../client/send.js';
import { groupContents } from '../resources/group-contents.js';
import { containerContents, shareContents } from '../storage/child-contents.js';
import { collectionOf, parseId, type Inputs } from './address.js';
import { innerTypes, type ArmType } from './catalog.js';
import { isList, isObject, jsonAt, textAt } from './json.js';
import { hasFixedName, holdsData, isAlwaysThere, isGroup } from './known-types.js';
import { counterpart, isChildOf } from './merge-body.js';
import { exchange, urlOf } from './requests.js';
import { labelOf, type Target } from './target.js';

/** What Azure puts in a resource by itself, by the end of its id. */
const AZURES_OWN = new RegExp(
  `/(${[
    'databases/(master|postgres|azure_\\w+|mysql|sys|\\w+_schema)',
    'containers/\\$(logs|blobchangefeed)',
    '(tables|consumergroups)/\\$.*',
    'workspaces/[^/]+/tables/(?!.*_CL$).*',
    '(SOA|NS)/@',
    'scopeMaps/_.*',
    'keys/ServiceManaged',
    'agentPools/.*',
    'virtualMachineScaleSets/[^/]+/virtualMachines/.*',
  ].join('|')})$`,
  'i',
);
const DNS_RECORDS = /[dD]nsZones\/[A-Z]+$/;
const IN_STORAGE =
  /\/resourceGroups\/([^/]+)\/providers\/Microsoft\.Storage\/storageAccounts\/([^/]+)\/\w+\/default\/(containers|shares)\/([^/]+)$/i;

const describe = (item: Json): string => `"${textAt(item, 'name')}" (${parseId(textAt(item, 'id') ?? '')?.type})`;

/** The items of a collection. It is empty if the service cannot list it, or does not have it for this resource. */
function list({ call }: Target, path: string, version: string): Promise<Json[]> {
  return ask(call, `list ${path}`, async () => {
    const items: Json[] = [];
    try {
      for (let url: string | undefined = urlOf(call, path, version); url;) {
        const { body } = await exchange(call, 'GET', url);
        const page = jsonAt(body, 'value');
        items.push(...(isList(page) ? page : []));
        url = textAt(body, 'nextLink');
      }
    } catch (thrown) {
      if (![400, 404, 405, 501].includes(failureOf(thrown).status ?? 0)) throw thrown;
    }
    return items;
  });
}

/** Rules, links and other settings are part of their parent, and are not counted. */
async function nested(target: Target, type: ArmType, id: string): Promise<Json[]> {
  const found: Json[] = [];
  for (const inner of innerTypes(type)) {
    const path = id + collectionOf(inner);
    const counts = (holdsData(inner) !== false || DNS_RECORDS.test(inner.name)) && !hasFixedName(inner);
    if (isAlwaysThere(inner)) found.push(...(await nested(target, inner, `${path}/default`)));
    else if (counts && !inner.unreadable) found.push(...(await list(target, path, inner.version)));
  }
  return found.filter((item) => !AZURES_OWN.test(textAt(item, 'id') ?? ''));
}

/** The children in the resource's own body that the program does not list, if they are of a type that stands alone. */
function inline({ type, id }: Target, real: JsonObject, inputs: Inputs): Json[] {
  const types = new Set(innerTypes(type).map(({ name }) => name.toLowerCase()));
  const properties = jsonAt(real, 'properties');
  return Object.entries(isObject(properties) ? properties : {}).flatMap(([key, items]) =>
    (isList(items) ? items : []).filter(
      (item) =>
        isChildOf(id, item) &&
        types.has(parseId(textAt(item, 'id') ?? '')?.type.toLowerCase() ?? '') &&
        !counterpart(item, jsonAt(inputs, 'properties', key)),
    ),
  );
}

export async function contentsOf(target: Target, real: JsonObject, inputs: Inputs): Promise<string[]> {
  const { call, type, id } = target;
  if (isGroup(type)) return groupContents(call, parseId(id)?.name ?? '');
  const [, group = '', account = '', collection, name = ''] = IN_STORAGE.exec(id) ?? [];
  if (collection) {
    const files = collection.toLowerCase() === 'shares' ? shareContents : containerContents;
    return files(call, [group, account, name], labelOf(target));
  }
  const messages = jsonAt(real, 'properties', 'approximateMessageCount');
  if (typeof messages === 'number' && messages > 0) return [`about ${messages} messages`];
  const children = inline(target, real, inputs);
  // A list may go on showing what has just been deleted.
  const others =
    children.length > 0
      ? children
      : await settle(
          call,
          () => nested(target, type, id),
          (items) => items.length === 0,
        );
  return others.map(describe);
}
