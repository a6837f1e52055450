import { expect, test } from 'vitest';
import { display } from '../../../src/core/value.js';
import { conformanceCases, openProvider } from '../../../src/testing/index.js';
import random from '../../../stdlib/providers/random/index.js';

const sample = (type: string, special: boolean) => ({
  type,
  inputs: {},
  changes: [{ length: 1 }, { special }, { upperCase: false }, { triggers: 1 }].map((set) => ({
    set,
    action: 'replace' as const,
  })),
});
test.each(conformanceCases(random, [sample('String', true), sample('Password', false)]))('$name', ({ run }) => run());

test('text has the characters that are asked for, and differs each time', async () => {
  const harness = await openProvider(random);
  const make = async () => (await harness.create('String', { upperCase: false })).outputs.result;
  expect(await make()).toMatch(/^[a-z\d]{16}$/);
  expect(await make()).not.toBe(await make());
});

test('a password is secret, is not its own id, and has every kind of character', async () => {
  const { id, outputs, marked } = await (await openProvider(random)).create('Password', { length: 4 });
  expect(outputs.result).toMatch(/^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[\W_]).{4}$/);
  expect(display(marked.outputs)).toEqual({ result: '[secret]' });
  expect(id).not.toContain(outputs.result);
});
