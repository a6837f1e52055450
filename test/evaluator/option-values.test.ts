import fc from 'fast-check';
import { expect, test } from 'vitest';
import { convertOption } from '../../src/evaluator/option-values.js';

const text = fc
  .array(fc.constantFrom(...'a a b1 . . * [ ] [0] [*] [x] ["x"] [\'y\'] ["\\q"] " \' \\ / 10 m s é'.split(' '), ' '), {
    minLength: 1,
    maxLength: 5,
  })
  .map((pieces) => pieces.join(''));

test.each(['ignoreChanges', 'aliases'] as const)('any text under %s is either taken or refused once', (name) => {
  const taken = { yes: 0, no: 0 };
  fc.assert(
    fc.property(text, (given) => {
      const codes: string[] = [];
      const place = { type: undefined, locate: () => undefined };
      const result = convertOption(name, [given], { ...place, report: ({ code }) => codes.push(code) });
      expect(codes).toEqual(result ? [] : ['invalid-option']);
      taken[result ? 'yes' : 'no']++;
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(Math.min(taken.yes, taken.no)).toBeGreaterThan(30);
});
