import type { Diagnostic } from './diagnostic.js';
import { isList, isMapping, Secret, UNKNOWN, type Value } from './value.js';

/** A secret of another stack that could not be decrypted. Whatever reads it fails with its problem. */
export class LockedSecret extends Secret {
  readonly problem: Pick<Diagnostic, 'code' | 'message' | 'hint'>;

  constructor(problem: LockedSecret['problem']) {
    super(UNKNOWN);
    this.problem = problem;
  }
}

/** Lists and mappings that hold none. Many expressions may give the same large value. */
const searched = new WeakSet<object>();

export function findLocked(value: Value | undefined): LockedSecret | undefined {
  if (value instanceof LockedSecret) return value;
  if (!(isList(value) || isMapping(value)) || searched.has(value)) return undefined;
  for (const child of Object.values<Value>(value)) {
    const found = findLocked(child);
    if (found) return found;
  }
  searched.add(value);
  return undefined;
}
