import { expect, test } from 'vitest';
import { display, identical, secret } from '../../../src/core/value.js';
import { conformanceCases, openProvider, UNKNOWN } from '../../../src/testing/index.js';
import core from '../../../stdlib/providers/core/index.js';

test.each(
  conformanceCases(core, {
    type: 'Value',
    inputs: {},
    changes: [
      { set: { input: { a: [1, null] } }, action: 'update' },
      { set: { triggers: [] }, action: 'replace' },
    ],
  }),
)('$name', ({ run }) => run());

test('a value comes out with the same parts unknown and secret', async () => {
  const harness = await openProvider(core);
  const input = { a: 1, b: secret(2), c: UNKNOWN };
  expect(identical((await harness.plan('Value', { input })).outputs.output, input)).toBe(true);
  const value = await harness.create('Value', { input: secret('x') });
  expect(await harness.plan('Value', { input: 'x' }, value)).toMatchObject({
    action: 'none',
    outputs: { output: 'x' },
  });
});

test("another stack's secrets stay secret", async () => {
  const readStack = (stack: string, path?: string) => Promise.resolve({ from: `${path} ${stack}`, key: secret('k') });
  const { connection } = await openProvider(core, { readStack });
  const { signal } = new AbortController();
  const answer = await connection.lookup({ type: 'Stack', inputs: { stack: 'prod', path: '../net' }, signal });
  expect(answer.ok && display(answer.value)).toMatchObject({ outputs: { from: '../net prod', key: '[secret]' } });
});
