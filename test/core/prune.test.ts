import { expect, test } from 'vitest';
import { formatPath, valueAt } from '../../src/core/path.js';
import { prune } from '../../src/core/prune.js';

const whole = { size: 1, rules: [{ port: 80, note: '' }], tags: { team: 'a' } };

test('only what is needed stays, at any depth', async () => {
  const pruned = await prune(whole, async (smaller) => valueAt(smaller, ['rules', 0, 'port']) === 80);
  expect(pruned).toEqual({ rules: [{ port: 80 }] });
});

test('a key that may not go is neither tried nor looked into', async () => {
  const tried: string[] = [];
  const pruned = await prune(
    whole,
    async (_, path) => tried.push(formatPath(path)) > 1,
    (path) => formatPath(path) !== 'rules',
  );
  expect(tried).toEqual(['size', 'tags']);
  expect(pruned).toEqual({ size: 1, rules: whole.rules });
});
