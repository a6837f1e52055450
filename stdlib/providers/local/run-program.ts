import type { ChildProcess, ChildProcessByStdio } from 'node:child_process';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { ProviderError } from '../../../src/plugin/index.js';
import { errorCode } from './marked-file.js';

export interface Run {
  /** The property that holds the arguments. */
  readonly input: 'create' | 'update' | 'delete';
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
}

const MAX_STDOUT = 4 * 1024 * 1024;
const MAX_STDERR = 16 * 1024;
const LINES_SHOWN = 20;
/** How long a program has to clean up after SIGTERM. */
const KILL_DELAY_MS = 2000;
/** How long to wait for the last output of a program that has ended. */
const LAST_OUTPUT_MS = 500;

const running = new Set<ChildProcess>();

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (process.platform === 'win32' || child.pid === undefined) child.kill(signal);
    else process.kill(-child.pid, signal);
  } catch {
    // It has ended already.
  }
}

function killAll(): void {
  for (const child of running) signalGroup(child, 'SIGKILL');
}

/** Stops the program when the signal aborts or this process exits. Returns a function that ends the supervision. */
function supervise(child: ChildProcess, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, 'SIGTERM');
    timer = setTimeout(() => signalGroup(child, 'SIGKILL'), KILL_DELAY_MS).unref();
  };
  if (running.size === 0) process.on('exit', killAll);
  running.add(child);
  signal.addEventListener('abort', stop, { once: true });
  return () => {
    clearTimeout(timer);
    if (signal.aborted) signalGroup(child, 'SIGKILL');
    signal.removeEventListener('abort', stop);
    running.delete(child);
    if (running.size === 0) process.off('exit', killAll);
  };
}

/** Returns the last lines. A partial line is dropped, because half of a secret would not be recognised and hidden. */
function tailOf(errors: string): string | undefined {
  const lines = errors.trimEnd().split(/\r?\n/);
  const tail = lines
    .slice(errors.length >= MAX_STDERR ? 1 : 0)
    .slice(-LINES_SHOWN)
    .join('\n');
  return tail || undefined;
}

function cannotStart({ input, args: [program = ''] }: Run, thrown: Error): ProviderError {
  const code = errorCode(thrown);
  if (code === 'E2BIG') {
    const message = `${JSON.stringify(program)} cannot be started: its arguments and environment are too long`;
    return new ProviderError(message, {
      hint: 'Put long text in a file, and pass the path of that file.',
      path: [input],
    });
  }
  const missing = 'there is no such program';
  const reason = { ENOENT: missing, ENOTDIR: missing, EACCES: 'it may not be run' }[code];
  const hint = /\s/.test(program)
    ? 'No shell is used. Give the program and each argument as items of the list: [echo, hello].'
    : "Give a program that is on the PATH, or a path from the command's folder.";
  return new ProviderError(`${JSON.stringify(program)} cannot be started: ${reason ?? thrown.message}`, {
    hint,
    path: [input, 0],
  });
}

/** cross-spawn is Node's `spawn`, except that on Windows it runs a `.cmd` file through cmd.exe with escaped arguments. */
function start(run: Run): ChildProcessByStdio<null, Readable, Readable> {
  const {
    cwd,
    env,
    args: [program = '', ...args],
  } = run;
  // Its own process group keeps Ctrl-C from reaching it. The first Ctrl-C lets running commands finish.
  const detached = process.platform !== 'win32';
  try {
    const child = spawn(program, args, { cwd, env, detached, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
    return child as ChildProcessByStdio<null, Readable, Readable>;
  } catch (thrown) {
    // Some failures to start are thrown and not emitted, such as that of a line break in a `.cmd` file's argument.
    throw thrown instanceof Error ? cannotStart(run, thrown) : thrown;
  }
}

/**
 * Runs a program with no shell and no input, and returns its output without trailing line breaks. If the output is too
 * long to keep, it returns undefined, because a part could be mistaken for the whole.
 */
export async function runProgram(run: Run): Promise<string | undefined> {
  const { input, cwd, signal } = run;
  const [program = ''] = run.args;
  const folder = await stat(cwd).catch(() => undefined);
  if (!folder?.isDirectory()) {
    throw new ProviderError(`the folder ${cwd} does not exist, or cannot be reached`, { path: ['dir'] });
  }
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = start(run);
    const release = supervise(child, signal);
    let [output, errors] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (output.length <= MAX_STDOUT) output += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-MAX_STDERR)));
    child.on('error', (thrown) => reject(cannotStart(run, thrown)));
    // A background process that the program started may keep the pipes open, so they are closed after one last read.
    const closePipes = (): void =>
      void setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
    child.on('exit', () => setTimeout(closePipes, LAST_OUTPUT_MS).unref());
    child.on('close', (status, killedBy) => {
      release();
      if (status === 0 && output.length > MAX_STDOUT) return resolve(undefined);
      if (status === 0) return resolve(output.replace(/(?<![\r\n])[\r\n]+$/, ''));
      const ending = killedBy ? `was stopped by ${killedBy}` : `failed with exit status ${status}`;
      reject(
        new ProviderError(`the command ${JSON.stringify(program)} ${ending}`, {
          printed: tailOf(errors),
          path: [input],
        }),
      );
    });
  });
}
