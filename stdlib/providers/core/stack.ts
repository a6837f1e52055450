import { definersFor, ProviderError, type ConnectContext } from '../../../src/plugin/index.js';

const { defineLookup } = definersFor<unknown, Pick<ConnectContext<unknown>, 'readStack'>>();

function refuse(property: string, message: string, hint: string): never {
  throw new ProviderError(message, { code: 'invalid-value', path: [property], hint });
}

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
    state: {
      type: 'string',
      optional: true,
      min: 1,
      description: "In place of path: that stack's setting state, such as s3://acme-state/network.",
    },
    secrets: {
      type: 'string',
      optional: true,
      description:
        "With state: that stack's setting secrets. Only needed to read a secret whose key is in a key service.",
    },
  },
  outputs: { outputs: { type: 'map', description: 'Its outputs, by name.' } },
  async read({ client, inputs: { stack: name, path, state, secrets } }) {
    if (state !== undefined && path !== undefined)
      refuse(
        'path',
        'core:Stack takes path or state, not both',
        "Keep state, which does not need the project's folder.",
      );
    if (state === undefined && secrets !== undefined)
      refuse('secrets', 'secrets only goes with state', "Remove it: the stack's own file says where its key is.");
    const store = state === undefined ? undefined : { state, secrets };
    return { outputs: { outputs: await client.readStack(name, path, store) } };
  },
});
