import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toValue } from '../../src/language/index.js';
import { parse } from './support.js';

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

test.each(['\n', '\r\n'])('everyday YAML is read with the line end %j', (lineEnd) => {
  const { root, diagnostics } = parse(SAMPLE.replaceAll('\n', lineEnd));
  expect(diagnostics).toEqual([]);
  expect(toValue(root!)).toEqual({
    name: 'shop',
    config: {
      empty: null,
      region: { default: 'eu-west-1', allowed: ['eu-west-1', 'us east', -1], none: {} },
      'quoted key': 'a: b # c',
    },
    resources: {
      a: {
        type: 'aws:dynamodb:Table',
        when: "${stack != 'dev'}",
        text: 'one ${x}\n\n  two # three\n',
        items: ['1.10', { name: 'x', more: 'y', list: [null, ['a', ['b']]] }],
        url: 'http://x/y?z=é&w=[1]',
      },
    },
  });
});

test('no example has a mistake in its YAML', () => {
  const paths = readdirSync('examples', { recursive: true, encoding: 'utf8' });
  const files = paths.filter((path) => /(?<!(?:\.drystone|manifests).*)\.yaml$/.test(path));
  expect(files.length).toBeGreaterThan(10);
  expect(files.flatMap((path) => parse(readFileSync(`examples/${path}`, 'utf8')).diagnostics)).toEqual([]);
});
