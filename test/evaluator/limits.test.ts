import { expect, test, vi } from 'vitest';
import { conform } from '../../src/core/conform.js';
import { interruptAfter } from '../../src/core/interrupt-after.js';
import { run } from './harness.js';

// Long limits are cut short, so that running into one costs little.
vi.mock(import('../../src/core/interrupt-after.js'), async (original) => {
  const real = await original();
  const shortened = (limit: number, work: () => unknown) => real.interruptAfter(Math.min(limit, 500), work);
  return { ...real, interruptAfter: vi.fn(shortened) as typeof real.interruptAfter };
});
const RUNAWAY = `${'a'.repeat(50)}!`;

test.each([
  ['["${V}"]', 1000, 'more than 200 levels'],
  ['["${V}", "${V}"]', 60, 'more than 5,000,000 parts'],
  [`"\${{'a': V, 'b': V}}"`, 60, 'more than 5,000,000 parts'],
])('variables of the form %s are refused once', async (form, count, words) => {
  const chain = Array.from({ length: count }, (_, at) => `  v${at + 1}: ${form.replaceAll('V', `v${at}`)}\n`);
  const { diagnostics } = await run(`\nvariables:\n  v0: 1\n${chain.join('')}outputs: { last: "\${v${count}}" }`);
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(words), span: expect.anything() }]);
});

test('a runaway regular expression in a loop is run once', async () => {
  vi.mocked(interruptAfter).mockClear();
  const { found } = await run(`
resources:
  boxes:
    type: cloud:Box
    forEach: [a, b, c, d]
    properties:
      data: \${$contains('${RUNAWAY}' & each.key, /^(a+)+$/)}`);
  expect(found).toEqual([expect.stringContaining('expression-limit drystone.yaml:7')]);
  expect(vi.mocked(interruptAfter).mock.results.filter(({ type }) => type === 'throw')).toHaveLength(1);
});

test('a runaway pattern is stopped, and gets its full time only once', () => {
  vi.mocked(interruptAfter).mockClear();
  const { problems } = conform([RUNAWAY, RUNAWAY], { items: { type: 'string', pattern: '^(a+)+$' } }, 'names');
  const refusal = { code: 'invalid-value', message: expect.stringContaining('within 2 s') };
  expect(problems).toMatchObject([refusal, refusal]);
  expect(vi.mocked(interruptAfter).mock.calls.map(([limit]) => limit)).toEqual([2000, 20]);
});
