import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse as parseElsewhere } from 'yaml';
import { Failure } from '../../src/core/diagnostic.js';
import { mappingOf, sameValue, type Json } from '../../src/core/value.js';
import {
  fromYaml,
  removeConfigValue,
  removeDeployed,
  setConfigValue,
  setDeployed,
  toYaml,
} from '../../src/language/index.js';
import { plainValue } from '../../src/language/plain-value.js';
import { entryOf } from '../../src/language/node.js';
import { lines, parse } from './support.js';

const PIECES = [
  '012',
  '1.10',
  'NO',
  'null',
  'e5',
  '${x}',
  '$',
  '${',
  '}',
  ' ',
  '\n',
  '\r',
  '\t',
  ': ',
  ':',
  ' #',
  '- ',
  '"',
  "'",
  '\\',
  ',',
  '[',
  'a',
  'é',
  '😀',
  '“',
  '”',
  '\u00a0',
  '\u2028',
  '\ufeff',
  '\0',
  '<<',
  '---',
  '*',
  '__proto__',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const { json } = fc.letrec<{ json: Json }>((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.constantFrom(null, true, false, 0, -5, 5.7, 1e21, 1e-7),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('json')), { maxLength: 3 }).map((entries) => mappingOf(entries)),
  ),
}));
const SEEDED = { seed: 7, numRuns: 400 };

describe('writing YAML', () => {
  test('any data reads back the same', () => {
    fc.assert(
      fc.property(json, (value) => sameValue(fromYaml(toYaml(value)), value)),
      SEEDED,
    );
  });

  test('any text is read without an exception, and gives a tree or a reason', () => {
    const soup = fc.array(fc.oneof(fc.constantFrom('\n', '\n  ', 'a: ', '&a ', '*a', '? ', '|', '{', ']', '!'), text), {
      maxLength: 12,
    });
    const property = fc.property(soup, (parts) => {
      const { root, diagnostics } = parse(parts.join(''));
      return root !== undefined || diagnostics.length > 0;
    });
    fc.assert(property, SEEDED);
  });

  test('text stays text for readers of YAML 1.1', () => {
    const texts = ['012345678901', '1.10', 'NO', 'y', 'Off', '0e1234', '2026-01-02', '12:30', '1_000', '~', '=', '.5'];
    expect(parseElsewhere(toYaml(texts), { version: '1.1' })).toEqual(texts);
  });

  test('it is written the way people write it', () => {
    expect(toYaml({ name: 'shop', list: [1, './a b'], script: 'a\n  b\n', none: {} })).toBe(
      lines('name: shop', 'list:', '  - 1', '  - ./a b', 'script: |', '  a', '    b', 'none: {}'),
    );
  });

  test('a mistake in text names its line and shows no value', () => {
    expect(() => fromYaml('hunter2: 1\nhunter2: 2')).toThrow(/^a key is given twice \(line 2\)$/);
  });
});

const onText = (edit: (bytes: Uint8Array) => Uint8Array, before: string) =>
  Buffer.from(edit(Buffer.from(before))).toString();
const set = (before: string, name: string, value: Json) =>
  onText((bytes) => setConfigValue('dev.yaml', bytes, name, value), before);
const remove = (before: string, name: string) => onText((bytes) => removeConfigValue('dev.yaml', bytes, name), before);

describe('editing a stack file', () => {
  test.each([
    ['an empty file', '', 'config:\n  b: x\n'],
    ['only comments', '# dev', '# dev\nconfig:\n  b: x\n'],
    ['only a marker', '---\n', '---\nconfig:\n  b: x\n'],
    ['no config', 'sandbox: true # safe\n# end\n', 'sandbox: true # safe\nconfig:\n  b: x\n# end\n'],
    ['empty config', 'config: # mine\n  # a: 1\nsandbox: true\n', 'config: # mine\n  b: x\n  # a: 1\nsandbox: true\n'],
    ['config: {}', 'config: {} # none\n', 'config: # none\n  b: x\n'],
    [
      'four spaces',
      'config:\n    a:   1  # one\n\n# s\nstate: s\n',
      'config:\n    a:   1  # one\n    b: x\n\n# s\nstate: s\n',
    ],
    ['no final line break', 'config:\r\n  a: 1', 'config:\r\n  a: 1\r\n  b: x'],
    ['after a block of text', 'config:\n  a: |\n    t\n\nstate: s\n', 'config:\n  a: |\n    t\n  b: x\n\nstate: s\n'],
    ['braces', 'config: { a: 1 }\n', 'config: { a: 1, b: x }\n'],
    ['JSON', '{"sandbox": true}', '{"sandbox": true, config: { b: x }}'],
    ['an old value', 'config:\n  b:   "old"   # why\n  c: 1\n', 'config:\n  b:   x   # why\n  c: 1\n'],
    ['a blank value', 'config:\n  b: # why\n  c: 1\n', 'config:\n  b: x # why\n  c: 1\n'],
    [
      'an old list',
      'config:\n  b: # why\n  - 1\n  - 2\n  # next\n  c: 1\n',
      'config:\n  b: x # why\n  # next\n  c: 1\n',
    ],
    ['an old block of text', 'config:\n  b: | # why\n    t\n  c: 1\n', 'config:\n  b: x # why\n  c: 1\n'],
    ['a merged value', 'x-a: &a { b: 1 }\nconfig:\n  <<: *a\n', 'x-a: &a { b: 1 }\nconfig:\n  <<: *a\n  b: x\n'],
  ])('sets a value: %s', (_, before, after) => expect(set(before, 'b', 'x')).toBe(after));

  test.each([
    ['config:\n  a: 1\n  b: 2 # gone\n  # stays\n  c: 3\n', 'config:\n  a: 1\n  # stays\n  c: 3\n'],
    ['config:\n  b:\n    x: 1\nstate: s\n', 'config:\nstate: s\n'],
    ['config: { b: 1, c: 2 }', 'config: { c: 2 }'],
    ['config: { a: 1, b: 2 }', 'config: { a: 1 }'],
    ['sandbox: true\n', 'sandbox: true\n'],
  ])('removes a value from %j', (before, after) => expect(remove(before, 'b')).toBe(after));

  test('quotes text that would read as something else, and escapes expressions', () => {
    expect(set('', 'a', ['012345678901', '1.10', 'NO', '${x}', 5])).toBe(
      'config:\n  a: [ "012345678901", "1.10", "NO", "$${x}", 5 ]\n',
    );
  });

  const LAYOUTS = [
    'config:\n  a: 1 # one\n',
    '\ufeff---\r\n# top\r\nconfig:\r\n    a:\r\n    - 1\r\n    # last\r\n\r\nsandbox: yes',
    'config: { a: 1 }\n...\n',
    '  config:\n    a: |+\n      t\n\n  state: s\n',
    'config:\r  a:\r    b: [1,\r      2]\r',
  ];

  test('any value reads back the same, and removing it restores every byte', () => {
    const property = fc.property(fc.constantFrom(...LAYOUTS), json, json, (before, first, second) => {
      const after = set(set(before, 'new', first), 'new', second);
      const node = entryOf(entryOf(parse(after.replace(/^\ufeff/, '')).root, 'config')?.value, 'new')!.value;
      expect(sameValue(plainValue(node, {}), second)).toBe(true);
      expect(remove(after, 'new')).toBe(before);
    });
    fc.assert(property, { ...SEEDED, numRuns: 200 });
  });

  test.each(LAYOUTS)('the deployed note comes and goes without a trace in %j', (before) => {
    const noted = onText((bytes) => setDeployed('dev.yaml', bytes, { id: '0e12', state: 's3://a/b' }), before);
    expect(fromYaml(noted)).toMatchObject({ deployed: { id: '0e12', state: 's3://a/b' } });
    expect(onText((bytes) => removeDeployed('dev.yaml', bytes), noted)).toBe(before);
  });

  test('keeps UTF-16 of either byte order', () => {
    const little = (content: string) => Buffer.from(`\ufeff${content}`, 'utf16le');
    for (const encode of [little, (content: string) => little(content).swap16()]) {
      const after = setConfigValue('dev.yaml', encode('config:\r\n  a: é\r\n'), 'b', 'ü');
      expect(Buffer.from(after)).toEqual(encode('config:\r\n  a: é\r\n  b: ü\r\n'));
    }
  });

  test.each([
    ['a value that others share', 'config:\n  b: &b 1\n  c: *b\n', 'cannot be changed'],
    ['a broken file', 'config:\n  a: [1\n', 'never closed'],
    ['config that is a list', 'config:\n  - a\n', 'must be a mapping'],
  ])('refuses %s', (_, before, message) => {
    expect(() => set(before, 'b', 'x')).toThrow(Failure);
    expect(() => set(before, 'b', 'x')).toThrow(message);
  });
});
