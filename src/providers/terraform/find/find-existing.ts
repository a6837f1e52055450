/** Many creates silently overwrite an object that already exists. This looks for such an object before the create. */
import { entriesOf, isList, isMapping, mappingOf, reveal, type Mapping, type Value } from '../../../core/value.js';
import type { Existing, Place, PlannedObject } from '../../../plugin/provider-contract.js';
import { isStateOnly } from '../facts/known-providers.js';
import { isLocalFile } from '../facts/local-files.js';
import { isPartOf, namingOf } from '../facts/naming.js';
import { knownAbout } from '../facts/type-tables.js';
import { describeAs } from '../read-object.js';
import type { ResourceType } from '../stored-object.js';
import { settablePart, toView } from '../values/to-view.js';
import { fillForm } from './guess-ids.js';
import { searchFor, tryFetch, type Match } from './search.js';

const ADOPTING_TYPE =
  /^[a-z]+_default_|_(accepter|exclusive|validation|verification|settings?|status)$|^google_.*_(iam_(policy|binding|member|audit_config)|acl)$/;
const OVERWRITING_INPUT = /^((allow|force)_)?overwrite(_on_create)?$|^create_ignore_already_exists$|^adopt_existing/;

/** True if a create is meant to take over what is there, so that it can also be repeated without harm. */
export function takesOver(type: ResourceType, inputs: Mapping): boolean {
  const isAsked = entriesOf(inputs).some(([name, value]) => OVERWRITING_INPUT.test(name) && reveal(value) === true);
  // A type whose identity has no parts is a setting of the whole account.
  const isAccountSetting = namingOf(type).parts?.length === 0 && !type.shape.fields.has('policy');
  return isAsked || isAccountSetting || ADOPTING_TYPE.test(type.name) || knownAbout(type).alwaysThere === true;
}

function isEmpty(value: Value): boolean {
  if (isList(value)) return value.every(isEmpty);
  return isMapping(value) ? Object.values(value).every(isEmpty) : !value;
}

/**
 * Finds an id that the type's import accepts. That is often not the object's `id`, so the last resort is its
 * identity as JSON.
 */
async function importIdOf(type: ResourceType, { key, stored }: Match, signal: AbortSignal): Promise<string> {
  if (typeof key === 'string') return key;
  const state = stored.state as Mapping;
  const parts = (namingOf(type).parts ?? []).flatMap(([part = '']) => (state[part] ? `{${part}}` : []));
  const joined = [parts, parts.toReversed()].flatMap((order) => ['/', ':'].map((separator) => order.join(separator)));
  const ids = ['{id}', ...joined].flatMap((form) => fillForm(form, state) ?? []);
  for (const id of new Set(ids)) {
    const found = await tryFetch({ ...type, client: type.client.spare() }, id, signal);
    const isIt = found !== 'absent' && !(found instanceof Error);
    if (isIt && JSON.stringify(found.stored.identity) === JSON.stringify(stored.identity)) return id;
  }
  return JSON.stringify(key);
}

export async function findExisting(
  type: ResourceType,
  { inputs, outputs }: PlannedObject,
  place: Place | undefined,
  signal: AbortSignal,
): Promise<Existing | 'none' | undefined> {
  if (isStateOnly(type.client.launch.source) || takesOver(type, inputs)) return undefined;
  const match = await searchFor(type, { inputs, planned: outputs, place }, signal);
  if (typeof match !== 'object') return match && 'none';
  if (match.namesake) return undefined;

  const { name, parts } = namingOf(type);
  const { state } = match.stored;
  const id = typeof match.key === 'string' ? match.key : '';
  const settings = entriesOf(settablePart(type.shape, toView(type.shape, state)) as Mapping);
  const parents = parts?.map(([part]) => part) ?? settings.flatMap(([key, value]) => (value === match.key ? key : []));
  const isSetting = !name && parents.length === 1 && !isLocalFile(type);
  // A setting that nobody has set, such as a bucket's notifications, reads as an object with nothing in it.
  const isUnset = settings.every(([key, value]) => ['id', 'region', ...parents].includes(key) || isEmpty(value));
  if (isSetting && isUnset) return 'none';
  const isOuter = ([key, value]: [string, Value]): boolean =>
    typeof value === 'string' && key !== name?.[0] && (parents.includes(key) || isPartOf(id, value));
  const within = mappingOf(entriesOf(reveal(inputs) as Mapping).filter(isOuter)) as Existing['within'];
  return {
    object: describeAs(type, match.stored, inputs, ''),
    within,
    importId: () => importIdOf(type, match, signal),
  };
}
