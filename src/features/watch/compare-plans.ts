import { fieldOf, identical, type Value } from '../../core/value.js';
import type { Change, Location, PropertyChange, Report } from '../../report/report.js';
import type { PlanDelta } from './watch-types.js';

const LOCATION_FIELDS: ReadonlySet<string> = new Set<keyof Location>(['file', 'line', 'column']);

function sameExceptLocation<T extends Change | PropertyChange>(a: T, b: T): boolean {
  const fits = (key: string): boolean =>
    LOCATION_FIELDS.has(key) || key === 'diff' || identical(a[key as keyof T] as Value, b[key as keyof T] as Value);
  return Object.keys(a).every(fits) && Object.keys(b).every((key) => key in a || fits(key));
}

function sameChange(a: Change, b: Change): boolean {
  if (!sameExceptLocation(a, b) || a.diff.length !== b.diff.length) return false;
  return a.diff.every((one, index) => b.diff[index] !== undefined && sameExceptLocation(one, b.diff[index]));
}

/** An address has several changes if what an earlier replacement left behind is still to be deleted. */
function byAddress({ changes }: Report): Map<string, Change> {
  const found = new Map<string, Change>();
  for (const change of changes) {
    let key = change.address;
    while (found.has(key)) key += '\n';
    found.set(key, change);
  }
  return found;
}

export function comparePlans(before: Report, after: Report): PlanDelta {
  const [old, now] = [byAddress(before), byAddress(after)];
  const appeared: Change[] = [];
  const differ: Change[] = [];
  for (const [key, change] of now) {
    const earlier = old.get(key);
    if (!earlier) appeared.push(change);
    else if (!sameChange(earlier, change)) differ.push(change);
  }
  const went = [...old].flatMap(([key, change]) => (now.has(key) ? [] : change));
  const outputs = [...new Set([...Object.keys(after.outputs), ...Object.keys(before.outputs)])].filter(
    (name) => !identical(fieldOf(before.outputs, name), fieldOf(after.outputs, name)),
  );
  return { appeared, went, differ, outputs };
}
