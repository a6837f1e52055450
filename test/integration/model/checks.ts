// Holds what moto has against the two rules. Nothing here asks Drystone what it believes.
import { isDeepStrictEqual } from 'node:util';
import type { Report } from '../../../src/index.js';
import type { Fault } from './fault.js';
import { isSame, type Found } from './oracle.js';
import type { Resource, Settings } from './program.js';

/** An object that held data before a deployment, and the address under which it was deployed. */
export interface Holder {
  address: string;
  found: Found;
}

const describe = ({ type, id, name }: Found) => `${type} ${id}${name && name !== id ? ` (${name})` : ''}`;

export function hasNameOf({ kind, settings }: Resource, found: Found) {
  if (found.type !== kind.type) return false;
  if (kind.naming === 'prefix') return found.name?.startsWith(`${settings.name}-`) === true;
  return kind.naming === 'none' || found.name === settings.name;
}

export function hasValue({ kind, settings }: Resource, found: Found, which: 'edit' | 'replace') {
  return kind[which] === undefined || kind[which][settings[which]] === found[which];
}

/** Pairs each resource with its object, and finds what is missing, wrong or left over. */
export function compare(resources: readonly Resource[], listing: readonly Found[]) {
  const real = new Map<Settings, Found>();
  const faults: Fault[] = [];
  const accounted = new Set<Found>();
  for (const resource of resources) {
    const { address, item, kind, role, settings } = resource;
    const isInPlace = (found: Found) => role === 'parent' || found.parent === real.get(item.parent)?.key;
    const matches = listing.filter((found) => hasNameOf(resource, found) && isInPlace(found));
    // Of two namesakes, the one with a child is taken for the real one, so that the fault is counted once.
    const found = matches.find(({ key }) => listing.some(({ parent }) => parent === key)) ?? matches[0];
    if (!found) {
      faults.push({ kind: 'missing', message: `${address} (${kind.type}) does not exist` });
      continue;
    }
    real.set(settings, found);
    for (const match of matches) {
      accounted.add(match);
      if (match !== found) faults.push({ kind: 'duplicate', message: `${address} is also ${describe(match)}` });
    }
    for (const which of ['edit', 'replace'] as const) {
      if (hasValue(resource, found, which)) continue;
      const values = `${JSON.stringify(found[which])}, not ${JSON.stringify(kind[which]![settings[which]])}`;
      faults.push({ kind: 'wrong-value', message: `${address}, ${describe(found)}, has ${values}` });
    }
  }
  for (const found of listing) {
    if (!accounted.has(found)) faults.push({ kind: 'orphan', message: `${describe(found)} is not in the program` });
  }
  return { real, faults };
}

export function foreignFaults(foreign: readonly Found[], listing: readonly Found[]): Fault[] {
  return foreign.flatMap((planted): Fault[] => {
    const now = listing.find((found) => isSame(found, planted));
    if (isDeepStrictEqual(now, planted)) return [];
    const fate = now ? `was changed to ${JSON.stringify(now)}` : 'was deleted';
    return [{ kind: 'foreign-touched', message: `the stranger's ${describe(planted)} ${fate}` }];
  });
}

/** Whether one of the plans deleted or replaced the resource, or warned that it may go with its parent. */
function wasShownGoing(deployedAs: string, plans: readonly Partial<Report>[]) {
  const addresses = new Set([deployedAs]);
  return plans.some(({ changes = [], diagnostics = [] }) => {
    for (const { address, movedFrom } of changes) if (movedFrom && addresses.has(movedFrom)) addresses.add(address);
    return (
      changes.some(({ address, action }) => addresses.has(address) && (action === 'delete' || action === 'replace')) ||
      diagnostics.some(({ code, address }) => code === 'parent-replaced' && addresses.has(address ?? ''))
    );
  });
}

/** `plans` are those that were applied, in part or in whole. */
export function dataFaults(holders: readonly Holder[], listing: readonly Found[], plans: readonly Partial<Report>[]) {
  return holders
    .filter(({ found }) => !listing.some((now) => isSame(now, found) && now.data))
    .filter(({ address }) => !wasShownGoing(address, plans))
    .map(({ address, found }): Fault => ({
      kind: 'data-lost',
      message: `${address}, ${describe(found)}, lost its data, and no plan showed that`,
    }));
}
