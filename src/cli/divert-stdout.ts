import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { stripVTControlCharacters } from 'node:util';
import { Redactor } from '../core/redaction.js';
import { escapeBlock } from '../ui/escape.js';
import type { Channel } from './terminal.js';

const FILE_WRITERS = ['write', 'writeSync', 'writev', 'writevSync', 'writeFile', 'writeFileSync'];
const STDOUT = 1;
const STDERR = 2;

function adaptArguments(owner: object, names: readonly string[], adapt: (args: unknown[]) => unknown[]): void {
  const functions = owner as Record<string, (...args: unknown[]) => unknown>;
  for (const name of names) {
    const original = functions[name];
    // A proxy keeps the properties by which `promisify` knows the function.
    if (original) functions[name] = new Proxy(original, { apply: (call, self, args) => call.apply(self, adapt(args)) });
  }
}

function divertChild(options: unknown): unknown {
  const stdio = (options as { stdio?: unknown } | null | undefined)?.stdio;
  const streams: unknown = stdio === 'inherit' ? [stdio, stdio, stdio] : stdio;
  if (!Array.isArray(streams)) return options;
  const isStdout = (stream: unknown, index: number): boolean =>
    stream === STDOUT || stream === process.stdout || (stream === 'inherit' && index === STDOUT);
  return { ...(options as object), stdio: streams.map((stream, index) => (isStdout(stream, index) ? STDERR : stream)) };
}

/**
 * Sends what plugins and libraries print to standard error, where it cannot corrupt JSON. Node cannot re-point a file
 * descriptor, so each way to it is covered by itself: the stream, the descriptor's number, and child processes. Secrets
 * are hidden in what goes through the stream, as all of `console` does.
 */
export function divertStdout(stderr: Channel): void {
  const redactor = Redactor.ofProcess();
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString();
    stderr.write(escapeBlock(redactor.redact(stripVTControlCharacters(text)).replaceAll('\r\n', '\n')));
    const done = rest.find((argument) => typeof argument === 'function');
    if (done) process.nextTick(done);
    return true;
  };
  process.stdout.write = write;
  process.stderr.write = write;

  const divertOptions = (args: unknown[]): unknown[] => args.map(divertChild);
  adaptArguments(fs, FILE_WRITERS, ([file, ...rest]) => [file === STDOUT ? STDERR : file, ...rest]);
  adaptArguments(childProcess, ['spawnSync', 'execSync', 'execFileSync'], divertOptions);
  adaptArguments(childProcess.ChildProcess.prototype, ['spawn'], divertOptions);
  syncBuiltinESMExports();
}
