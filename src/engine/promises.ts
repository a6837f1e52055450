/** Every known part of a planned value is a promise to the user, and to the resources that read it. */
import { valueAt, type Path } from '../core/path.js';
import {
  containsSecret,
  isList,
  isMapping,
  isUnknown,
  keysOf,
  mapChildren,
  mappingOf,
  reveal,
  sameValue,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../core/value.js';

/** What expressions see of a resource. An output hides an input of the same name. */
export function valueOf({ id, inputs, outputs }: { id: Value; inputs: Mapping; outputs: Mapping }): Mapping {
  return { id, ...inputs, ...outputs };
}

function firstBroken(promised: Value | undefined, actual: Value | undefined): Path | undefined {
  if (promised === UNKNOWN || actual === UNKNOWN) return undefined;
  let steps: Iterable<string | number>;
  if (isMapping(promised) && isMapping(actual)) steps = new Set([...keysOf(promised), ...keysOf(actual)]);
  else if (isList(promised) && isList(actual)) {
    // An unknown item may turn out to be null, and so be left out.
    if (promised.length !== actual.length) return promised.some(isUnknown) ? undefined : [];
    steps = promised.keys();
  } else return sameValue(promised ?? null, actual ?? null) ? undefined : [];

  for (const step of steps) {
    const rest = firstBroken(valueAt(promised, [step]), valueAt(actual, [step]));
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** The path of a part that was known and has come out differently. It never leads into a secret. */
export function brokenPromise(promised: Value, actual: Value): Path | undefined {
  const path = firstBroken(reveal(promised), reveal(actual));
  return path && containsSecret([promised, actual]) ? path.slice(0, 1) : path;
}

/** What can be promised if the value may turn out as either of two. */
export function eitherOf(a: Value, b: Value | undefined): Value {
  if (isMapping(a) && isMapping(b)) {
    const keys = new Set([...keysOf(a), ...keysOf(b)]);
    return mappingOf([...keys].map((key) => [key, eitherOf(valueAt(a, [key]) ?? UNKNOWN, valueAt(b, [key]))]));
  }
  if (isList(a) && isList(b) && a.length === b.length)
    return mapChildren(a, (item, at) => eitherOf(item, b[Number(at)]));
  if (sameValue(a, b)) return a;
  return containsSecret([a, b ?? null]) ? secret(UNKNOWN) : UNKNOWN;
}
