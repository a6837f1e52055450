import { definersFor, type ConnectContext } from '../../../src/plugin/index.js';

const { defineLookup } = definersFor<unknown, Pick<ConnectContext<unknown>, 'readStack'>>();

export const stack = defineLookup({
  description: 'The outputs of another stack, as of its last deployment. Its secrets stay secret.',
  example: 'stack: prod\npath: ../network',
  inputs: {
    stack: { type: 'string', description: 'The name of the stack.' },
    path: {
      type: 'string',
      optional: true,
      description: "The folder of the stack's project. The default is this project.",
    },
  },
  outputs: { outputs: { type: 'map', description: 'Its outputs, by name.' } },
  read: async ({ client, inputs }) => ({ outputs: { outputs: await client.readStack(inputs.stack, inputs.path) } }),
});
