import { isList, isMapping, Secret, type Value } from '../core/value.js';
import { MAX_TREE_DEPTH } from './limits.js';
import { matchesIn } from './matches.js';

/** The size of a value if it were written out: a part that is used twice counts twice. */
export interface Measure {
  /** Levels of lists and mappings. Infinite for a value that is too deep to measure. */
  readonly depth: number;
  readonly parts: number;
  readonly characters: number;
  readonly holdsMatches: boolean;
}

const SCALAR: Measure = { depth: 0, parts: 1, characters: 0, holdsMatches: false };
const TOO_DEEP: Measure = { ...SCALAR, depth: Infinity };
/** Smaller values are quicker to measure again than to remember. */
const WORTH_REMEMBERING = 32;
const measured = new WeakMap<object, Measure>();

/** It takes time only for the parts that are new, so a value that doubles at each step is measured at once. */
export function measure(given: Value, level = 0): Measure {
  const value = given instanceof Secret ? given.reveal() : given;
  if (typeof value === 'string') return { ...SCALAR, characters: value.length };
  if (!isList(value) && !isMapping(value)) return SCALAR;
  const known = measured.get(value);
  if (known) return known;
  if (level > MAX_TREE_DEPTH) return TOO_DEEP;
  const total = { depth: 1, parts: 1, characters: 0, holdsMatches: matchesIn(value) !== undefined };
  if (isMapping(value)) for (const key of Object.keys(value)) total.characters += key.length;
  for (const child of isList(value) ? value : Object.values(value)) {
    const inner = measure(child, level + 1);
    if (inner === TOO_DEEP) return inner;
    total.depth = Math.max(total.depth, inner.depth + 1);
    total.parts += inner.parts;
    total.characters += inner.characters;
    total.holdsMatches ||= inner.holdsMatches;
  }
  if (total.parts > WORTH_REMEMBERING) measured.set(value, total);
  return total;
}
