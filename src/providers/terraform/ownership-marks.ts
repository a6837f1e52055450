/**
 * Finds the ownership marks that Drystone stacks write into tags, labels and metadata. A mark that the program did not
 * write is reported to the engine and hidden from the outputs, so it never shows in a program, a plan or drift.
 */
import { valueAt } from '../../core/path.js';
import { entriesOf, isList, isMapping, isUnknown, mapChildren, mappingOf, reveal } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import type { RealObject } from '../../plugin/provider-contract.js';
import type { ObjectShape } from './schema/shape.js';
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

function filterTags(tags: Value, keep: (tag: Tag) => boolean): Value {
  if (isList(tags)) return tags.filter((item) => keep(tagOf(item)));
  return isMapping(tags) ? mappingOf(entriesOf(tags).filter(keep)) : tags;
}

function withoutMarks(state: Value, marks: readonly string[]): Value {
  const stays = (tag: Tag): boolean => !marks.includes(markOf(tag) ?? '');
  return mapChildren(state, (tags, name) => (TAGS_ATTRIBUTE.test(String(name)) ? filterTags(tags, stays) : tags));
}

export interface Unmarked extends Pick<RealObject, 'ownership'> {
  readonly stored: Stored;
}

/**
 * Moves the marks in an object's state to `hiddenTags`. It gives no `ownership` if there are none, so that the engine
 * asks nothing about an ordinary object. A mark that one of the `known` values has too stays, like any other tag.
 */
export function extractMark(stored: Stored, known: readonly Value[] = []): Unmarked {
  const accepted = known.flatMap((object) => marksIn(reveal(object)));
  const marks = marksIn(stored.state).filter((mark) => !accepted.includes(mark));
  if (marks.length === 0) return { stored };

  const isHidden = (tag: Tag): boolean => marks.includes(markOf(tag) ?? '');
  const marked = entriesOf(stored.state as Mapping).filter(([name, tags]) => marksIn({ [name]: tags }).length > 0);
  const hiddenTags = mappingOf(marked.map(([name, tags]) => [name, filterTags(tags, isHidden)]));
  return { stored: { ...stored, state: withoutMarks(stored.state, marks), hiddenTags }, ownership: { mark: marks[0] } };
}

function addTags(tags: Value, hidden: Value | undefined): Value {
  if (isUnknown(tags)) return tags;
  if (isList(hidden)) return [...(isList(tags) ? tags : []), ...hidden];
  return isMapping(hidden) ? { ...hidden, ...(isMapping(tags) && tags) } : tags;
}

/**
 * The object as it really is. An update must see all of its tags: some providers replace them as a whole, and others
 * wait until the real tags equal the planned ones.
 */
export function withHiddenTags(stored: Stored): Stored {
  const { state, hiddenTags } = stored;
  if (!hiddenTags) return stored;
  return { ...stored, state: mapChildren(state, (tags, name) => addTags(tags, hiddenTags[name])) };
}

/** The typed config with the object's hidden tags added, so that an update leaves them in place. */
export function keepHiddenTags(shape: ObjectShape, config: Value, { hiddenTags }: Stored): Value {
  if (!hiddenTags) return config;
  return mapChildren(config, (tags, name) => {
    const isLeftToProvider = tags === null && shape.fields.get(String(name))?.computed;
    return isLeftToProvider ? tags : addTags(tags, hiddenTags[name]);
  });
}

/** A planned state without the tags that `keepHiddenTags` has added. */
export function withoutHiddenTags(planned: Value, { hiddenTags }: Stored): Value {
  return hiddenTags ? withoutMarks(planned, marksIn(hiddenTags)) : planned;
}
