import type { Address } from '../core/address.js';
import { mappingOf } from '../core/value.js';
import type { Plan, Step } from '../engine/index.js';

/** A loop that reads another loop would otherwise cost the product of their sizes. */
const MOST = 5;

/** Undefined for a step that the user hears nothing of. */
function changeOf(step: Step, { resources, deletions }: Plan): Address | undefined {
  if (step.kind === 'delete') return deletions.get(step.key)?.successor ?? deletions.get(step.key)?.object.address;
  const resource = step.kind === 'node' ? resources.get(step.node) : undefined;
  return resource && (resource.action !== 'none' || resource.imported) ? resource.node.id : undefined;
}

/** For each change that has to wait, the first few changes that it waits for. */
export function stepWaits(plan: Plan): Record<Address, Address[]> {
  const followers = new Map<string, Step[]>([...plan.steps.keys()].map((id) => [id, []]));
  const open = new Map<string, number>();
  const ready: Step[] = [];
  for (const step of plan.steps.values()) {
    const earlier = step.after.filter((id) => followers.has(id));
    for (const id of earlier) followers.get(id)?.push(step);
    open.set(step.id, earlier.length);
    if (earlier.length === 0) ready.push(step);
  }

  const passedOn = new Map<string, Address[]>();
  const waits = new Map<Address, Address[]>();
  for (const step of ready) {
    const own = changeOf(step, plan);
    const before = new Set(step.after.flatMap((id) => passedOn.get(id) ?? []));
    const awaited = [...before].filter((address) => address !== own).slice(0, MOST);
    passedOn.set(step.id, own === undefined ? awaited : [own]);
    if (own !== undefined && !waits.has(own)) waits.set(own, awaited);
    for (const next of followers.get(step.id) ?? []) {
      const left = (open.get(next.id) ?? 0) - 1;
      open.set(next.id, left);
      if (left === 0) ready.push(next);
    }
  }
  return mappingOf([...waits].filter(([, awaited]) => awaited.length > 0));
}
