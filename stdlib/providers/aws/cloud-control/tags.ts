/** Tags are kept as a mapping, whatever shape the program and the service give them. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import type { Settings } from '../settings.js';
import { isReserved, MARK_TAG } from '../tags.js';
import { fieldOf, isList } from './documents.js';
import type { Tagging } from './type-data.js';
import { isObject } from '../../is-object.js';

export function tagsIn(given: Json | undefined, { pair: [key, value] = ['Key', 'Value'] }: Tagging): JsonObject {
  if (!isList(given)) return isObject(given) ? given : {};
  return Object.fromEntries(given.map((tag) => [fieldOf(tag, key) as string, fieldOf(tag, value) ?? '']));
}

/** Fixed tags get their defaults only when they are sent, since a change to those must not replace an object. */
export function withDefaultTags(given: Json | undefined, settings: Settings, tagging: Tagging): JsonObject {
  return { ...(!tagging.fixed && settings.defaultTags), ...tagsIn(given, tagging) };
}

export function inServiceShape(tags: JsonObject, { pair }: Tagging): Json {
  return pair ? Object.entries(tags).map(([name, value]) => ({ [pair[0]]: name, [pair[1]]: value })) : tags;
}

export function withoutReserved(tags: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(tags).filter(([name]) => !isReserved(name)));
}

export function marked(tags: JsonObject, mark: string | undefined, { unmarked }: Tagging): JsonObject {
  return unmarked || mark === undefined ? tags : { ...tags, [MARK_TAG]: mark };
}

export function markIn(model: JsonObject, tagging: Tagging | undefined): string | undefined {
  return tagging && (fieldOf(tagsIn(model[tagging.property], tagging), MARK_TAG) as string | undefined);
}
