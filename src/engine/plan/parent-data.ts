/** Guards the data of an object against rules that are a resource of their own, such as a bucket's lifecycle rules. */
import type { Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { flatten } from '../../core/nested.js';
import { listWords } from '../../core/spelling.js';
import type { PlannedObject } from '../../plugin/provider-contract.js';
import { claimsIn, textOf } from '../../state/index.js';
import { isCalledAfter, namesOf } from '../names.js';
import { dataDestroyed } from './guards.js';
import type { Plan, PlannedResource } from './plan.js';
import type { PlannerSetting } from './resource-planner.js';

type Resources = Pick<Plan, 'resources' | 'graph'>;

const isNew = ({ action }: PlannedResource): boolean => action === 'create' || action === 'replace';

/** The resource that holds the data. A name that is not known yet is taken to be that of one that it depends on. */
function parentOf({ node, planned }: PlannedResource, { resources, graph }: Resources): PlannedResource | undefined {
  const { rulesFor } = planned;
  if (rulesFor === undefined) return undefined;
  const name = textOf(planned.inputs[rulesFor]);
  const upstream = new Set(flatten(graph.upstream.get(node.id) ?? []));
  const isNamed = (other: PlannedResource): boolean =>
    name === undefined
      ? upstream.has(other.node.id)
      : namesOf(other.planned).has(name) || textOf(other.planned.inputs[rulesFor]) === name;
  const [outer] = claimsIn(planned.parent);
  const isParent = (other: PlannedResource): boolean => {
    if (outer !== undefined) return textOf(other.planned.claim) === outer;
    return (planned.parent !== undefined || isCalledAfter([rulesFor], other.node.providerType)) && isNamed(other);
  };
  const found = [...resources.values()].filter((other) => other.node !== node && isParent(other));
  return found.find((other) => !isNew(other)) ?? found[0];
}

/** The new rules of a replacement count only where they delete more than the old ones did. */
async function newDeletions(
  resource: PlannedResource,
  { instances }: PlannerSetting,
): Promise<PlannedObject['deletingRules']> {
  const { node, prior, causes } = resource;
  const { inputs, deletingRules } = resource.planned;
  const instance = instances.get(node.provider);
  if (!prior || !instance || causes.some(({ kind }) => kind === 'type' || kind === 'place')) return deletingRules;
  const request = { type: node.providerType, address: node.id, inputs, prior, mark: prior.key };
  const answer = await (await instances.connect(instance))?.connection.plan(request);
  return answer?.ok ? answer.value.destroysData : deletingRules;
}

/** Marks new rules as a loss of data, unless the object that they are for is new too, and so is empty. */
export async function markNewRules(
  desired: Resources & { readonly resources: Map<Address, PlannedResource> },
  setting: PlannerSetting,
): Promise<void> {
  for (const [address, resource] of desired.resources) {
    const { planned } = resource;
    if (!planned.deletingRules?.length) continue;
    const parent = parentOf(resource, desired);
    const destroysData = parent && isNew(parent) ? [] : await newDeletions(resource, setting);
    if (!destroysData?.length) continue;
    desired.resources.set(address, { ...resource, planned: { ...planned, destroysData } });
  }
}

export function checkProtectedParent(resource: PlannedResource, desired: Resources): Diagnostic[] {
  const reasons = dataDestroyed(resource);
  const parent = reasons.length > 0 ? parentOf(resource, desired) : undefined;
  if (!parent?.prior?.protect && !parent?.node.options.protect) return [];
  const { node } = resource;
  const message = `${parent.node.id} is protected, and ${node.id} would delete data in it: ${listWords(reasons)}`;
  const owner = parent.node.protectOwner ?? parent.node;
  const hint = `Nothing has been touched. Undo the change, or if the data may go, set protect: false on ${owner.id} and deploy that first.`;
  return [error('protected', message, { hint, span: node.locate([]), address: node.id })];
}
