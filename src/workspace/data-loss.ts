import type { Address } from '../core/address.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import { dataIn } from '../engine/plan/doom.js';
import type { Plan, PlannedResource } from '../engine/plan/plan.js';
import { checkNamed, matcher } from '../engine/plan/target.js';
import { shellWord } from '../engine/recovery.js';
import type { StateObject } from '../state/records.js';
import type { UpOptions } from './api.js';

interface Loss {
  readonly object: StateObject;
  readonly resource: PlannedResource | undefined;
  readonly message: (address: Address) => string;
}

/** An error for each object that is known to hold data, that the plan may take, and that `allowed` does not name. */
export function refuseDataLoss(plan: Plan, allowed: UpOptions['allowDataLoss']): Diagnostic[] {
  if (allowed === true) return [];
  const named = allowed || [];
  const deleted = [...plan.doomed.values()]
    .filter(({ retain }) => !retain)
    .map(({ object, successor }): Loss => ({
      object,
      resource: plan.resources.get(successor ?? ''),
      message: (address) => `${successor ? 'replacing' : 'deleting'} ${address} would delete its data`,
    }));
  const endangered = plan.atRisk.map(({ object, resource, parent }): Loss => ({
    object,
    resource,
    message: (address) => `${address} holds data, and may go with ${parent.successor ?? parent.object.address}`,
  }));

  const isAllowed = matcher(named);
  const addressOf = ({ object, resource }: Loss): Address => resource?.node.id ?? object.address;
  const refusals = [...deleted, ...endangered].flatMap((loss) => {
    const address = addressOf(loss);
    if (dataIn(loss.object, loss.resource) !== true || isAllowed(address)) return [];
    const hint = `Nothing has been touched. If the data may go, add --allow-data-loss=${shellWord(address)}`;
    return error('data-loss', loss.message(address), { hint, span: loss.resource?.node.locate([]), address });
  });
  // A name that matches nothing is only worth a word where it may be the misspelling of a refused one.
  const known = [...plan.resources.keys(), ...deleted.map(addressOf)];
  return refusals.length > 0 ? [...refusals, ...checkNamed(named, known, 'allow the loss of')] : [];
}
