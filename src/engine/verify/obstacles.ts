/** Judges the plan that is made after a run: what in it may be put right at once, and what has to be shown first. */
import type { Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { formatPath } from '../../core/path.js';
import { listWords } from '../../core/spelling.js';
import { isGuarded } from '../../state/index.js';
import type { Plan, PlannedResource } from '../plan/plan.js';
import { plannedChanges } from '../plan/planned-changes.js';
import { brokenPromise } from '../promises.js';

export function pendingIn({ resources }: Plan): PlannedResource[] {
  return [...resources.values()].filter(({ action }) => action !== 'none');
}

function isRepairable(now: PlannedResource, plan: Plan): boolean {
  const approved = plan.resources.get(now.node.id);
  if (!approved || brokenPromise(approved.inputs, now.inputs)) return false;
  if (now.action === 'update') return true;
  // A new object that seems gone may only be slow to show, and would be made twice.
  const isNew = approved.action === 'create' || approved.action === 'replace';
  if (now.action !== 'create' || !now.recorded || isNew || plan.deletions.size === 0) return false;
  return !isGuarded(now.recorded) || plan.atRisk.some(({ object }) => object.key === now.recorded?.key);
}

function notSettled(resource: PlannedResource): Diagnostic {
  const { node, action, recorded } = resource;
  const at = { address: node.id, span: node.locate([]) };
  if (action === 'create') {
    const message = recorded ? `${node.id} is gone, which the plan did not show` : `${node.id} has yet to be created`;
    return error('not-settled', message, { ...at, hint: 'To see how things stand, run: drystone preview' });
  }
  const paths = listWords(plannedChanges(resource).map(({ path }) => formatPath(path)));
  return error(
    'not-settled',
    `the changes were made, but ${node.id} differs from the program${paths && ` in ${paths}`}`,
    {
      ...at,
      hint:
        'Run drystone preview to see how. The service may make the change later, or another resource may set the same thing.\n' +
        'If the service always changes a value, write it as the service does, or put the property under ignoreChanges.',
    },
  );
}

/** `mayRepair` says whether a difference at an address can be the run's own doing, and has not been put right before. */
export function obstacles(next: Plan, approved: Plan, mayRepair: (address: Address) => boolean): Diagnostic[] {
  const stuck = pendingIn(next).filter((one) => !mayRepair(one.node.id) || !isRepairable(one, approved));
  const lost = next.drift.filter(({ before, after }) => !after && !next.resources.has(before.address));
  const stray = [...next.deletions.values()].filter(({ why }) => why !== 'replaced');
  const hint = 'To see how things stand, run: drystone preview';
  return [
    ...stuck.map(notSettled),
    ...lost.map(({ before: { address } }) =>
      error('not-settled', `${address} is gone, which the plan did not show`, { address, hint }),
    ),
    ...stray.map(({ object: { address } }) =>
      error('not-settled', `${address} has yet to be deleted`, { address, hint }),
    ),
  ];
}
