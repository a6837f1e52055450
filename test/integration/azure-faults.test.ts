import { describe, it } from 'vitest';
import { conformanceCases } from '../../src/testing/index.js';
import provider from '../../stdlib/providers/azure/index.js';
import { samples } from '../stdlib/azure/samples.js';

describe.concurrent.each(['throttling', 'lost-replies'] as const)('every Azure change with %s', (faults) => {
  for (const { name, run } of conformanceCases(provider, samples, { name: 'azure', faults, seed: 2 })) it(name, run);
});
