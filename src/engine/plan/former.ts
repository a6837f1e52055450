/** Recognises a removed object in a new resource, for a type whose claim is not known. */
import { MultiMap } from '../../core/multi-map.js';
import { isUnknown, reveal, sameValue } from '../../core/value.js';
import type { ObjectKey } from '../../state/index.js';
import { namesOf, textsIn } from '../names.js';
import type { Connected } from './instances.js';
import type { Refresher } from './refresh.js';
import type { Deletion, PlannedResource } from './plan.js';

/** Each candidate costs a call, and a loop may have many objects of one name. */
const MOST_CANDIDATES = 3;

/** The removed objects by their type and each of their names. */
export function indexRemoved(deletions: ReadonlyMap<ObjectKey, Deletion>): MultiMap<string, Deletion> {
  const index = new MultiMap<string, Deletion>();
  for (const entry of deletions.values()) {
    const { object, why } = entry;
    for (const name of why === 'removed' ? namesOf(object) : []) index.add(`${object.providerType} ${name}`, entry);
  }
  return index;
}

/** Finds a removed object that fits the new resource's inputs, and that would be in the way of its create. */
export async function findFormer(
  { node, action, planned, inputs }: PlannedResource,
  { connection, binding }: Connected,
  removed: MultiMap<string, Deletion>,
  refresher: Refresher,
): Promise<Deletion | undefined> {
  if (action !== 'create' || !isUnknown(planned.claim)) return undefined;
  const type = node.providerType;
  const named = new Set(
    [...textsIn(reveal(planned.inputs))].flatMap(([, text]) => [...removed.get(`${type} ${text}`)]),
  );
  const likeness = ({ object }: Deletion): number =>
    Object.keys(object.inputs).filter((name) => sameValue(object.inputs[name], planned.inputs[name])).length;
  const candidates = [...named].filter(({ object }) => refresher.accessTo(object).binding === binding);
  for (const candidate of candidates.sort((a, b) => likeness(b) - likeness(a)).slice(0, MOST_CANDIDATES)) {
    const prior = candidate.object;
    const answer = await refresher.limit(() =>
      connection.plan({ type, address: node.id, inputs, prior, mark: prior.key }),
    );
    if (answer.ok && answer.value.action !== 'replace' && answer.value.deleteFirst === true) return candidate;
  }
  return undefined;
}
