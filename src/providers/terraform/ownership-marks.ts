/**
 * Finds the ownership marks that Drystone stacks write into tags, labels and metadata. A mark that the program did not
 * write is reported to the engine and kept out of the recorded state, so it never shows in a program, a plan or drift.
 */
import { valueAt } from '../../core/path.js';
import { entriesOf, isList, isMapping, mapChildren, mappingOf, reveal, type Value } from '../../core/value.js';
import type { RealObject } from '../../plugin/provider-contract.js';
import type { Stored } from './stored-object.js';

/** The tag that `markObjects` puts on an object until its create has returned. */
export const CREATING_TAG = 'drystone:creating';
/** The keys of the built-in aws, azure and gcp providers, in that order, and that of `markObjects`. */
const MARK_KEYS = new Set(['drystone:mark', 'drystone_mark', 'drystone-mark', CREATING_TAG]);
const TAGS_ATTRIBUTE = /(^|_)(tags|labels|metadata)(_all)?$/;

type Tag = readonly [key: Value | undefined, value: Value | undefined];

/** Most providers hold tags in a map. Some hold them in a list of items like this one. */
const tagOf = (item: Value): Tag => [valueAt(item, ['key']), valueAt(item, ['value'])];

function markOf([key, value]: Tag): string | undefined {
  const isMark = typeof key === 'string' && MARK_KEYS.has(key.toLowerCase());
  return isMark && typeof value === 'string' && value !== '' ? value : undefined;
}

function marksIn(object: Value): string[] {
  const attributes = isMapping(object) ? entriesOf(object) : [];
  return attributes.flatMap(([name, tags]) => {
    if (!TAGS_ATTRIBUTE.test(name)) return [];
    const all: readonly Tag[] = isList(tags) ? tags.map(tagOf) : isMapping(tags) ? entriesOf(tags) : [];
    return all.flatMap((tag) => markOf(tag) ?? []);
  });
}

export interface Unmarked extends Pick<RealObject, 'ownership'> {
  readonly stored: Stored;
}

/**
 * Takes the marks out of an object's state. It gives no `ownership` if there are none, so that the engine asks nothing
 * about an ordinary object. A mark that one of the `known` values has too stays, as a tag like any other.
 */
export function extractMark(stored: Stored, known: readonly Value[] = []): Unmarked {
  const accepted = known.flatMap((object) => marksIn(reveal(object)));
  const marks = marksIn(stored.state).filter((mark) => !accepted.includes(mark));
  if (marks.length === 0) return { stored };

  const stays = (tag: Tag): boolean => !marks.includes(markOf(tag) ?? '');
  const state = mapChildren(stored.state, (tags, name) => {
    if (!TAGS_ATTRIBUTE.test(String(name))) return tags;
    if (isList(tags)) return tags.filter((item) => stays(tagOf(item)));
    return isMapping(tags) ? mappingOf(entriesOf(tags).filter(stays)) : tags;
  });
  return { stored: { ...stored, state }, ownership: { mark: marks[0] } };
}
