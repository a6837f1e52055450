import { describe, expect, test } from 'vitest';
import { conformanceCases } from '../../../src/testing/index.js';
import gcp from '../../../stdlib/providers/gcp/index.js';
import { samples } from './samples.js';

test('every type has a sample', () => {
  expect(samples.map(({ type }) => type)).toEqual(Object.keys(gcp.resources ?? {}));
});

for (const { name, run } of conformanceCases(gcp, samples, { name: 'gcp' })) test(name, run);

// Changes of one kind make the same calls, so one of each will do here. The integration tests run them all.
const fewerChanges = samples.map((sample) => ({
  ...sample,
  changes: ['update', 'replace'].flatMap((kind) => sample.changes?.find(({ action }) => action === kind) ?? []),
  unchanged: Object.keys(gcp.resources?.[sample.type as keyof typeof gcp.resources].inputs ?? {}),
}));

describe.each(['throttling', 'lost-replies'] as const)('with %s', (faults) => {
  for (const { name, run } of conformanceCases(gcp, fewerChanges, { name: 'gcp', faults })) test(name, run);
});
