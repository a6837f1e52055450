import { declarationOf, type Declaration } from '../../core/declaration.js';
import { childOf, isNothing, meaningOf } from '../../core/meaning.js';
import {
  containsSecret,
  containsUnknown,
  fieldOf,
  isList,
  isMapping,
  keysOf,
  mapChildren,
  mappingOf,
  reveal,
  sameValue,
  Secret,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';

/** Puts the items that `prior` has too in their prior positions, and the others in the gaps and after them. */
function alignItems(items: readonly Value[], prior: readonly Value[], item: Declaration, loose: boolean): Value[] {
  const positions = new Map<string, number[]>();
  prior.forEach((each, index) => {
    const meaning = meaningOf(each, item, loose);
    positions.set(meaning, [...(positions.get(meaning) ?? []), index]);
  });
  const placed = new Map<number, Value>();
  const others = items.filter((each) => {
    const position = positions.get(meaningOf(each, item, loose))?.shift();
    if (position !== undefined) placed.set(position, each);
    return position === undefined;
  });
  const aligned = prior.flatMap((before, index) => {
    const each = placed.has(index) ? placed.get(index) : others.shift();
    return each === undefined ? [] : [keepSpelling(each, before, item, loose)];
  });
  return [...aligned, ...others];
}

function keepFields(next: Mapping, prior: Mapping, declaration: Declaration, loose: boolean): Mapping {
  const entries: [string, Value][] = [];
  for (const key of new Set([...keysOf(next), ...keysOf(prior)])) {
    const [now, before, declared] = [fieldOf(next, key), fieldOf(prior, key), childOf(declaration, key)];
    const lax = loose || Boolean(declared.replaces);
    const bothNothing = lax && declaration.fields && isNothing(now, declared) && isNothing(before, declared);
    const kept = bothNothing ? before : now === undefined ? undefined : keepSpelling(now, before, declared, lax);
    if (kept !== undefined) entries.push([key, kept]);
  }
  return mappingOf(entries);
}

/**
 * `next`, with the spelling and order of `prior` wherever the two mean the same, and with its own secret marks.
 * With `loose`, and always inside an input that replaces, an empty list or map means the same as leaving it out.
 */
export function keepSpelling(next: Value, prior: Value | undefined, declaration: Declaration, loose: boolean): Value {
  if (prior === undefined || next === UNKNOWN || sameValue(next, prior)) return next;
  if (next instanceof Secret) return secret(keepSpelling(next.reveal(), prior, declaration, loose));
  const before = prior instanceof Secret ? prior.reveal() : prior;
  const comparable = (declaration.canonical || declaration.unordered) && !containsUnknown(next);
  if (comparable && declaration.canonical) {
    if (meaningOf(next, declaration, loose) === meaningOf(before, declaration, loose)) {
      return containsSecret(next) ? secret(before) : reveal(before);
    }
  }
  if (isMapping(next) && isMapping(before)) return keepFields(next, before, declaration, loose);
  if (!isList(next) || !isList(before)) return next;
  const item = declarationOf(declaration.items);
  if (comparable && declaration.unordered) return alignItems(next, before, item, loose);
  return next.map((each, index) => keepSpelling(each, before[index], item, loose));
}

/**
 * A value that is compared as a whole may take the prior spelling or order once its last part is known. A plan
 * promises its known parts, so until then all of such a value counts as unknown.
 */
export function withoutEarlyPromises(value: Value, declaration: Declaration): Value {
  if (!containsUnknown(value)) return value;
  if (value instanceof Secret) return secret(withoutEarlyPromises(value.reveal(), declaration));
  if (declaration.canonical || declaration.unordered) return containsSecret(value) ? secret(UNKNOWN) : UNKNOWN;
  return mapChildren(value, (child, step) => withoutEarlyPromises(child, childOf(declaration, step)));
}
