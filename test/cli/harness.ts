import { vi } from 'vitest';
import type { Api } from '../../src/cli/context.js';
import { run } from '../../src/cli/run.js';
import { DrystoneError, type Host } from '../../src/report/report.js';

interface Setup {
  /** The methods of the stack that the command is to call. */
  stack?: (host: Host) => object;
  api?: object;
  /** All three streams are a terminal. */
  tty?: boolean;
  columns?: number;
  /** What is typed at a prompt, or at each in turn, or piped in. A function is called in its place, and can interrupt. */
  input?: string | string[] | Uint8Array | ((stop: AbortController) => void);
  env?: Record<string, string>;
}

/** Runs a command line in this process, against a scripted API and terminal. */
export async function runLine(line: string | string[], setup: Setup = {}) {
  const { stack, api, tty = false, columns, input, env = {} } = setup;
  const seen = { stdout: '', stderr: '', hidden: false };
  const channel = (name: 'stdout' | 'stderr') => ({
    isTerminal: tty,
    columns,
    write: (text: string) => (seen[name] += text),
  });
  const stop = new AbortController();
  const answer = () => {
    if (Array.isArray(input)) return input.shift();
    if (typeof input !== 'function') return input;
    input(stop);
    return undefined;
  };
  const stdin = {
    isTerminal: tty,
    async discardTyped() {},
    async ask(prompt: string, { hidden = false } = {}) {
      seen.stderr += prompt;
      seen.hidden = hidden;
      return answer()?.toString();
    },
    readAll: async () => Buffer.from(answer() ?? ''),
  };
  const close = vi.fn(async () => {});
  const openStack = vi.fn(async ({ host }) => ({ name: 'prod', close, ...stack?.(host) }));
  const loadApi = vi.fn(async () => ({ DrystoneError, openStack, ...api }) as unknown as Api);
  const streams = { stdin, stdout: channel('stdout'), stderr: channel('stderr') };
  const terminal = { ...streams, env, signal: stop.signal, strays: [], onCutShort() {} };
  const status = await run(typeof line === 'string' ? line.split(' ') : line, terminal, loadApi);
  return { status, ...seen, openStack, close, loadApi };
}
