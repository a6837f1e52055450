// Whenever the quick reader takes a text, the library must find no mistake in it and give the same tree.
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Node } from '../../src/language/node.js';
import { parseYaml } from '../../src/language/yaml/parse-yaml.js';
import { quickParse } from '../../src/language/yaml/quick-parse.js';

/** The library lets a block run on over the comments after it, so only its start is compared. */
function outline(node: Node | undefined): unknown {
  if (node?.kind === 'list') return [node.span.start, node.items.map(outline)];
  if (node?.kind === 'mapping')
    return [
      node.span.start,
      node.merges,
      node.entries.map(({ key, keySpan, value }) => [key, keySpan.start, keySpan.end, outline(value)]),
    ];
  return node && [node.style, node.text, node.value, node.span.start, node.span.end];
}

/** Says whether the quick reader took the text. */
function agrees(text: string) {
  const file = { path: 'a.yaml', text };
  const quick = quickParse(file);
  if (!quick) return false;
  const { root, diagnostics } = parseYaml(file);
  expect([diagnostics.map(({ message }) => message), outline(root)]).toEqual([[], outline(quick)]);
  return true;
}

const SAMPLE = `# A comment
name: shop   # Another
config:
  empty:
  region: { default: eu-west-1, allowed: [eu-west-1, "us east", -1], none: {} }
  'quoted key': "a: b # c"
resources:
  a:
    type: aws:dynamodb:Table
    when: \${stack != 'dev'} # Not in dev
    text: |
      one \${x}

        two # three
    items:
    - 1.10
    - name: x
      more: |-
        y
      list:
        -   ~
        - [a, [b]]

    url: http://x/y?z=é&w=[1]
`;

test('it takes the sample and most of the examples', () => {
  const files = readdirSync('examples', { recursive: true, encoding: 'utf8' }).filter((path) =>
    /(?<!\.drystone.*)\.yaml$/.test(path),
  );
  expect([agrees(SAMPLE), agrees(SAMPLE.replaceAll('\n', '\r\n'))]).toEqual([true, true]);
  expect(files.filter((path) => agrees(readFileSync(`examples/${path}`, 'utf8'))).length).toBeGreaterThan(
    files.length / 2,
  );
});

test('it agrees with the library on whatever a slip of the hand makes of the sample', () => {
  const piece = fc.constantFrom(
    '',
    ' ',
    '  ',
    '\n',
    '\n  ',
    '\r\n',
    '- ',
    ': ',
    ' #',
    '${',
    '---',
    '...',
    '\n---\n',
    '<<: ',
    '|\n',
    'a',
    '0',
    ...':#-?,[]{}&*!|>\'"%@`\\\t~'.split(''),
  );
  const slip = fc.record({ at: fc.nat(SAMPLE.length), cut: fc.constantFrom(0, 0, 1, 2, 9, 500), piece });
  let taken = 0;
  fc.assert(
    fc.property(fc.array(slip, { minLength: 1, maxLength: 3 }), (slips) => {
      taken += Number(
        agrees(slips.reduce((text, { at, cut, piece }) => text.slice(0, at) + piece + text.slice(at + cut), SAMPLE)),
      );
    }),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 6000) },
  );
  expect(taken).toBeGreaterThan(500);
});
