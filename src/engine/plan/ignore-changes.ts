import { EVERY, valueAt, type Path, type PathPattern } from '../../core/path.js';
import { copyMarks } from '../../core/redaction.js';
import {
  entriesOf,
  isList,
  isMapping,
  isUnknown,
  keysOf,
  mapChildren,
  mappingOf,
  Secret,
  secret,
  type Mapping,
  type Value,
} from '../../core/value.js';

function keepPrior(desired: Value | undefined, prior: Value | undefined, pattern: PathPattern): Value | undefined {
  const [step, ...rest] = pattern;
  if (step === undefined) return prior === undefined ? undefined : copyMarks(prior, desired);
  if (prior === undefined || isUnknown(desired)) return desired;
  if (desired instanceof Secret) return secret(keepPrior(desired.reveal(), prior, pattern) ?? null);

  if (isList(desired)) {
    return mapChildren(desired, (item, index) => {
      const old = valueAt(prior, [index]);
      // An item that is new takes its own values.
      return old !== undefined && (step === EVERY || step === index) ? (keepPrior(item, old, rest) ?? item) : item;
    });
  }

  const old = prior instanceof Secret ? prior.reveal() : prior;
  if (!isMapping(old) || (desired !== undefined && !isMapping(desired))) return desired;
  const entries = new Map(entriesOf(desired ?? {}));
  for (const key of step === EVERY ? new Set([...entries.keys(), ...keysOf(old)]) : [String(step)]) {
    if (rest.length > 0 && step === EVERY && !entries.has(key)) continue;
    const kept = keepPrior(entries.get(key), valueAt(prior, [key]), rest);
    if (kept === undefined) entries.delete(key);
    else entries.set(key, kept);
  }
  return desired === undefined && entries.size === 0 ? undefined : mappingOf(entries);
}

/** The desired inputs, with the object's present values at the ignored paths. */
export function ignoreChanges(desired: Mapping, prior: Mapping, patterns: readonly PathPattern[] = []): Mapping {
  return patterns.reduce((inputs, pattern) => keepPrior(inputs, prior, pattern) as Mapping, desired);
}

/** True if a change at `path` touches what the pattern names. */
export function touches(path: Path, pattern: PathPattern): boolean {
  return path.every((step, index) => index >= pattern.length || pattern[index] === EVERY || pattern[index] === step);
}
