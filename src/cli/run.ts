import type { Api } from './context.js';
import { parseArguments } from './parse-arguments.js';
import type { Terminal } from './terminal.js';

/** Runs one command line and returns the exit status. Plain help is printed without loading anything else. */
export async function run(argv: readonly string[], terminal: Terminal, loadApi: () => Promise<Api>): Promise<number> {
  const invocation = parseArguments(argv);
  if (invocation.kind !== 'help' || invocation.flags.json || invocation.flags.events) {
    return (await import('./carry-out.js')).carryOut(invocation, terminal, loadApi);
  }
  terminal.stdout.write(invocation.text);
  return 0;
}
