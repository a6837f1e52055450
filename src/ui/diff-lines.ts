import { diffArrays } from 'diff/lib/diff/array.js';

export interface DiffLine {
  readonly sign: ' ' | '-' | '+';
  readonly text: string;
}

/** With more edits than this, the differing part is shown as replaced, because the search would be too slow. */
const MAX_EDITS = 200;

const withSign = (sign: DiffLine['sign'], lines: readonly string[]): DiffLine[] =>
  lines.map((text) => ({ sign, text }));

function diffMiddle(before: string[], after: string[]): DiffLine[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!changes) return [...withSign('-', before), ...withSign('+', after)];
  return changes.flatMap(({ added, removed, value }) => withSign(added ? '+' : removed ? '-' : ' ', value));
}

/** Returns every line of both texts, marked as kept, removed or added. */
export function diffLines(before: readonly string[], after: readonly string[]): DiffLine[] {
  // The common start and end are set aside, so that they count as kept even if there are too many edits.
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    ...withSign(' ', before.slice(0, head)),
    ...diffMiddle(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...withSign(' ', before.slice(before.length - tail)),
  ];
}
