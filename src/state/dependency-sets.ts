import { reachable } from '../core/reachability.js';
import type { ObjectKey, State } from './records.js';

/** Gives the members of a dependency set, and undefined for the key of an object. */
export type MembersOf = (key: string) => readonly string[] | undefined;

export function membersIn({ dependencySets = [] }: State): MembersOf {
  const members = new Map(dependencySets.map(({ key, dependencies }) => [key, dependencies]));
  return (key) => members.get(key);
}

/** The objects that a record depends on, with each set replaced by its members. */
export function objectsIn(dependencies: readonly string[], membersOf: MembersOf): ObjectKey[] {
  const objects: ObjectKey[] = [];
  reachable(dependencies, (key) => {
    const members = membersOf(key);
    if (!members) objects.push(key);
    return members ?? [];
  });
  return objects;
}

/** Only for a snapshot. Until then an entry in a recovery file may need a set that no record uses yet. */
export function withoutUnusedSets(state: State): State {
  if (!state.dependencySets) return state;
  const membersOf = membersIn(state);
  const named = [...state.objects, ...state.intents].flatMap((one) => ('dependencies' in one ? one.dependencies : []));
  const used = reachable(named, (key) => membersOf(key) ?? []);
  const kept = state.dependencySets.filter(({ key }) => used.has(key));
  return { ...state, dependencySets: kept.length > 0 ? kept : undefined };
}
