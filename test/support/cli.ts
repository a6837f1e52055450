// Runs the built binary, so `dist/` must be fresh. `npm test` sees to that.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const BINARY = fileURLToPath(new URL('../../bin/drystone.js', import.meta.url));

export interface CliOptions {
  /** Added to this process's environment. Undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** Sent to standard input, which is then closed. Null leaves it open. */
  stdin?: string | Uint8Array | null;
  /** A launcher to run in place of the checkout's own. */
  binary?: string;
}

export interface CliResult {
  /** Null if a signal killed it. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Standard output as one JSON document. Reading this throws if it is anything else. */
  readonly json: any;
  /** Standard output as one JSON document a line. Reading this throws if it is anything else. */
  readonly events: any[];
}

/** Starts `drystone` in a folder. It is killed if it outlives the running test. */
export function spawnCli(dir: string, args: string[], { env, stdin = '', binary = BINARY }: CliOptions = {}) {
  const child = spawn(process.execPath, [binary, ...args], { cwd: dir, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));

  const output = { stdout: '', stderr: '' };
  const watchers = new Set<() => void>();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
      for (const watcher of watchers) watcher();
    });
  }
  // A command may end without reading its input.
  child.stdin.on('error', () => {});
  if (stdin !== null) child.stdin.end(stdin);

  const parse = (text: string) => {
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw new Error(`drystone ${args.join(' ')} printed no JSON:\n${output.stdout}\n${output.stderr}`, { cause });
    }
  };
  const lines = () => output.stdout.replace(/\n$/, '').split('\n');

  const result = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => {
      // The getters are not enumerable, so that printing or comparing a result does not run them.
      const parsed = { json: { get: () => parse(output.stdout) }, events: { get: () => lines().map(parse) } };
      resolve(Object.defineProperties({ status, signal, ...output }, parsed) as CliResult);
    });
  });

  /** Resolves once standard output or standard error holds the text, and rejects if the command ends without it. */
  const waitFor = (expected: string | RegExp) =>
    new Promise<void>((resolve, reject) => {
      const holds = (text: string) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));
      const check = () => {
        if (!holds(output.stdout) && !holds(output.stderr)) return;
        watchers.delete(check);
        resolve();
      };
      watchers.add(check);
      check();
      const ended = () => reject(new Error(`ended without ${String(expected)}:\n${output.stdout}\n${output.stderr}`));
      result.then(ended, reject);
    });

  return { child, result, waitFor };
}

/** Runs `drystone` in a folder to its end. It does not block, so servers in the test's own process can answer. */
export function runCli(dir: string, args: string[], options?: CliOptions) {
  return spawnCli(dir, args, options).result;
}
