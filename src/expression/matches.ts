/**
 * A filter or a fan-out gives one item or a list, whichever is wanted. A variable cannot know which, so it keeps a list
 * that is marked as matches, and each reader decides as if the path were written in its place.
 */
import { isList, mapChildren, Secret, secret, type Value } from '../core/value.js';

const unmarked = new WeakMap<object, readonly Value[]>();

export function markMatches(items: readonly Value[]): Value {
  const marked = [...items];
  unmarked.set(marked, items);
  return marked;
}

/** The items as an ordinary list, if the value is marked. */
export function matchesIn(value: unknown): readonly Value[] | undefined {
  return Array.isArray(value) ? unmarked.get(value) : undefined;
}

/** `secret` copies each list that holds a secret, and a copy would not be marked. */
export function secretWithMatches(value: Value): Secret {
  const open = (part: Value): Value => {
    if (part instanceof Secret) return part.reveal();
    const opened = mapChildren(part, open);
    return opened !== part && matchesIn(part) && isList(opened) ? markMatches(opened) : opened;
  };
  return secret(open(value));
}
