import { isDeepStrictEqual } from 'node:util';
import { fieldOf } from '../../core/value.js';
import type { Change, Location, Report } from '../report.js';
import type { PlanDelta } from './watch-types.js';

const NOWHERE = { file: undefined, line: undefined, column: undefined };

const unplaced = (part: Partial<Location>): object => ({ ...part, ...NOWHERE });
const meaningOf = (change: Change): object => ({ ...unplaced(change), diff: change.diff.map(unplaced) });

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
    else if (JSON.stringify(meaningOf(earlier)) !== JSON.stringify(meaningOf(change))) differ.push(change);
  }
  const went = [...old].flatMap(([key, change]) => (now.has(key) ? [] : change));
  const outputs = [...new Set([...Object.keys(after.outputs), ...Object.keys(before.outputs)])].filter(
    (name) => !isDeepStrictEqual(fieldOf(before.outputs, name), fieldOf(after.outputs, name)),
  );
  return { appeared, went, differ, outputs };
}
