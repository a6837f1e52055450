/** Pairs the items of a set in the program with those of the real object. A set has no positions to go by. */
import type { Declaration } from '../../core/declaration.js';
import { childOf, meaningOf } from '../../core/meaning.js';
import { valueAt } from '../../core/path.js';
import {
  containsUnknown,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  reveal,
  UNKNOWN,
  type Value,
} from '../../core/value.js';

function isBlank(value: Value | undefined): boolean {
  return isList(value) ? value.length === 0 : isMapping(value) ? keysOf(value).length === 0 : !value;
}

/** With `whole`, the two are equal. Without it, all that `wanted` says is so in `real`, which may say more. */
function fits(wanted: Value | undefined, real: Value | undefined, declaration: Declaration, whole: boolean): boolean {
  if (wanted === UNKNOWN || (isBlank(wanted) && isBlank(real))) return true;
  const fitsAt = (step: string | number, other: Value | undefined): boolean =>
    fits(valueAt(wanted, [step]), other, childOf(declaration, step), whole);
  if (isMapping(wanted) && isMapping(real)) {
    return [...keysOf(wanted), ...(whole ? keysOf(real) : [])].every((key) => fitsAt(key, valueAt(real, [key])));
  }
  if (!isList(wanted) || !isList(real)) return wanted === real;
  if (wanted.length !== real.length) return false;
  return wanted.every((_, at) => (declaration.unordered ? real.some((one) => fitsAt(at, one)) : fitsAt(at, real[at])));
}

/** What says which item this is. Undefined if it has none of those fields, and unknown while one of them is. */
export function identityOf(item: Value, names: readonly string[], { fields }: Declaration): Value | undefined {
  const given = names.map((name) => [name, valueAt(item, [name]) ?? null] as const).filter(([, part]) => part !== null);
  if (given.length === 0) return undefined;
  const identity = mappingOf(given);
  return containsUnknown(identity) ? UNKNOWN : meaningOf(identity, { fields }, true);
}

/**
 * For each wanted item the position of the real one that it is, or undefined if it is new. `identify` leaves out the
 * parts of an item that do not count. The result is undefined if an item could be either of several.
 */
export function matchItems(
  wanted: readonly Value[],
  real: readonly Value[],
  item: Declaration,
  identify: (item: Value) => Value,
): (number | undefined)[] | undefined {
  const matches: (number | undefined)[] = wanted.map(() => undefined);
  const free = new Set(real.keys());
  const rounds = [
    { view: reveal, whole: true },
    { view: (one: Value): Value => identify(reveal(one)), whole: true },
    { view: (one: Value): Value => identify(reveal(one)), whole: false },
  ];
  for (const { view, whole } of rounds) {
    const [ours, theirs] = [wanted.map(view), real.map(view)];
    const choices = ours.map((one, at) =>
      matches[at] === undefined ? [...free].filter((other) => fits(one, theirs[other], item, whole)) : [],
    );
    for (const [at, options] of choices.entries()) {
      if (options.length === 0) continue;
      // Items that are alike in all that counts can be paired in any order, if each of them gets a partner.
      const rivals = choices.filter((other) => other.some((one) => options.includes(one)));
      if (rivals.length !== options.length || rivals.some((other) => other.join() !== options.join())) return undefined;
      matches[at] = options.find((one) => free.delete(one));
    }
  }
  return matches;
}
