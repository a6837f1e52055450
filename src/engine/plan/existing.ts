/** Keeps a create from overwriting an object that is there already, where the service would let it. */
import type { Address } from '../../core/address.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { sameValue } from '../../core/value.js';
import type { Existing, PlannedObject, RealObject } from '../../plugin/provider-contract.js';
import { textOf, type ObjectKey } from '../../state/index.js';
import { findDuplicate } from '../identity.js';
import { isCalledAfter, isMadeUp, namesOf } from '../names.js';
import { diagnose } from '../diagnose.js';
import { checkTakeover } from './claims.js';
import { findFormer, indexRemoved } from './former.js';
import type { PlannerSetting } from './resource-planner.js';
import type { Deletion, PlannedResource } from './plan.js';

const differOnlyInCase = (a = '', b = ''): boolean => a !== b && a.toLowerCase() === b.toLowerCase();

/** A file that was edited reads as gone, and is still the resource's own. */
export function isOwnVanished({ prior, recorded, planned }: PlannedResource): boolean {
  return !prior && recorded?.claim !== undefined && sameValue(recorded.claim, planned.claim);
}

/**
 * True if it lies inside something that the same plan creates, so that nobody else can have made it. `objectOf` gives
 * what is known of such a resource's object.
 */
export function cameWithParent(
  { within }: Existing,
  resources: Iterable<PlannedResource>,
  objectOf: (parent: PlannedResource) => RealObject | PlannedObject | undefined,
): boolean {
  return [...resources].some((parent) => {
    const object = parent.action === 'create' || parent.action === 'replace' ? objectOf(parent) : undefined;
    return Object.entries(within).some(
      ([property, name]) =>
        object &&
        namesOf(object).has(name) &&
        (isCalledAfter([property], parent.node.providerType) || isMadeUp(name, object)),
    );
  });
}

export async function alreadyExists({ node, prior }: PlannedResource, existing: Existing): Promise<Diagnostic> {
  const id = JSON.stringify(await existing.importId());
  const adopt = `To manage it from now on, give ${node.id} this:\n  options:\n    import: ${id}`;
  return {
    code: 'already-exists',
    message: `the ${node.type} that ${node.id} describes exists already, and this stack did not create it`,
    hint: prior
      ? `It has not been touched. Choose another name, or import ${id} as a resource of its own.`
      : `It has not been touched. ${adopt}\nOtherwise choose another name.`,
  };
}

/** Looks for the object of each create and each rename. A replacement that finds its own old object is changed to delete that first. */
export async function checkExisting(
  desired: { readonly resources: Map<Address, PlannedResource> },
  deletions: ReadonlyMap<ObjectKey, Deletion>,
  { context, instances, refresher }: PlannerSetting,
): Promise<Map<Address, Diagnostic[]>> {
  const { state } = refresher;
  const removed = indexRemoved(deletions);
  const check = async (resource: PlannedResource): Promise<Diagnostic[]> => {
    const { node, planned, prior } = resource;
    const instance = instances.get(node.provider);
    const connected = instance && (await instances.connect(instance));
    if (!connected?.connection.findExisting) return [];
    const request = { type: node.providerType, planned, signal: context.signal };
    const existing = await refresher.limit(async () => connected.connection.findExisting?.(request));
    if (!existing || existing === 'none') {
      const former = await findFormer(resource, connected, removed, refresher);
      return former ? checkTakeover(resource, former) : [];
    }
    const others = [...desired.resources.values()].filter((other) => other.node !== node);
    if (cameWithParent(existing, others, (parent) => parent.prior ?? parent.planned)) return [];

    // Many services ignore letter case, and some names are global. The search is made again after the delete.
    const isOwn =
      prior &&
      (differOnlyInCase(textOf(prior.id), textOf(existing.object.id)) ||
        (await connected.connection.sameObject?.(node.providerType, prior, existing.object)) === true);
    const owner = isOwn ? prior : (await findDuplicate(state, connected, node.providerType, existing.object))?.object;
    if (!owner) return diagnose([await alreadyExists(resource, existing)], node);
    if (owner.key === prior?.key) {
      desired.resources.set(node.id, { ...resource, planned: { ...planned, deleteFirst: true } });
    }
    const going = deletions.get(owner.key);
    if (going) return checkTakeover(resource, going);
    if (desired.resources.get(owner.address)?.planned.renames) return [];
    const message = `${owner.address} and ${node.id} are the same real object`;
    return diagnose([{ code: 'name-taken', message, hint: 'Give each its own name, or remove one of them.' }], node);
  };

  // The claims that state holds are checked without a call, and an old object of another type goes first.
  const creates = [...desired.resources.values()].filter((resource) => {
    const { action, planned, retry, blockedBy, causes } = resource;
    const takesName = action === 'create' || action === 'replace' || planned.renames;
    if (!takesName || retry || blockedBy || isOwnVanished(resource)) return false;
    return state.withClaim(planned.claim).length === 0 && !causes.some(({ kind }) => kind === 'type');
  });
  return new Map(await Promise.all(creates.map(async (one) => [one.node.id, await check(one)] as const)));
}
