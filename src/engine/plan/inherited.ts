import type { Address } from '../../core/address.js';
import { textOf } from '../../state/index.js';
import type { PlannedResource } from './plan.js';
import type { PlannerSetting } from './resource-planner.js';

/** Asks the provider of each new object what that takes from its parent, and notes it on the resource. */
export async function noteInherited(
  resources: Map<Address, PlannedResource>,
  { context, instances, refresher }: PlannerSetting,
): Promise<void> {
  const all = [...resources.values()];
  const created = all.filter(({ action, planned }) => planned.parent && (action === 'create' || action === 'replace'));
  if (created.length === 0) return;
  const byClaim = new Map(all.map(({ planned }) => [textOf(planned.claim), planned.inputs]));
  byClaim.delete(undefined);

  const note = async (resource: PlannedResource): Promise<void> => {
    const { node, planned } = resource;
    const instance = instances.get(node.provider);
    const connected = instance && (await instances.connect(instance));
    const parent = byClaim.get(textOf(planned.parent));
    const request = { type: node.providerType, inputs: planned.inputs, parent, signal: context.signal };
    const answer = await refresher.limit(async () => connected?.connection.inherited?.(request));
    if (!answer) return;
    const notes = answer.ok
      ? answer.value
      : answer.problems.map(({ message }) => `what it inherits is not known: ${message}`);
    if (notes.length > 0) resources.set(node.id, { ...resource, notes });
  };
  await Promise.all(created.map(note));
}
