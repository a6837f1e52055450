import { spawn, type ChildProcess, type ChildProcessByStdio } from 'node:child_process';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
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

const MOST_OUTPUT = 4 * 1024 * 1024;
const MOST_ERRORS = 16 * 1024;
const LINES_SHOWN = 20;
/** In milliseconds: for a program to tidy up after SIGTERM, and for the last output of one that has ended. */
const GRACE = 2000;
const LINGER = 500;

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

/** Ties the program's life to the signal and to this process, and gives the function that unties it. */
function supervise(child: ChildProcess, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, 'SIGTERM');
    timer = setTimeout(() => signalGroup(child, 'SIGKILL'), GRACE).unref();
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

/** Whole lines only: a secret that was cut in two could no longer be recognised and hidden. */
function tailOf(errors: string): string | undefined {
  const lines = errors.trimEnd().split(/\r?\n/);
  const tail = lines
    .slice(errors.length >= MOST_ERRORS ? 1 : 0)
    .slice(-LINES_SHOWN)
    .join('\n');
  return tail || undefined;
}

function cannotStart({ input, args: [program = ''] }: Run, thrown: Error): ProviderError {
  const code = errorCode(thrown);
  if (code === 'E2BIG') {
    const message = `${JSON.stringify(program)} cannot be started: its arguments and environment are too long`;
    return new ProviderError(message, { hint: 'Put long text in a file, and give the path of that.', path: [input] });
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

/** Node throws some failures to start, and emits the others. */
function start(run: Run): ChildProcessByStdio<null, Readable, Readable> {
  const {
    cwd,
    env,
    args: [program = '', ...args],
  } = run;
  // In a process group of its own it does not get the terminal's Ctrl-C, which only asks to start nothing new.
  const detached = process.platform !== 'win32';
  try {
    return spawn(program, args, { cwd, env, detached, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
  } catch (thrown) {
    throw thrown instanceof Error && 'syscall' in thrown ? cannotStart(run, thrown) : thrown;
  }
}

/**
 * Runs a program with no shell and no input, and gives its output without the line ends at the end. Output that is too
 * long to keep gives undefined, since a part of it would pass for the whole.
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
      if (output.length <= MOST_OUTPUT) output += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-MOST_ERRORS)));
    child.on('error', (thrown) => reject(cannotStart(run, thrown)));
    // A server that it has left running keeps the pipes open for ever. One more turn of the loop reads what is in them.
    const hangUp = (): void => void setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
    child.on('exit', () => setTimeout(hangUp, LINGER).unref());
    child.on('close', (status, killedBy) => {
      release();
      if (status === 0 && output.length > MOST_OUTPUT) return resolve(undefined);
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
