import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { defineResource, type CallContext, type InferFields } from '../../../src/plugin/index.js';
import { runProgram, type Run } from './run-program.js';

const text = { type: 'string', pattern: '^[^\\0]*$', message: 'it holds a null character' } as const;
const argumentList = { type: 'list', items: text, min: 1 } as const;

const commandInputs = {
  create: {
    ...argumentList,
    description: 'The program to run when the resource is created, followed by its arguments. No shell is used.',
  },
  update: {
    ...argumentList,
    optional: true,
    description: 'The command to run after a change. Without it, a change replaces the resource.',
  },
  delete: {
    ...argumentList,
    optional: true,
    description: 'The command to run when the resource is removed or replaced.',
  },
  environment: {
    type: 'map',
    values: text,
    optional: true,
    description: "Environment variables for the commands, in addition to Drystone's own.",
  },
  dir: {
    ...text,
    optional: true,
    description: "The folder to run the commands in. The default is the project's folder.",
  },
  triggers: {
    type: 'any',
    optional: true,
    replaces: true,
    description: 'Any value. When it changes, the "delete" command runs, and then "create".',
  },
} as const;

type CommandInputs = InferFields<typeof commandInputs>;

/** The inputs that decide what `create` does. */
const CREATE_INPUTS = ['create', 'environment', 'dir'] as const;
/** Commands do not inherit these variables, because they hold the stack's secrets. */
const SECRET_VARIABLES = /^DRYSTONE_(?:\w*PASSPHRASE$|CONFIG_)/i;

function changedInputs(inputs: CommandInputs, before: CommandInputs): string[] {
  const normalized = (of: CommandInputs, name: (typeof CREATE_INPUTS)[number]): unknown =>
    name === 'environment' ? { ...of.environment } : of[name];
  return CREATE_INPUTS.filter((name) => !isDeepStrictEqual(normalized(inputs, name), normalized(before, name)));
}

function run(
  context: CallContext<unknown, unknown> & { inputs: CommandInputs },
  input: Run['input'],
): Promise<string | undefined> {
  const { inputs, dir, signal } = context;
  const inherited = Object.entries(context.env).filter(([name]) => !SECRET_VARIABLES.test(name));
  const env = { ...Object.fromEntries(inherited), ...inputs.environment };
  return runProgram({ input, args: inputs[input] ?? [], cwd: resolve(dir, inputs.dir ?? '.'), env, signal });
}

export const command = defineResource({
  description: 'Runs a program on this computer when it is created, changed or deleted.',
  example: 'create: [node, scripts/seed.js]\ndelete: [node, scripts/unseed.js]',
  inputs: commandInputs,
  outputs: {
    stdout: {
      type: 'string',
      optional: true,
      from: [...CREATE_INPUTS, 'update', 'triggers'],
      description:
        'What the last "create" or "update" printed, without line breaks at the end. It is missing if the command printed more than about 4 million characters.',
    },
  },
  escapesSandbox: true,
  // If the old `delete` ran last, it would undo what the new `create` has just done.
  deleteBeforeReplace: true,
  deletesNothing: ({ inputs }) => inputs.delete === undefined,

  check({ inputs, report }) {
    for (const name of Object.keys(inputs.environment ?? {})) {
      if (/^$|[=\0]/.test(name)) {
        report({ path: ['environment', name], message: 'the name of a variable cannot be empty or hold "="' });
      }
    }
    for (const input of ['create', 'update', 'delete'] as const) {
      if (inputs[input]?.[0] === '') report({ path: [input, 0], message: 'the first item must name a program' });
    }
  },

  replaces({ inputs, before }) {
    if (inputs.update !== undefined) return [];
    return changedInputs(inputs, before).map((name) => ({ path: [name], reason: 'there is no "update" command' }));
  },

  create: async (context) => ({ id: context.mark, outputs: { stdout: await run(context, 'create') } }),

  async update(context) {
    const { inputs, before, outputs } = context;
    const needsRun = changedInputs(inputs, before).length > 0 || !isDeepStrictEqual(inputs.update, before.update);
    return { outputs: needsRun && inputs.update ? { stdout: await run(context, 'update') } : outputs };
  },

  async delete(context) {
    if (context.inputs.delete) await run(context, 'delete');
  },
});
