import fc from 'fast-check';
import { expect, test } from 'vitest';
import { containsSecret, display } from '../../src/core/value.js';
import { evaluateTemplate, parseExpression, parseTemplate } from '../../src/expression/index.js';
import { makeScope, valueOf, wrap } from './scope.js';

const settings = { seed: 20_260_102, numRuns: 1500 };
const pieces = (all: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...all), { maxLength }).map((parts) => parts.join(''));

test('any text gives a value or problems that lie inside it', async () => {
  const noise = pieces(
    [
      ' ',
      '\n',
      ...'${ ${ $${ } } } { ( ) [ ] \' " ` \\ / /* */ << >> « » . * % ? ?? : , ; # @ ^ | & - = ! $ $$ ~> := .. 1 n apps name my-db $count function in null'.split(
        ' ',
      ),
    ],
    12,
  );
  await fc.assert(
    fc.asyncProperty(noise, async (inner) => {
      for (const template of [parseTemplate(inner), parseTemplate(wrap(inner)), parseExpression(inner)]) {
        const outcome = await evaluateTemplate(template, makeScope());
        const problems = [...template.problems, ...(outcome.ok ? [] : outcome.problems)];
        expect(outcome.ok).toBe(problems.length === 0);
        for (const { start, end } of [...problems, ...template.references]) {
          expect(0 <= start && start <= end && end <= template.text.length).toBe(true);
        }
      }
    }),
    settings,
  );
});

test('nothing inside a string, a comment or a template string ends an expression', async () => {
  const awkward = pieces(['}', '{', '${', "'", '"', '`', '\\', '/', '<<', '>>', '#', 'a-b', ' ', '\n'], 8);
  await fc.assert(
    fc.asyncProperty(awkward, awkward, async (outside, inside) => {
      const source = `${JSON.stringify(inside)} /* ${inside} */ & <<${inside.replace(/[\\{}<>]/g, '\\$&')}>>`;
      const escaped = outside.replaceAll('${', () => '$${');
      expect(await valueOf(`${escaped}|${wrap(source)}|${escaped}`)).toBe(`${outside}|${inside}${inside}|${outside}`);
    }),
    { ...settings, numRuns: 300 },
  );
});

test('a plain path means the same when JSONata parses it', async () => {
  const steps = pieces(
    ['.name', '.orders', '.ports', '.web-1', '.*', '[0]', '[-1]', "['sales']", '[each.key]', '[n]', '[public]'],
    3,
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('apps', 'tables', 'teams', 'my-db', 'grid', 'later', 'hidden'),
      steps,
      async (name, rest) => {
        const [plain, parsed] = await Promise.all(
          ['', ' /**/'].map(async (comment) => {
            const template = parseTemplate(wrap(name + rest + comment));
            const outcome = await evaluateTemplate(template, makeScope());
            return JSON.stringify(
              [template.references, outcome.ok ? display(outcome.value, true) : outcome],
              (key, value: unknown) => (key === 'node' ? undefined : value),
            );
          }),
        );
        expect(parsed).toBe(plain);
      },
    ),
    { ...settings, numRuns: 400 },
  );
});

test('no well-formed expression crashes, or shows a secret', async () => {
  const atom = fc.constantFrom(
    ...'n word apps teams tables db grid none nothing later hidden hiddenLater db.password config.label name 0 true $ $string /h/'.split(
      ' ',
    ),
  );
  const functions =
    'string keys count join sort distinct merge spread reverse toJson fromJson error number secret zip type max slug my-echo lookup append split match replace map filter each sift reduce'.split(
      ' ',
    );
  const forms = [
    'A & B',
    'A + B',
    'A = B',
    'A < B',
    'A in B',
    '(A ?? B)',
    '(A ? B)',
    '[A, B]',
    '{A: B}',
    '(A)[B]',
    '(A).(B)',
    '(A).*',
    '(A).**',
    '(A)^(B)',
    '(A){B: $}',
    '(A)#$i[B]',
    '(A)@$x.(B)',
    '(A) ~> (B)',
    '(A) ~> |$|B|',
    '$F(A)',
    '$F(A, B)',
    '$F(A, function($v) { B })',
    '(A).$F()',
  ];
  const combine = (part: fc.Arbitrary<string>) =>
    fc
      .tuple(fc.constantFrom(...forms), part, part, fc.constantFrom(...functions))
      .map(([form, A, B, F]) => form.replace(/[ABF]/g, (slot) => ({ A, B, F })[slot]!));
  await fc.assert(
    fc.asyncProperty(combine(fc.oneof(atom, combine(atom))), async (expression) => {
      const outcome = await evaluateTemplate(parseTemplate(wrap(expression)), makeScope());
      expect(JSON.stringify(outcome)).not.toMatch(/hunter2|root/);
      if (outcome.ok && !containsSecret(outcome.value))
        expect(display(outcome.value)).toEqual(JSON.parse(JSON.stringify(outcome.value)));
    }),
    { ...settings, numRuns: 2500 },
  );
});
