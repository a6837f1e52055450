import { expect, test } from 'vitest';
import { diffJson } from '../../src/ui/diff-json.js';
import { renderProperties } from '../../src/ui/render-properties.js';
import { PLAIN } from '../../src/ui/style.js';

test('JSON in text is compared by its structure', () => {
  const before = '{"Statement":[{"Effect":"Allow","Action":["get","put"]}],"__proto__":1}';
  const after = '{ "Statement": [{ "Action": ["get", "list", "put"], "Effect": "Deny" }] }';
  expect(renderProperties([{ path: 'policy', before, after }], '', PLAIN)).toEqual([
    'policy   in its JSON:',
    '  Statement[0].Effect      "Allow" -> "Deny"',
    '  Statement[0].Action[1]   (not set) -> "list"',
    '  __proto__                1 -> (not set)',
  ]);
});

test.each([
  ['only the layout differs', '{"a":1}', '{ "a": 1 }'],
  ['parsing would round a number', '{"a":1,"id":12345678901234567890}', '{"a":2,"id":12345678901234567891}'],
  ['one side is a placeholder', '{"a":1}', '[known after apply]'],
  ['it nests very deeply', '['.repeat(9000) + ']'.repeat(9000), '[]'],
])('it stays text when %s', (_why, before, after) => {
  expect(diffJson({ path: 'policy', before, after })).toEqual([]);
});
