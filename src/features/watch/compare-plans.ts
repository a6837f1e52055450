import { formatPath } from '../../core/path.js';
import { display, fieldOf, identical, isMapping, secret, type Json, type Value } from '../../core/value.js';
import { diffValues } from '../../engine/index.js';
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

const isInside = (path: string, outer: string): boolean => path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);

function hasSecretAround({ diff }: Change, path: string): boolean {
  return diff.some((one) => one.secret && (one.path === path || isInside(path, one.path) || isInside(one.path, path)));
}

/** A property that one plan does not list keeps, in that plan, the value that it has now. */
function editsBetween(earlier: Change, later: Change): PropertyChange[] {
  if ((earlier.action === 'create') !== (later.action === 'create')) return [];
  const byPath = ({ diff }: Change): Map<string, PropertyChange> => new Map(diff.map((one) => [one.path, one]));
  const [old, now] = [byPath(earlier), byPath(later)];
  const paths = [...new Set([...now.keys(), ...old.keys()])];
  return paths.flatMap((path) => {
    const [was, is] = [old.get(path), now.get(path)];
    const [earlierValue, to] = [was ? was.after : is?.before, is ? is.after : was?.before];
    // The earlier plan may show in the open what this save has made secret.
    const becomesSecret = earlierValue !== undefined && !was?.secret && hasSecretAround(later, path);
    const from = becomesSecret ? display(secret(earlierValue), false) : earlierValue;
    // An empty mapping is listed as a whole, and one with keys is listed key by key.
    const hasParts = (): boolean => paths.some((other) => isInside(other, path));
    if (isMapping(from ?? to) && hasParts()) return [];
    return diffValues(from, to).map(({ path: inner, before, after }) => ({
      path: path + formatPath(['_', ...inner]).slice(1),
      ...(before !== undefined && { before: before as Json }),
      ...(after !== undefined && { after: after as Json }),
      ...(is?.unknown && { unknown: true as const }),
      ...((becomesSecret || was?.secret || is?.secret) && { secret: true as const }),
      ...(is?.replaces !== undefined && { replaces: is.replaces }),
    }));
  });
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
  const edits: Pick<Change, 'address' | 'diff'>[] = [];
  for (const [key, change] of now) {
    const earlier = old.get(key);
    if (!earlier) appeared.push(change);
    else if (!sameChange(earlier, change)) {
      differ.push(change);
      const diff = editsBetween(earlier, change);
      if (diff.length > 0) edits.push({ address: change.address, diff });
    }
  }
  const went = [...old].flatMap(([key, change]) => (now.has(key) ? [] : change));
  const outputs = [...new Set([...Object.keys(after.outputs), ...Object.keys(before.outputs)])].filter(
    (name) => !identical(fieldOf(before.outputs, name), fieldOf(after.outputs, name)),
  );
  return { appeared, went, differ, ...(edits.length > 0 && { edits }), outputs };
}
