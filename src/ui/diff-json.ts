import { formatPath, type Path } from '../core/path.js';
import { fieldOf, isList, isMapping, keysOf, sameValue, type Json } from '../core/value.js';
import type { PropertyChange } from '../index.js';

/** Matches a number that parsing may round, which would hide a change to it. */
const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
/** More brackets than this could nest deeply enough to exhaust the stack. */
const MOST_BRACKETS = 1000;

/** The list or mapping that a text holds as JSON. */
export function documentIn(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value) || LONG_NUMBER.test(value)) return undefined;
  if (value.split(/[[{]/, MOST_BRACKETS + 1).length > MOST_BRACKETS) return undefined;
  try {
    return JSON.parse(value) as Json;
  } catch {
    return undefined;
  }
}

function compare(before: Json | undefined, after: Json | undefined, path: Path): PropertyChange[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (isList(before) && isList(after)) {
    // The common end of both lists is skipped, so an item inserted in the middle counts as one change.
    let tail = 0;
    const shorter = Math.min(before.length, after.length);
    while (tail < shorter && sameValue(before.at(-1 - tail), after.at(-1 - tail))) tail++;
    const item = (list: readonly unknown[], index: number): Json | undefined =>
      index < list.length - tail ? (list[index] as Json) : undefined;
    const length = Math.max(before.length, after.length) - tail;
    return Array.from({ length }, (_, at) => compare(item(before, at), item(after, at), [...path, at])).flat();
  }
  if (isMapping(before) && isMapping(after)) {
    return [...new Set([...keysOf(before), ...keysOf(after)])].flatMap((key) =>
      compare(fieldOf(before, key) as Json | undefined, fieldOf(after, key) as Json | undefined, [...path, key]),
    );
  }
  return [{ path: formatPath(path), ...(before !== undefined && { before }), ...(after !== undefined && { after }) }];
}

/** Compares two strings that both hold JSON. Returns nothing if they should be compared as text instead. */
export function diffJson({ before, after }: PropertyChange): PropertyChange[] {
  const [old, next] = [documentIn(before), documentIn(after)];
  return old === undefined || next === undefined || isList(old) !== isList(next) ? [] : compare(old, next, []);
}
