import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mappingOf, secret, UNKNOWN } from '../../src/core/value.js';
import { evaluateTemplate, parseTemplate, readPlainly } from '../../src/expression/index.js';

const name = fc.constantFrom('a', 'b', 'my-db', 'constructor', 'length');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { weight: 3, arbitrary: fc.constantFrom('text', '', 'no', UNKNOWN) },
    fc.constantFrom(null, 0.1 + 0.2, true, ['text'], [{ a: 'text' }]),
    tie('value').map((one: any) => secret(one)),
    { weight: 4, arbitrary: fc.array(fc.tuple(name, tie('value')), { minLength: 3 }).map(mappingOf) },
  ),
}));
const binding = fc.oneof(
  { weight: 9, arbitrary: value.map((one) => ({ kind: 'value', value: one })) },
  fc.constantFrom({ kind: 'failed' }, { kind: 'absent', reason: 'it is switched off' }),
);
const step = fc.oneof(
  { weight: 9, arbitrary: name.map((key) => `.${key}`) },
  fc.constantFrom('[0]', '.*', '[]', '#$i'),
);
const reference = fc
  .tuple(name, fc.array(step, { maxLength: 2 }))
  .map(([head, steps]) => `\${${head}${steps.join('')}}`);
const text = fc.array(fc.oneof(reference, fc.constantFrom('-', ' ', '\n', '$${')), { minLength: 1, maxLength: 3 });

test('the short cut gives what evaluation gives, or nothing', () => {
  let taken = 0;
  const check = (pieces: string[], bindings: any[]) => {
    const template = parseTemplate(pieces.join(''));
    const bindingOf = (key: string) => bindings[key.length % bindings.length];
    const quick = readPlainly(template, bindingOf);
    if (quick === undefined) return;
    taken += Number(template.references.length > 0);
    const scope = { bindingOf, shapeOf: () => ({}), names: () => [] };
    expect(evaluateTemplate(template, scope)).toEqual({ ok: true, value: quick });
  };
  fc.assert(fc.property(text, fc.array(binding, { minLength: 1 }), check), { seed: 8, numRuns: 4000 });
  expect(taken).toBeGreaterThan(200);
});
