import { serve } from '../../lsp/serve.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import { EXIT, type Outcome } from '../outcome.js';

export async function lsp({ terminal, flags }: Context): Promise<Outcome> {
  const { stdin, stdout, env, signal } = terminal;
  if (stdin.isTerminal || flags.json || flags.events) {
    const hint = "Let your editor start it. See docs/how-to/editors.md in Drystone's folder.";
    throw new CommandError('usage', 'drystone lsp talks only to an editor', hint);
  }
  const wasShutDown = await serve({ input: process.stdin, write: (text) => stdout.write(text), env, signal });
  const status = signal.aborted ? EXIT.interrupted : wasShutDown ? EXIT.done : EXIT.failed;
  return { kind: 'value', data: null, text: () => '', streamed: { status } };
}
