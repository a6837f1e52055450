import type * as PublicApi from '../index.js';
import type { Host, PlanOptions, ProjectOptions, RunOptions, Stack } from '../index.js';
import { configOverrides, type Flags } from './flags.js';
import type { EventPrinter } from './json-printers.js';
import type { Terminal } from './terminal.js';

export type Api = typeof PublicApi;

export interface Context {
  readonly api: Api;
  readonly terminal: Terminal;
  /** The command's own arguments. Those that it requires are there. */
  readonly args: readonly string[];
  readonly flags: Flags;
  /** The folder, the environment and the host, as every entry point of the API takes them. */
  readonly project: ProjectOptions;
  /** With `--events`, prints an event of the command's own. */
  readonly printEvent?: EventPrinter['printEvent'] | undefined;
}

export function runOptions({ flags, terminal }: Context): RunOptions {
  const parallel = flags.parallel === undefined ? undefined : Number(flags.parallel);
  return { signal: terminal.signal, showSecrets: flags.showSecrets, parallel };
}

export function planOptions(context: Context): PlanOptions {
  const { refresh, target: targets, exclude } = context.flags;
  return { ...runOptions(context), refresh, targets, exclude };
}

/** Opens the chosen stack for `work`, and closes it again. */
export async function withStack<T>(
  { api, flags, project }: Context,
  work: (stack: Stack) => Promise<T>,
  approval: Pick<Host, 'ask'> = {},
): Promise<T> {
  const host = { ...project.host, ...approval };
  const stack = await api.openStack({ ...project, host, stack: flags.stack, config: configOverrides(flags) });
  let result: T;
  try {
    result = await work(stack);
  } catch (thrown) {
    // The first failure says what became of the resources, so one in closing must not take its place.
    await stack.close().catch(() => {});
    throw thrown;
  }
  await stack.close();
  return result;
}
