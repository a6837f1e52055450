import { valueAt, type Path } from './path.js';
import { entriesOf, isList, isMapping, keysOf, mapChildren, mappingOf, type Mapping, type Value } from './value.js';

/** The value without the key that the path ends in. An item of a list stays, and so does what is inside a secret. */
export function without(value: Value, [step, ...rest]: Path): Value {
  if (rest.length > 0) return mapChildren(value, (child, key) => (key === step ? without(child, rest) : child));
  return isMapping(value) ? mappingOf(entriesOf(value).filter(([key]) => key !== step)) : value;
}

/**
 * Removes keys one at a time, and keeps each removal for which `isEnough` returns true. If a key has to stay, the keys
 * inside it are tried next.
 */
export async function prune(
  whole: Mapping,
  isEnough: (smaller: Mapping, leftOut: Path) => Promise<boolean>,
): Promise<Mapping> {
  let kept = whole;
  const visit = async (outer: Path): Promise<void> => {
    const value = valueAt(kept, outer);
    if (isList(value)) for (const index of value.keys()) await visit([...outer, index]);
    const paths = isMapping(value) ? keysOf(value).map((key) => [...outer, key]) : [];
    for (const path of paths) {
      const smaller = without(kept, path) as Mapping;
      if (await isEnough(smaller, path)) kept = smaller;
      else await visit(path);
    }
  };
  await visit([]);
  return kept;
}
