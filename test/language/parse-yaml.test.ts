import { describe, expect, test } from 'vitest';
import { keysOf } from '../../src/core/value.js';
import { entryOf, fromYaml, locate, toValue, type MappingNode } from '../../src/language/index.js';
import { lines, parse, places, textOf, words } from './support.js';

describe('scalars', () => {
  test.each([
    '012345678901',
    '1.10',
    '0e1234',
    'NO',
    'yes',
    '2026-01-02',
    '0x1F',
    '1_000',
    '+5',
    '-0',
    '.inf',
    'Infinity',
    '12:30',
    '9007199254740993',
  ])('%s stays text', (text) => expect(fromYaml(`a: ${text}`)).toEqual({ a: text }));

  test('numbers that print back, booleans and nulls have their types', () => {
    expect(fromYaml('[5, -1.5, True, FALSE, ~, null, "5", !!str 5]')).toEqual([
      5,
      -1.5,
      true,
      false,
      null,
      null,
      '5',
      '5',
    ]);
  });

  test('where text is declared, a value is the text as typed', () => {
    const { root } = parse('{ a: True, b: [5, 1.10], c: True, d: null }');
    const fields = { a: 'string', b: { items: 'string' }, c: 'any', d: 'string' } as const;
    expect(toValue(root!, { fields })).toEqual({ a: 'True', b: ['5', '1.10'], c: true, d: null });
  });

  test('keys are any text, in the order written', () => {
    const value = fromYaml('b: 1\n10: 2\n2: 3\n__proto__: 4\n1.10: 5\nnull: 6\naws:SourceArn: 7');
    expect(keysOf(value as object)).toEqual(['b', '10', '2', '__proto__', '1.10', 'null', 'aws:SourceArn']);
  });

  test('what only looks like a slip is left alone', () => {
    const text = lines(
      'a: “Hello” she said',
      'b: 10\u00a0km',
      'c: ${x} # note }',
      'd: |',
      '  ${a ? b : c} #',
      '  \t“x”',
      'e: [$, 5]',
    );
    expect(fromYaml(text)).toEqual({
      a: '“Hello” she said',
      b: '10\u00a0km',
      c: '${x}',
      d: '${a ? b : c} #\n\t“x”\n',
      e: ['$', 5],
    });
  });
});

describe('anchors and merges', () => {
  test('own keys win, then earlier merges, and merged keys stand where << does', () => {
    const { c } = fromYaml(
      lines('a: &a { x: 1, y: 1 }', 'b: &b { y: 2, z: 2 }', 'c: { w: 0, <<: [*a, *b], x: 3 }'),
    ) as { c: object };
    expect(Object.entries(c)).toEqual([
      ['w', 0],
      ['y', 1],
      ['z', 2],
      ['x', 3],
    ]);
  });

  test('computed merges are kept, strongest first, also through an anchor', () => {
    const { root } = parse(lines('a: &a', '  <<: ${tags}', '  x: 1', 'b:', '  <<: [*a, { y: 2 }]'));
    const b = entryOf(root, 'b')?.value as MappingNode;
    expect(b.entries.map(({ key }) => key)).toEqual(['x']);
    expect(b.merges.map((merge) => toValue(merge))).toEqual(['${tags}', { y: 2 }]);
  });

  test('a path is located at its value, its key, or the nearest thing written', () => {
    const root = parse(lines('a:', '  b: [x, { c: y }]')).root!;
    expect(textOf(locate(root, ['a', 'b', 1, 'c']))).toBe('y');
    expect(textOf(locate(root, ['a', 'b', 1, 'c'], true))).toBe('c');
    expect(textOf(locate(root, ['a', 'missing']))).toBe('a');
  });
});

describe('one message for one mistake', () => {
  test.each([
    ['tabs', 'a:\n\tb: 1\n\tc:\n\t\td: 2\n', '2:1 tab-indentation', '2 more such lines'],
    ['a tab after spaces', 'a:\n  b: 1\n  \tc: 2\n', '3:3 tab-indentation', 'tab'],
    ['one tab among spaces', 'a:\n  b: 1\n\tc: 2\n  d: 3\n', '3:1 tab-indentation', 'tab'],
    [
      'non-breaking indentation',
      'a:\n\u00a0\u00a0b: 1\n\u00a0\u00a0c:\u00a02\n',
      '2:1 invisible-character',
      'non-breaking space',
    ],
    ['a non-breaking space after a colon', 'a: 1\nb:\u00a02\nc: 3', '2:3 invisible-character', 'U+00A0'],
    ['a non-breaking space after a dash', 'a:\n  -\u00a0x\n  -\u00a0y', '2:4 invisible-character', '1 more'],
    ['a non-breaking space at the end', 'a: x\u00a0\n', '1:5 invisible-character', 'non-breaking'],
    ['a space of no width', 'a: 1\n\u200bb: 2\n', '2:1 invisible-character', 'U+200B'],
    ['curly quotes', 'a: “eu-west-1”\n', '1:4 curly-quotes', 'straight quotes'],
    ['curly quotes around a colon', 'a: “${x ? 1 : 2}”\nb: 1', '1:4 curly-quotes', 'curly'],
    ['curly quotes in a list', 'a: [x, ‘y, z’]', '1:8 curly-quotes', 'curly'],
    ['a curly closing quote', 'a: "x”\nb: 1\n', '1:4 curly-quotes', 'curly'],
    ['no space, first line', 'name:shop\nb: 1\n', '1:5 missing-space', 'after the colon'],
    ['no space, last line', 'a:\n  b: 1\n  type:aws:s3:Bucket\n', '3:7 missing-space', 'after the colon'],
    [
      'no space, before a block',
      'a:\n  type:local:File\n  properties:\n    x: 1\n',
      '2:7 missing-space',
      'after the colon',
    ],
    ['no space, in braces', 'a: { name:id, type: string }', '1:10 missing-space', 'after the colon'],
    ['no space, before a brace', 'a:{ name: id }', '1:2 missing-space', 'after the colon'],
    [
      'no space, before braces with two keys',
      'x: 1\na:{ name: id, type: string }',
      '2:2 missing-space',
      'after the colon',
    ],
    ['no space after a dash', 'a:\n  - x\n  -y\n', '3:3 missing-space', 'after the dash'],
    ['a conditional', 'a: ${x ? 1 : 2}\nb: 1', '1:4 needs-quotes', 'Write it as "${x ? 1 : 2}"'],
    ['a conditional in a list', 'a:\n  - n-${x ? 1 : 2}\n', '2:5 needs-quotes', 'Write it as "n-${x ? 1 : 2}"'],
    ['a conditional over two lines', 'a: ${x\n  ? 1 : 2}\n', '1:4 needs-quotes', '"${x ? 1 : 2}"'],
    ['an expression in braces', 'a: { b: ${x}-${y} and ${z}, c: 1 }', '1:9 needs-quotes', '"${x}-${y} and ${z}"'],
    ['an expression in brackets', 'a: [${x}]', '1:5 needs-quotes', 'Write it as "${x}"'],
    ['a hash in an expression', 'a: ${x & " #1"}', '1:4 needs-quotes', `Write it as '\${x & " #1"}'`],
    ['a mapping in an expression', "a: ${{'b': 1, 'c': 2}}", '1:4 needs-quotes', `"\${{'b': 1, 'c': 2}}"`],
    ['quotes inside quotes', 'a: "${x = "prod"}"\n', '1:12 needs-quotes', 'single ones'],
    ['a colon in text', 'a: Note: this\nb: 1\n', '1:4 needs-quotes', 'colon and a space'],
    ['an at sign', 'a: @team\n', '1:4 needs-quotes', 'starts with'],
    ['a star', 'a: *.example.com\n', '1:4 yaml-syntax', 'put quotes around it'],
    ['a tag', 'a: !Ref bucket\n', '1:4 needs-quotes', 'expression such as'],
    ['a backslash', 'a: "C:\\Users"\n', '1:7 yaml-syntax', 'single quotes'],
    ['an open quote', 'a: "x\nb: "y"\nc: 1\n', '1:4 yaml-syntax', 'never closed'],
    ['an open bracket', 'a:\n  b: [1, 2\n  c: 3\nd: 4\n', '2:6 yaml-syntax', 'this [ is never closed'],
    ['a missing comma', 'a: { b: 1 c: 2 }\n', '1:9 yaml-syntax', 'comma'],
    ['a line too far right', 'r:\n  a:\n    b: 1\n      c: 2\n      d: 3\n', '4:7 yaml-syntax', 'indentation'],
    ['a line too far left', 'r:\n  a:\n    b: 1\n   c: 2\n   d: 3\n  e: 1\n', '4:4 yaml-syntax', 'indentation'],
    ['a first name too far right', 'r:\n   a:\n    b: 1\n  c: 2\n  d: 3\n  e: 1\n', '4:3 yaml-syntax', 'indentation'],
    ['a missing colon', 'a: 1\nresources\n  b:\n    c: 1\n', '2:1 yaml-syntax', 'no colon'],
    ['a template of another tool', 'a: {{ name }}\n', '1:5 yaml-syntax', '${name}'],
    ['a code fence', '```yaml\na: 1\n```\n', '1:1 yaml-syntax', 'code fence'],
    ['a second document', 'a: 1\n---\nb: 2\n', '2:1 yaml-syntax', 'second YAML document'],
    ['a merge conflict', 'a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n', '2:1 yaml-syntax', 'merge conflict'],
    ['a repeated key', 'a: 1\nb: 2\n"a": 3\n', '3:1 duplicate-key', 'lines 1 and 3'],
    ['a misspelt alias', 'a: &base 1\nb: *bsae\n', '2:4 yaml-syntax', 'Did you mean "base"?'],
    ['an alias in its anchor', 'a: &a [*a]\n', '1:8 yaml-syntax', 'its own anchor'],
    ['a merge of text', 'a:\n  <<: tags\n', '2:3 wrong-type', '<<: ${name}'],
  ])('%s', (_, text, place, wording) => {
    for (const lineBreak of ['\n', '\r\n']) {
      const parsed = parse(text.replaceAll('\n', lineBreak));
      expect(places(parsed)).toEqual([place]);
      expect(words(parsed)).toContain(wording);
    }
  });

  test('independent mistakes are all reported', () => {
    const text = lines(
      'r:',
      '  a:',
      '    type:x',
      '    p: &p 1',
      '  b:',
      '    q: "open',
      '  c:',
      '    s: ${x ? 1 : 2}',
      '    s: *p',
    );
    expect(places(parse(text))).toEqual([
      '3:9 missing-space',
      '6:8 yaml-syntax',
      '8:8 needs-quotes',
      '9:5 duplicate-key',
    ]);
  });

  test('after a slip the tree is as it was meant, and after other mistakes there is none', () => {
    expect(toValue(parse('a: [${x}, “y”]\nb:\u00a0${c ? 1 : 2}').root!)).toEqual({
      a: ['${x}', 'y'],
      b: '${c ? 1 : 2}',
    });
    expect(parse('a: [1\nb: 2').root).toBeUndefined();
  });
});

describe('limits', () => {
  const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
  const indented = (depth: number) =>
    Array.from({ length: depth }, (_, level) => `${' '.repeat(level)}a:`).join('\n') + ' 1';

  test('200 levels are read', () => {
    expect(places(parse(nested(200)))).toEqual([]);
    expect(places(parse(indented(200)))).toEqual([]);
  });

  test.each([
    ['brackets', nested(201)],
    ['indentation', indented(201)],
    ['a million brackets', '['.repeat(1e6)],
    ['dashes', '- '.repeat(1e5)],
    ['aliases', `a: &a ${nested(150)}\nb: ${nested(60).replace('[]', '[*a]')}`],
  ])('deeper nesting by %s is refused', (_, text) => {
    const { diagnostics } = parse(text);
    expect(diagnostics).toMatchObject([{ code: 'limit-exceeded', message: expect.stringContaining('200 levels') }]);
  });

  test('an alias bomb is refused', () => {
    const levels = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`);
    const parsed = parse(lines('a0: &a0 x', ...levels));
    expect(parsed.diagnostics).toMatchObject([{ code: 'limit-exceeded', message: expect.stringContaining('million') }]);
    expect(parsed.root).toBeUndefined();
  });

  test('thousands of uses of one anchor are fine', () => {
    const uses = Array.from({ length: 2000 }, (_, at) => `k${at}: { <<: *a }`);
    expect(places(parse(lines('a: &a { x: 1, y: 2 }', ...uses)))).toEqual([]);
  });
});
