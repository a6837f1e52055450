import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines, type DiffLine } from '../../src/ui/diff-lines.js';

const without = (diff: DiffLine[], sign: string) => diff.filter((line) => line.sign !== sign).map(({ text }) => text);

function longestCommon(a: string[], b: string[]) {
  let row = Array.from({ length: b.length + 1 }, () => 0);
  for (const item of a) {
    const next = [0];
    b.forEach((other, j) => next.push(item === other ? row[j]! + 1 : Math.max(row[j + 1]!, next[j]!)));
    row = next;
  }
  return row.at(-1);
}

test('a diff gives back both texts and keeps as many lines as can be kept', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', ''), { maxLength: 12 });
  const property = fc.property(lines, lines, (before, after) => {
    const diff = diffLines(before, after);
    expect(without(diff, '+')).toEqual(before);
    expect(without(diff, '-')).toEqual(after);
    expect(diff.filter(({ sign }) => sign === ' ').length).toBe(longestCommon(before, after));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('large texts work, whether they differ a little or wholly', () => {
  const before = Array.from({ length: 50_000 }, (_, index) => String(index));
  const edited = before.with(3, 'x').with(49_000, 'y');
  expect(diffLines(before, edited).filter(({ sign }) => sign !== ' ')).toHaveLength(4);
  expect(without(diffLines(before, before.toReversed()), '-')).toEqual(before.toReversed());
});
