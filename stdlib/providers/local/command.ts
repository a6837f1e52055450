import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { defineResource, type CallContext, type InferFields } from '../../../src/plugin/index.js';
import { runProgram, type Run } from './run-program.js';

const text = { type: 'string', pattern: '^[^\\0]*$', message: 'it holds a null character' } as const;
const argumentList = { type: 'list', items: text, min: 1 } as const;

const commandInputs = {
  create: { ...argumentList, description: 'The program and its arguments, run once. No shell is used.' },
  update: { ...argumentList, optional: true, description: 'Run after a change. Without it, a change replaces.' },
  delete: { ...argumentList, optional: true, description: 'Run when the resource is removed or replaced.' },
  environment: { type: 'map', values: text, optional: true, description: 'More environment variables.' },
  dir: { ...text, optional: true, description: "The folder to run in. The project's folder if left out." },
  triggers: { type: 'any', optional: true, replaces: true, description: 'A change here runs "delete" and "create".' },
} as const;

type CommandInputs = InferFields<typeof commandInputs>;

/** What decides the effect of `create`. */
const EFFECTIVE = ['create', 'environment', 'dir'] as const;
/** These would hand the stack's secrets to every program. */
const WITHHELD = /^DRYSTONE_(?:\w*PASSPHRASE$|CONFIG_)/i;

function changedOf(inputs: CommandInputs, before: CommandInputs): string[] {
  const meaning = (of: CommandInputs, name: (typeof EFFECTIVE)[number]): unknown =>
    name === 'environment' ? { ...of.environment } : of[name];
  return EFFECTIVE.filter((name) => !isDeepStrictEqual(meaning(inputs, name), meaning(before, name)));
}

function run(
  context: CallContext<unknown, unknown> & { inputs: CommandInputs },
  input: Run['input'],
): Promise<string | undefined> {
  const { inputs, dir, signal } = context;
  const inherited = Object.entries(context.env).filter(([name]) => !WITHHELD.test(name));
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
      from: [...EFFECTIVE, 'update', 'triggers'],
      description:
        'What the last "create" or "update" printed, without the final line end. Missing if that is over about 4 million characters.',
    },
  },
  escapesSandbox: true,
  // Run second, the old `delete` would undo what the new `create` has just done.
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
    return changedOf(inputs, before).map((name) => ({ path: [name], reason: 'there is no "update" command' }));
  },

  create: async (context) => ({ id: context.mark, outputs: { stdout: await run(context, 'create') } }),

  async update(context) {
    const { inputs, before, outputs } = context;
    const due = changedOf(inputs, before).length > 0 || !isDeepStrictEqual(inputs.update, before.update);
    return { outputs: due && inputs.update ? { stdout: await run(context, 'update') } : outputs };
  },

  async delete(context) {
    if (context.inputs.delete) await run(context, 'delete');
  },
});
