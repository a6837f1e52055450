import { describe, expect, it } from 'vitest';
import { conformanceCases, type TypeSample } from '../../../src/testing/index.js';
import provider from '../../../stdlib/providers/azure/index.js';
import { samples } from './samples.js';

/** One update and one replacement send every kind of request. The integration tests run all changes under faults. */
function shortened({ changes = [], ...sample }: TypeSample): TypeSample {
  const kept = ['update', 'replace'].flatMap((kind) => changes.find(({ action }) => action === kind) ?? []);
  return { ...sample, changes: kept, unchanged: changes.flatMap(({ set }) => Object.keys(set)) };
}

it('has a sample for every type', () => {
  expect(samples.map(({ type }) => type)).toEqual(Object.keys(provider.resources ?? {}));
});

describe.concurrent.each([undefined, 'throttling', 'lost-replies'] as const)('with faults: %s', (faults) => {
  const chosen = faults ? samples.map(shortened) : samples;
  for (const { name, run } of conformanceCases(provider, chosen, { name: 'azure', faults })) it(name, run);
});
