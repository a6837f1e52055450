import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitLine, fitText, shownWidth } from '../../src/ui/fit-text.js';
import { renderProperties } from '../../src/ui/render-properties.js';
import { COLOURED } from '../../src/ui/style.js';

test.each([
  ['  one two three four five six', ['  one two three four', '  five six']],
  ['name   one two three four five', ['name   one two three', '       four five']],
  ['a   1 -> 2   is not allowed', ['a   1 -> 2', '    is not allowed']],
  ['To add it, run: drystone stack init dev --sandbox', ['To add it, run:', 'drystone stack init dev --sandbox']],
  ['Go there with: cd my own folder', ['Go there with:', 'cd my own folder']],
  ['First run "az login --tenant x" there.', ['First run', '"az login --tenant x"', 'there.']],
  ['Then run drystone state list to see it.', ['Then run', 'drystone state list', 'to see it.']],
  ['error: drystone up was given too many', ['error: drystone up', 'was given too many']],
  ['See https://example.com/a/long/path now', ['See', 'https://example.com/a/long/path', 'now']],
])('fits %j', (line, rows) => {
  expect(fitLine(line, 20)).toEqual(rows);
});

test('every row fits, every word stays whole, and without a width nothing changes', () => {
  const word = fc.string({ unit: fc.constantFrom('a', '漢', '😀'), minLength: 1, maxLength: 5 });
  const piece = fc.tuple(fc.constantFrom(' ', '  ', '   '), word, fc.boolean());
  const fits = fc.property(fc.array(piece, { size: 'medium' }), fc.integer({ min: 20, max: 60 }), (pieces, width) => {
    const line = pieces.map(([gap, text, red]) => gap + (red ? COLOURED('danger', text) : text)).join('');
    const rows = fitLine(line, width);
    expect(Math.max(...rows.map(shownWidth))).toBeLessThanOrEqual(width);
    expect(rows.join(' ').split(/ +/)).toEqual(line.split(/ +/));
    expect(fitText(line)).toBe(line);
  });
  fc.assert(fits, { seed: 1, numRuns: 200 });
});

test('the reason for a replacement is bold, which can be read on any background', () => {
  const [line] = renderProperties([{ path: 'a', before: 1, after: 2, replaces: 'cannot be changed' }], '', COLOURED);
  expect(line).toContain(COLOURED('strong', 'cannot be changed'));
});
