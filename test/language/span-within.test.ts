import { expect, test } from 'vitest';
import { positionOf } from '../../src/core/source.js';
import { entryOf, spanWithin, type ScalarNode } from '../../src/language/index.js';
import { parse, textOf } from './support.js';

function spanOf(text: string, part: string) {
  const scalar = entryOf(parse(text).root, 'a')?.value as ScalarNode;
  const start = scalar.text.indexOf(part);
  return spanWithin(scalar, start, start + part.length);
}

test.each([
  ['plain', 'a: x ${name} y', 1, 8],
  ['plain over lines', 'a: x\n   y\n\n   ${name}', 4, 6],
  ['single quotes', "a: 'it''s ''${name}'''", 1, 15],
  ['escapes', 'a: "\\t\\"\\\\\\x41\\u00e9\\U0001F600\\ ${name}"', 1, 35],
  ['an escaped line break', 'a: "x\\\n    \\ty ${name}"', 2, 11],
  ['emoji', 'a: "😀 ${name}"', 1, 10],
  ['a literal block', 'a: | # name\n  x\n\n    ${name}\n', 4, 7],
  ['a folded block', 'a: >-\n\n  x  \n  y\n\n    z\n  ${name}\nb: 1', 7, 5],
  ['an anchor and a tag', 'a: &x !!str ${name}', 1, 15],
])('%s', (_, text, line, column) => {
  for (const lineBreak of ['\n', '\r\n', '\r']) {
    const span = spanOf(text.replaceAll('\n', lineBreak), 'name');
    expect(textOf(span)).toBe('name');
    expect(positionOf(span.file, span.start)).toEqual({ line, column });
  }
});

test('a range covers whole escapes and the line breaks inside it', () => {
  expect(textOf(spanOf('a: "${x = \\"b\\"}"', '"b"'))).toBe('\\"b\\"');
  expect(textOf(spanOf('a: >\n  ${x +\n  y}\n', 'x + y'))).toBe('x +\n  y');
});

test('the end of the text is the end of the value', () => {
  const scalar = entryOf(parse('a: "${x"').root, 'a')?.value as ScalarNode;
  expect(spanWithin(scalar, 3, 3)).toMatchObject({ start: 7, end: 7 });
});
