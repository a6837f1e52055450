/** What deleting a resource would take with it. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { failureOf } from '../client/failure.js';
import { ask, settle } from '../client/send.js';
import { groupContents } from '../resources/group-contents.js';
import { containerContents, shareContents } from '../storage/child-contents.js';
import { collectionOf, parseId, type Inputs } from './address.js';
import { innerTypes, type ArmType } from './catalog.js';
import { isList, jsonAt, textAt } from './json.js';
import { countsAsDeleted, hasFixedName, holdsData, isAlwaysThere, isGroup } from './known-types.js';
import { counterpart, isChildOf } from './merge-body.js';
import { exchange, isAbsent, urlOf } from './requests.js';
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
    'flexibleServers/[^/]+/backups(V2)?/.*',
    '\\w+RoleDefinitions/0{8}-.*',
    'registries/[^/]+/replications/.*',
    'sites/[^/]+(/slots/[^/]+)?/(deployments|functions)/.*',
    'service/[^/]+/(groups/(administrators|developers|guests)|users/1|subscriptions/master)',
    'virtualMachineScaleSets/[^/]+/virtualMachines/.*',
  ].join('|')})$`,
  'i',
);
const DNS_RECORDS = /[dD]nsZones\/[A-Z]+$/;
const IN_STORAGE =
  /\/resourceGroups\/([^/]+)\/providers\/Microsoft\.Storage\/storageAccounts\/([^/]+)\/\w+\/default\/(containers|shares)\/([^/]+)$/i;

const typeOf = (item: Json): string => parseId(textAt(item, 'id') ?? '')?.type ?? '';

/** Whether a failure to list says that there is no such collection. For data, only a clear answer counts. */
function hasNone(type: ArmType, thrown: unknown): boolean {
  const { status = 0, code, message } = failureOf(thrown);
  if (![400, 404, 405, 501].includes(status)) return false;
  return holdsData(type) !== true || isAbsent(thrown) || /not ?supported|unsupported/i.test(`${code} ${message}`);
}

function list({ call }: Target, type: ArmType, path: string): Promise<Json[]> {
  const request = async (): Promise<Json[]> => {
    const items: Json[] = [];
    try {
      for (let url: string | undefined = urlOf(call, path, type.version); url;) {
        const { body } = await exchange(call, 'GET', url);
        const page = jsonAt(body, 'value');
        items.push(...(isList(page) ? page : []));
        url = textAt(body, 'nextLink');
      }
    } catch (thrown) {
      if (!hasNone(type, thrown)) throw thrown;
    }
    return items;
  };
  const hint = 'To delete it with whatever is in it, set "forceDestroy: true" on it and run "drystone up" first.';
  return ask(call, `check that it holds no ${type.name}`, request, () => ({ hint }));
}

/** Rules, links and other settings are part of their parent, and are not counted. */
async function nested(target: Target, type: ArmType, id: string): Promise<Json[]> {
  const found: Json[] = [];
  for (const inner of innerTypes(type)) {
    const path = id + collectionOf(inner);
    const counts = (holdsData(inner) !== false || DNS_RECORDS.test(inner.name)) && !hasFixedName(inner);
    if (isAlwaysThere(inner)) found.push(...(await nested(target, inner, `${path}/default`)));
    else if (counts && !inner.unreadable) found.push(...(await list(target, inner, path)));
  }
  const isThere = (item: Json): boolean => !countsAsDeleted({ name: typeOf(item) }, item);
  return found.filter((item) => isThere(item) && !AZURES_OWN.test(textAt(item, 'id') ?? ''));
}

/** The children in the resource's own body, if they are of a type that stands alone. */
function inline({ type, id }: Target, real: JsonObject): Json[] {
  const types = new Set(innerTypes(type).map(({ name }) => name.toLowerCase()));
  const standsAlone = (item: Json): boolean => isChildOf(id, item) && types.has(typeOf(item).toLowerCase());
  return Object.values(jsonAt(real, 'properties') ?? {}).flatMap((items: Json) =>
    isList(items) ? items.filter(standsAlone) : [],
  );
}

/** The program has it in a list of the parent, so it is part of what the plan deletes. */
function isListedIn(inputs: Inputs, child: Json): boolean {
  const lists = Object.entries(jsonAt(inputs, 'properties') ?? {}) as [string, Json][];
  return lists.some(
    ([key, items]) => typeOf(child).toLowerCase().endsWith(`/${key.toLowerCase()}`) && counterpart(child, items),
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
  const messages = jsonAt(real, 'properties', 'approximateMessageCount') ?? jsonAt(real, 'properties', 'messageCount');
  if (typeof messages === 'number' && messages > 0) return [`about ${messages} messages`];
  const unplanned = (items: readonly Json[]): string[] =>
    items.filter((item) => !isListedIn(inputs, item)).map((item) => `"${textAt(item, 'name')}" (${typeOf(item)})`);
  const children = unplanned(inline(target, real));
  if (children.length > 0) return children;
  // A list may go on showing what has just been deleted.
  const probe = async (): Promise<string[]> => unplanned(await nested(target, type, id));
  return settle(call, probe, (items) => items.length === 0);
}
