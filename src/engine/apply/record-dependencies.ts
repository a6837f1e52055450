import type { Address } from '../../core/address.js';
import { LONGEST_COPIED, memoize, type Nested } from '../../core/nested.js';
import { reachable } from '../../core/reachability.js';
import { identical } from '../../core/value.js';
import type { Run } from './run.js';

type Recorder = (upstream: Nested) => readonly string[];

const recorders = new WeakMap<Run, Recorder>();

/** The parts that more than one resource or other part holds. */
function sharedParts({ plan: { graph } }: Run): Set<Nested> {
  const seen = new Set<Nested>();
  const shared = new Set<Nested>();
  const partsOf = (list: Nested): Nested[] => {
    const parts = list.filter((part) => typeof part !== 'string');
    for (const part of parts) (seen.has(part) ? shared : seen).add(part);
    return parts;
  };
  const resources = [...graph.nodes.values()].filter(({ kind }) => kind === 'resource');
  const outermost = resources.flatMap(({ id }) => partsOf(graph.upstream.get(id) ?? []));
  reachable(outermost, partsOf);
  return shared;
}

function createRecorder(run: Run): Recorder {
  const { journal, context } = run;
  const { state } = journal;
  const shared = sharedParts(run);
  const sets = new Map(state.dependencySets().map(({ key, dependencies }) => [dependencies.join(), key]));

  const setWith = (dependencies: readonly string[]): string => {
    const existing = sets.get(dependencies.join());
    // It may have lost a member since the run began.
    if (existing !== undefined && identical(state.membersOf(existing), dependencies)) return existing;
    const key = context.newKey();
    journal.record({ kind: 'dependencySet', dependencySet: { key, dependencies } });
    sets.set(dependencies.join(), key);
    return key;
  };
  // Every resource in a part has had its put before the first one that depends on it, so its keys no longer change.
  const keysOfPart = memoize((part: Nested): readonly string[] => {
    const keys = keysOf(part);
    return shared.has(part) && keys.length > LONGEST_COPIED ? [setWith(keys)] : keys;
  });
  const keysOf: Recorder = (list) => {
    const keys = list.flatMap((part) => (typeof part === 'string' ? (state.currentKey(part) ?? []) : keysOfPart(part)));
    return [...new Set(keys)];
  };
  return keysOf;
}

/** What a resource's record depends on. A long list that others have too is recorded once, as a dependency set. */
export function recordDependencies(run: Run, address: Address): readonly string[] {
  const recorder = recorders.get(run) ?? createRecorder(run);
  recorders.set(run, recorder);
  return recorder(run.plan.graph.upstream.get(address) ?? []);
}
