import { expect, test } from 'vitest';
import { valueAt } from '../../src/core/path.js';
import { prune } from '../../src/core/prune.js';

const whole = { size: 1, rules: [{ port: 80, note: '' }], tags: { team: 'a' } };

test('only what is needed stays, at any depth', async () => {
  const pruned = await prune(whole, async (smaller) => valueAt(smaller, ['rules', 0, 'port']) === 80);
  expect(pruned).toEqual({ rules: [{ port: 80 }] });
});
