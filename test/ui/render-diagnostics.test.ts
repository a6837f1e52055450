import { expect, test } from 'vitest';
import { renderDiagnostics } from '../../src/ui/render-diagnostics.js';
import { PLAIN } from '../../src/ui/style.js';
import type { ReportedDiagnostic } from '../../src/report/report.js';

const base = { severity: 'error', code: 'unknown-property', message: 'm', file: 'a.yaml', line: 1, column: 1 } as const;
const render = (...diagnostics: ReportedDiagnostic[]) => renderDiagnostics(diagnostics, PLAIN);
const underline = (text: string, word: string) =>
  render({ ...base, excerpt: { lines: [{ line: 1, text }], start: text.indexOf(word), length: word.length } })
    .split('\n')
    .slice(3, 5);

test('a diagnostic gives cause, place, excerpt and remedy', () => {
  const lines = [
    { line: 13, text: '    properties:' },
    { line: 14, text: '      partitonKey: { name: id, type: string }' },
  ];
  const message = 'aws:dynamodb:Table has no property "partitonKey"';
  const hint = 'Did you mean "partitionKey"?  All properties: drystone explain aws:dynamodb:Table';
  const place = { file: 'drystone.yaml', line: 14, column: 7, excerpt: { lines, start: 6, length: 11 } };
  expect(render({ ...base, ...place, message, hint }))
    .toBe(`error: aws:dynamodb:Table has no property "partitonKey"          [unknown-property]

  drystone.yaml:14:7
  13 |     properties:
  14 |       partitonKey: { name: id, type: string }
     |       ^^^^^^^^^^^
  Did you mean "partitionKey"?  All properties: drystone explain aws:dynamodb:Table

1 error
`);
});

test.each([
  ['\tkey: bad', 'bad', 9, 3],
  ['名前: 悪い', '悪い', 6, 4],
  ['e\u0301👩‍👩‍👧: bad', 'bad', 5, 3],
  ['\u001b: bad', 'bad', 8, 3],
  ['key:', '', 0, 1],
])('marks line up under %j', (text, word, lead, width) => {
  expect(underline(text, word)[1]).toBe(`    | ${' '.repeat(lead)}${'^'.repeat(width)}`);
});

test('a very long line is cut down to the place', () => {
  const [line = '', marks = ''] = underline(`${'a'.repeat(100_000)}bad${'z'.repeat(100_000)}`, 'bad');
  expect(line.length).toBeLessThan(300);
  expect(marks.indexOf('^')).toBe(line.indexOf('bad'));
});

test('related places, the item of a loop, and counts are shown', () => {
  const related = [{ file: 'b.yaml', line: 9, column: 2, message: 'first written here' }];
  const text = render({ ...base, related, address: 'tables[carts]' }, base, { ...base, severity: 'warning' });
  expect(text).toContain('  a.yaml:1:1   in tables[carts]\n  b.yaml:9:2   first written here\n');
  expect(text).toMatch(/\n2 errors, 1 warning\n$/);
  expect(render()).toBe('');
});
