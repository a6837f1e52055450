import type { FaultKind } from './fault.js';
import type { OperationName } from './operations.js';
import type { Kill } from './rig.js';

type Counts<Key extends string = string> = Partial<Record<Key, number>>;

export function newTally() {
  return {
    kills: {} as Counts<Kill['victim']>,
    operations: {} as Counts<OperationName>,
    /** By the kind of kill and the type. */
    questions: {} as Counts,
    /** How often `up` asked to be run again. */
    notSettled: 0,
    /** The errors of `up`, by code. Most are refusals that the user answered. */
    errors: {} as Counts,
    faults: {} as Counts<FaultKind>,
    /** The types of which moto was seen to hold what the program said. */
    types: new Set<string>(),
    /** For each check that failed: the seed, the steps so far, and what was wrong. */
    accounts: [] as string[],
  };
}

export type Tally = ReturnType<typeof newTally>;

export function count<Key extends string>(counts: Counts<Key>, key: Key) {
  counts[key] = (counts[key] ?? 0) + 1;
}

export const total = (counts: Counts) => Object.values(counts).reduce<number>((sum, each = 0) => sum + each, 0);
