import { defineResource } from '../../../src/plugin/index.js';

export const value = defineResource({
  description: 'Keeps a value in state, so that a change to it shows in the plan.',
  example: 'input: { version: 3 }',
  inputs: {
    input: { type: 'any', optional: true, description: 'The value to keep.' },
    triggers: { type: 'any', optional: true, replaces: true, description: 'A change here replaces the resource.' },
  },
  outputs: { output: { type: 'any', optional: true, echoes: 'input', description: 'The same as the input.' } },
  stateOnly: true,
  create: ({ mark }) => ({ id: mark }),
  update: () => undefined,
});
