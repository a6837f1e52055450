import type { Address } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { listWords } from '../../core/spelling.js';
import {
  checkNamed,
  dataDestroyed,
  dataIn,
  matcher,
  shellWord,
  type Plan,
  type PlannedResource,
} from '../../engine/index.js';
import type { UpOptions } from '../types.js';

interface Loss {
  readonly address: Address;
  readonly resource: PlannedResource | undefined;
  readonly message: string;
}

function lossesOf(plan: Plan): Loss[] {
  const deleted = [...plan.deletions.values()].flatMap(({ object, successor, retain }) => {
    const resource = plan.resources.get(successor ?? '');
    const address = successor ?? object.address;
    if (retain || dataIn(object, resource) !== true) return [];
    return { address, resource, message: `${successor ? 'replacing' : 'deleting'} ${address} would delete its data` };
  });
  const endangered = plan.atRisk.flatMap(({ object, resource, parent }) => {
    const address = resource?.node.id ?? object.address;
    if (dataIn(object, resource) !== true) return [];
    return {
      address,
      resource,
      message: `${address} holds data, and may go with ${parent.successor ?? parent.object.address}`,
    };
  });
  const changed = [...plan.resources].flatMap(([address, resource]) => {
    const reasons = listWords(dataDestroyed(resource));
    return reasons ? { address, resource, message: `the change to ${address} would delete data: ${reasons}` } : [];
  });
  return [...deleted, ...endangered, ...changed];
}

/** An error for each object whose data the plan may take, and that `allowed` does not name. */
export function refuseDataLoss(plan: Plan, allowed: UpOptions['allowDataLoss']): Diagnostic[] {
  // Consent is the wrong advice for an object that a change of type is meant to keep.
  if (allowed === true || plan.diagnostics.some(({ code }) => code === 'type-changed')) return [];
  const named = allowed || [];
  const isAllowed = matcher(named);
  const refusals = lossesOf(plan).flatMap(({ address, resource, message }) => {
    const hint = `Nothing has been touched. If the data may go, add --allow-data-loss=${shellWord(address)}`;
    return isAllowed(address) ? [] : error('data-loss', message, { hint, span: resource?.node.locate([]), address });
  });
  // An allowed address that matches nothing is reported only beside a refusal, where it may be a misspelling.
  const known = [...plan.resources.keys(), ...[...plan.deletions.values()].map(({ object }) => object.address)];
  return refusals.length > 0 ? [...refusals, ...checkNamed(named, known, 'allow the loss of')] : [];
}
