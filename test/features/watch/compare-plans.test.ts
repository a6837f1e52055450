import { expect, test } from 'vitest';
import { SECRET_TEXT } from '../../../src/core/value.js';
import { comparePlans } from '../../../src/features/watch/compare-plans.js';
import type { PropertyChange } from '../../../src/report/report.js';
import { change, report } from '../../ui/reports.js';

const planWith = (...diff: PropertyChange[]) => report([change('create', 'db', { diff })]);

test.each(['login.password', 'login'])('an edit that makes %s secret does not show its old value', (path) => {
  const { edits } = comparePlans(
    planWith({ path: 'login.password', after: 'hunter2' }, { path: 'size', after: 1 }),
    planWith({ path, after: SECRET_TEXT, secret: true }, { path: 'size', after: 2 }),
  );
  expect(JSON.stringify(edits)).not.toContain('hunter2');
  expect(edits?.[0]?.diff).toContainEqual({ path: 'size', before: 1, after: 2 });
});
