import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { displayWidth } from '../../src/ui/columns.js';
import { COLOURED } from '../../src/ui/style.js';
import { wrapLine } from '../../src/ui/wrap-line.js';

test('breaks at a space, and hangs later rows', () => {
  expect(wrapLine('  one two three four five', 16)).toEqual(['  one two three', '    four five']);
});

test('a later row opens its colour again', () => {
  expect(wrapLine(COLOURED('danger', 'x'.repeat(15)), 10)[1]).toBe(`  ${COLOURED('danger', 'xxxxx')}`);
});

test('every row fits, and only spaces are lost', () => {
  const word = fc.string({ unit: fc.constantFrom('a', ' ', '漢', '😀', '\t'), maxLength: 40, size: 'max' });
  const fits = fc.property(word, word, fc.integer({ min: 8, max: 40 }), (plain, red, width) => {
    const rows = wrapLine(plain + COLOURED('danger', red), width).map(stripVTControlCharacters);
    expect(Math.max(...rows.map(displayWidth))).toBeLessThanOrEqual(width);
    expect(rows.join('').replace(/\s/g, '')).toBe((plain + red).replace(/\s/g, ''));
  });
  fc.assert(fits, { seed: 1, numRuns: 500 });
});

test('breaks between columns rather than inside one', () => {
  expect(wrapLine('name   1 -> 2   is not allowed', 24)).toEqual(['name   1 -> 2', '  is not allowed']);
});
