import { defineProvider, defineResource } from '../../../src/plugin/index.js';
import { randomText, SPECIAL } from './random-text.js';

const length = { type: 'integer', min: 1, max: 4096, description: 'The number of characters.' } as const;
const special = { type: 'boolean', description: `Whether to include special characters: ${SPECIAL}` } as const;
const common = {
  upperCase: { type: 'boolean', default: true, description: 'Whether to include capital letters.' },
  triggers: { type: 'any', optional: true, description: 'Any value. When it changes, new random text is generated.' },
} as const;

// Ids are not secret, so the id is the ownership mark and never the generated text.
export default defineProvider({
  description: 'Random text that is made once and then kept.',
  resources: {
    String: defineResource({
      description: 'Random letters and digits, which stay the same until a property changes.',
      example: 'length: 8\nupperCase: false',
      inputs: { length: { ...length, default: 16 }, special: { ...special, default: false }, ...common },
      outputs: { result: { type: 'string', description: 'The text.' } },
      stateOnly: true,
      create: ({ inputs, mark }) => ({ id: mark, outputs: { result: randomText(inputs) } }),
    }),
    Password: defineResource({
      description: 'A random secret, which stays the same until a property changes.',
      example: 'length: 32',
      inputs: { length: { ...length, default: 24 }, special: { ...special, default: true }, ...common },
      outputs: { result: { type: 'string', secret: true, description: 'The password.' } },
      holdsData: true,
      stateOnly: true,
      create: ({ inputs, mark }) => ({ id: mark, outputs: { result: randomText(inputs) } }),
    }),
  },
  connect: () => ({ place: {} }),
  sandbox: 'not-needed',
});
