// Does what a person does when Drystone cannot tell whether a create went through: looks in the cloud.
import { hasNameOf, hasValue } from './checks.js';
import { isSame, type Found } from './oracle.js';
import { resourcesOf, type Resource } from './program.js';
import { withoutForeign, type World } from './world.js';

interface Tracked {
  address: string;
  type: string;
  id?: string;
  status?: string;
}

function candidatesFor(resource: Resource, listing: readonly Found[]) {
  const named = listing.filter((found) => hasNameOf(resource, found) && hasValue(resource, found, 'replace'));
  if (resource.role === 'parent') return named;
  const parent = resourcesOf([resource.group]).find(({ settings }) => settings === resource.item.parent)!;
  const parentKeys = listing.filter((found) => hasNameOf(parent, found)).map(({ key }) => key);
  // A gateway is created first and attached afterwards, so it may have no parent yet.
  const unattached = named.filter((found) => found.parent === null);
  return [...named.filter((found) => parentKeys.includes(found.parent ?? '')), ...unattached];
}

/** Gives the command that settles the create of the resource. */
export async function answerQuestion(world: World, resource: Resource): Promise<string[]> {
  const { address, kind, group } = resource;
  const listing = withoutForeign(world, await world.rig.oracle.list([group.pair]));
  const state = (await world.rig.drystone(['state', 'list'])).report as unknown as Tracked[];
  const tracked = state.filter(({ type, status }) => type === kind.type && status !== 'pending');

  // An id from before this deployment belongs to the new object only if it follows from the name, and the old one went.
  const isOld = (found: Found) =>
    [...world.real.values()].some((earlier) => isSame(earlier, found)) &&
    (kind.naming === 'label' || kind.naming === 'prefix' || tracked.some((entry) => entry.address === address));
  const made = candidatesFor(resource, listing).find(
    (found) => !isOld(found) && !tracked.some(({ id }) => id === found.id),
  );
  return made ? ['state', 'adopt', address, made.id] : ['state', 'forget', address, '--yes'];
}
