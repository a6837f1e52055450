import { basename } from 'node:path';
import { didYouMean, listWords } from '../../core/spelling.js';
import { GRAPH_FORMATS } from '../../ui/render-graph.js';
import { CommandError } from '../command-error.js';
import type { CommandSpec, FlagSpec } from '../command-spec.js';
import { LIST_STACKS, SCRIPTS } from '../completion/completion-scripts.js';
import { completionTable } from '../completion/completion-table.js';
import type { Context } from '../context.js';
import { valueOutcome, type Outcome } from '../outcome.js';

export async function completion(
  { api, args: [given], project, terminal }: Context,
  commands: readonly CommandSpec[],
  commonFlags: readonly FlagSpec[],
): Promise<Outcome> {
  if (given === LIST_STACKS) {
    const names = await api.listStackNames(project);
    return valueOutcome(names, names.map((name) => `${name}\n`).join(''));
  }

  const shell = (given ?? basename(terminal.env.SHELL ?? '')).toLowerCase().replace(/^pwsh$/, 'powershell');
  const write = SCRIPTS.get(shell);
  if (!write) {
    const message =
      given === undefined
        ? 'drystone completion needs the shell'
        : `there is no completion for ${JSON.stringify(given)}`;
    const hint = didYouMean(shell, SCRIPTS.keys()) ?? `Choose from ${listWords([...SCRIPTS.keys()], 'or')}.`;
    throw new CommandError('usage', message, hint);
  }
  const script = write(
    completionTable(commands, commonFlags, {
      template: api.listTemplates().map(({ name, description }) => ({ text: name, help: description })),
      shell: [...SCRIPTS.keys()].map((text) => ({ text, help: `the script for ${text}` })),
      format: [...GRAPH_FORMATS.keys()].map((text) => ({ text, help: `the graph as ${text}` })),
    }),
  );
  return valueOutcome({ shell, script }, script);
}
