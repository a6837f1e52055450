import { defineProvider } from '../../../src/plugin/index.js';
import { stack } from './stack.js';
import { value } from './value.js';

export default defineProvider({
  description: 'Values kept in state, and the outputs of other stacks.',
  resources: { Value: value },
  lookups: { Stack: stack },
  connect: ({ readStack }) => ({ client: { readStack }, place: {} }),
  sandbox: 'not-needed',
});
