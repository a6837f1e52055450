import { cycleGroups } from '../core/reachability.js';
import { containsUnknown } from '../core/value.js';
import type { State } from './records.js';

/** What is wrong with a state. It gives nothing for a whole one, whatever the order of its records. */
export function integrityFaults(state: State): string[] {
  const faults: string[] = [];
  const providers = new Set(state.providers.map(({ key }) => key));
  const objects = new Map(state.objects.map((object) => [object.key, object]));
  const sets = state.dependencySets ?? [];
  const edges = new Map([...state.objects, ...sets].map(({ key, dependencies }) => [key, dependencies]));
  const creates = state.intents.filter((intent) => intent.action === 'create');
  const current = state.objects.filter(({ retired }) => !retired).map(({ address }) => address);

  if (providers.size < state.providers.length) faults.push('two providers have one key');
  if (objects.size < state.objects.length) faults.push('two objects have one key');
  if (edges.size < objects.size + sets.length) faults.push('a dependency set has a key that is in use');
  if (new Set(current).size < current.length) faults.push('an address has two current objects');
  if (new Set(state.intents.map(({ key }) => key)).size < state.intents.length) faults.push('two intents have one key');

  for (const { action, key } of state.intents) {
    if (objects.has(key) === (action === 'create')) faults.push(`the intent to ${action} ${key} fits no object`);
  }
  for (const { address, provider, dependencies, inputs } of [...state.objects, ...creates]) {
    if (!providers.has(provider)) faults.push(`${address} has no provider`);
    if (!dependencies.every((key) => edges.has(key))) faults.push(`${address} depends on a missing object`);
    if (containsUnknown(inputs)) faults.push(`${address} has an unknown input`);
  }

  const groups = cycleGroups(edges.keys(), (key) => edges.get(key) ?? []);
  for (const { key, address, dependencies, id, outputs } of state.objects) {
    if (dependencies.some((other) => groups.get(other) === groups.get(key))) faults.push(`${address} is in a cycle`);
    if (containsUnknown([id, outputs])) faults.push(`${address} has an unknown output`);
  }
  for (const { key, dependencies } of sets) {
    const name = `the dependency set ${key}`;
    if (!dependencies.every((other) => edges.has(other))) faults.push(`${name} holds a missing object`);
    if (dependencies.some((other) => groups.get(other) === groups.get(key))) faults.push(`${name} is in a cycle`);
  }
  if (containsUnknown(state.outputs)) faults.push('an output of the stack is unknown');
  return faults;
}
