import type { Address } from '../../core/address.js';
import { MultiMap } from '../../core/multi-map.js';
import { flatten } from '../../core/nested.js';
import { deleteStepId, isChanged, type AtRisk, type HeldBack, type Plan } from './plan.js';
import { addressOf, keepSteps, matcher } from './target.js';

/** Pairs of a resource and a delete that may harm it: it is broken until its own put, or may live inside the object. */
function harmfulDeletes({ steps, atRisk }: Plan): [Address, string][] {
  const broken = [...steps.values()].flatMap((step) =>
    step.kind === 'delete' ? flatten(step.breaks).map((user): [Address, string] => [user, step.id]) : [],
  );
  const endangered = atRisk.map(({ object, resource, parent }): [Address, string] => [
    resource?.node.id ?? object.address,
    deleteStepId(parent.object.key),
  ]);
  return [...broken, ...endangered];
}

/** For each step, those that must not run without it. */
function boundSteps({ steps, deletions, resources, atRisk }: Plan): MultiMap<string, string> {
  const bound = new MultiMap<string, string>();
  for (const { id, after } of steps.values()) for (const other of after) bound.add(other, id);
  // A replacement is made whole or not at all.
  for (const [key, { successor }] of deletions) {
    if (successor === undefined) continue;
    bound.add(successor, deleteStepId(key));
    bound.add(deleteStepId(key), successor);
  }
  for (const { object, parent } of atRisk) bound.add(deleteStepId(object.key), deleteStepId(parent.object.key));
  for (const { node, causes } of resources.values()) {
    for (const cause of causes) {
      if (cause.kind === 'parent') bound.add(node.id, cause.parent);
      if (cause.kind === 'with' && !cause.earlier) bound.add(node.id, cause.other);
    }
  }
  return bound;
}

function holdBack(plan: Plan, exclude: readonly string[]): Plan {
  const isExcluded = matcher(exclude);
  const bound = boundSteps(plan);
  /** Each step that is left out, with the excluded address that it goes back to. */
  const held = new Map<string, Address>();
  for (const step of plan.steps.values()) {
    const address = addressOf(plan, step);
    const resource = plan.resources.get(step.id);
    if (address !== undefined && isExcluded(address) && (!resource || isChanged(resource))) held.set(step.id, address);
  }
  for (const [address, step] of harmfulDeletes(plan)) {
    bound.add(address, step);
    if (isExcluded(address) && !held.has(step)) held.set(step, address);
  }
  if (held.size === 0) return plan;
  // The loop also visits the entries that it adds.
  for (const [id, excluded] of held) for (const next of bound.get(id)) if (!held.has(next)) held.set(next, excluded);

  const entry = (step: string, address: Address, change: HeldBack['change']): HeldBack[] => {
    const excluded = held.get(step);
    return excluded === undefined ? [] : [{ address, change, excluded }];
  };
  const heldBack = [
    ...[...plan.resources.values()].filter(isChanged).flatMap((one) => entry(one.node.id, one.node.id, one)),
    ...[...plan.deletions].flatMap(([key, one]) =>
      one.why === 'replaced' ? [] : entry(deleteStepId(key), one.object.address, one),
    ),
  ];
  return { ...keepSteps(plan, new Set([...plan.steps.keys()].filter((id) => !held.has(id)))), heldBack };
}

/**
 * Takes the changes at these addresses out of a plan, together with every change that cannot be made without them.
 * An object that is spared may live inside one that is still to be deleted, which `findAtRisk` tells.
 */
export async function applyExclusions(
  whole: Plan,
  exclude: readonly string[],
  findAtRisk: (deletions: Plan['deletions']) => Promise<AtRisk[]>,
): Promise<Plan> {
  const atRisk = [...whole.atRisk];
  for (let deletes = whole.deletions.size; ;) {
    const plan = holdBack({ ...whole, atRisk }, exclude);
    if (plan.deletions.size === deletes) return plan;
    deletes = plan.deletions.size;
    const isSpared = ({ object: { key } }: AtRisk): boolean => whole.deletions.has(key) && !plan.deletions.has(key);
    atRisk.push(...(await findAtRisk(plan.deletions)).filter(isSpared));
  }
}
