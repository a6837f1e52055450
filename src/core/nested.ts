/**
 * A list that holds long sublists by reference. Many lists can share one sublist, so a loop that depends on another
 * loop costs the sum of their sizes instead of the product.
 */
export type Nested = readonly (string | Nested)[];

/** A list with more items than this is shared and not copied. */
export const LONGEST_COPIED = 32;

/** Each item once. It skips what is in `seen` and adds to it, so several calls can divide shared parts between them. */
export function flatten(list: Nested, seen: Set<string | Nested> = new Set()): string[] {
  return list.flatMap((part) => {
    if (seen.has(part)) return [];
    seen.add(part);
    return typeof part === 'string' ? part : flatten(part, seen);
  });
}

/** Remembers the result for each argument, so that a shared part is worked on once. */
export function memoize<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}
