import { canonicalAddress, isWithin, type Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { MultiMap } from '../../core/multi-map.js';
import { flatten, type Nested } from '../../core/nested.js';
import { reachable } from '../../core/reachability.js';
import { didYouMean, listWords } from '../../core/spelling.js';
import { deleteStepId, isChanged, type Plan, type Step } from './plan.js';

/** Tells whether an address is at or inside one that the user named. */
export function matcher(texts: readonly string[]): (address: Address) => boolean {
  const outers = texts.flatMap((text) => canonicalAddress(text) ?? []);
  return (address) => outers.some((outer) => isWithin(address, outer));
}

export function checkNamed(texts: readonly string[], addresses: readonly Address[], purpose: string): Diagnostic[] {
  return texts
    .filter((text) => !addresses.some(matcher([text])))
    .map((text) =>
      error('target-refused', `there is no resource ${JSON.stringify(text)} to ${purpose}`, {
        hint: didYouMean(text, addresses) ?? 'To see the addresses, run: drystone state list',
      }),
    );
}

/** The steps that change nothing in the world and can run without a step that is left out, such as for outputs. */
function addHarmless(plan: Plan, kept: Set<string>): void {
  const isHarmless = (step: Step): boolean => {
    const resource = plan.resources.get(step.id);
    return step.kind === 'node' && (!resource || !isChanged(resource));
  };
  const waiters = new MultiMap<string, string>();
  for (const { id, after } of plan.steps.values()) for (const other of after) waiters.add(other, id);
  const leftOut = [...plan.steps.values()].filter((step) => !kept.has(step.id) && !isHarmless(step));
  const heldUp = reachable(
    leftOut.map(({ id }) => id),
    (id) => waiters.get(id),
  );
  for (const id of plan.steps.keys()) if (!heldUp.has(id)) kept.add(id);
}

/** The address that a step acts on. Both halves of a replacement have the resource's. */
export function addressOf(plan: Plan, step: Step): Address | undefined {
  if (step.kind === 'settle') return step.intent.address;
  if (step.kind !== 'delete') return plan.resources.has(step.id) ? step.id : undefined;
  const deletion = plan.deletions.get(step.key);
  return deletion?.successor ?? deletion?.object.address;
}

/** The part of a plan that these steps make up. */
export function keepSteps(plan: Plan, kept: ReadonlySet<string>): Plan {
  return {
    ...plan,
    resources: new Map([...plan.resources].filter(([address]) => kept.has(address))),
    atRisk: plan.atRisk.filter(({ parent }) => kept.has(deleteStepId(parent.object.key))),
    deletions: new Map([...plan.deletions].filter(([key]) => kept.has(deleteStepId(key)))),
    steps: new Map([...plan.steps].filter(([id]) => kept.has(id))),
    targeted: true,
  };
}

/** Cuts a whole plan down to the targets and what they need. It refuses to delete or replace anything else. */
export function applyTargets(plan: Plan, targets: readonly string[]): Plan {
  const isTarget = matcher(targets);
  const addresses = new Map([...plan.steps.values()].map((step) => [step.id, addressOf(plan, step)]));
  const isTargeted = (id: string): boolean => isTarget(addresses.get(id) ?? '');
  const mended = new Set<Address | Nested>();
  // What an early delete breaks has to be mended in the same run.
  const kept = reachable([...plan.steps.keys()].filter(isTargeted), (id) => {
    const step = plan.steps.get(id);
    return step?.kind === 'delete' ? [...step.after, ...flatten(step.breaks, mended)] : (step?.after ?? []);
  });

  const isDestructive = (id: string): boolean =>
    plan.steps.get(id)?.kind === 'delete' || plan.resources.get(id)?.action === 'replace';
  const needed = new Set(
    [...kept].filter((id) => isDestructive(id) && !isTargeted(id)).flatMap((id) => addresses.get(id) ?? []),
  );
  const diagnostics = [
    ...plan.diagnostics,
    ...checkNamed(
      targets,
      [...addresses.values()].filter((address) => address !== undefined),
      'target',
    ),
  ];
  if (needed.size > 0) {
    diagnostics.push(
      error(
        'target-refused',
        `the targets cannot be changed without deleting or replacing ${listWords([...needed], 'and', 100)}`,
        {
          hint: 'Target those as well, or leave out --target. Nothing has been touched.',
        },
      ),
    );
  }

  addHarmless(plan, kept);
  const part = keepSteps(plan, kept);
  const untargeted = [...part.resources.values()].filter((one) => isChanged(one) && !isTarget(one.node.id));
  return { ...part, diagnostics, prerequisites: new Set(untargeted.map(({ node }) => node.id)) };
}
