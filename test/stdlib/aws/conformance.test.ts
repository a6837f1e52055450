import { describe, expect, test } from 'vitest';
import { conformanceCases } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';
import { condensedSamples, FIXTURES, samples } from './samples.js';

test('every type has a sample', () => {
  expect(samples.map(({ type }) => type).sort()).toEqual(Object.keys(aws.resources ?? {}).sort());
});

// S3 behaves differently in us-east-1, so the runs are spread over two regions.
describe.each([
  { title: 'in the sandbox', faults: undefined, region: 'us-east-1' },
  { title: 'under throttling', faults: 'throttling', region: 'us-east-1' },
  { title: 'with lost replies', faults: 'lost-replies', region: 'eu-west-1' },
] as const)('$title', ({ faults, region }) => {
  const options = { name: 'aws', dir: FIXTURES, faults, config: { region, defaultTags: { project: 'shop' } } };
  for (const { name, run } of conformanceCases(aws, faults ? condensedSamples : samples, options)) test(name, run);
});
