import { readFileSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Failure, messageOf, type Diagnostic } from '../core/diagnostic.js';
import { lineText, offsetOf, type SourceSpan } from '../core/source.js';
import { decodeText } from '../core/text.js';
import { isProviderError } from './provider-error.js';

export interface GuardOptions {
  /** Names the call in messages, such as `create of acme:Note` or `the function $slug`. */
  readonly what: string;
  /** The project's folder, which a plugin's file is shown relative to. */
  readonly dir: string;
  /** The plugin's own file, to point at when no stack names a line. */
  readonly file?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** It fits `Answer<T>`, and also says how the call ended. */
export type Guarded<T> =
  | { readonly ok: true; readonly value: T }
  | {
      readonly ok: false;
      readonly problems: readonly Diagnostic[];
      readonly ended: 'threw' | 'aborted' | 'stalled';
      readonly thrown?: unknown;
    };

const OWN_ROOT = fileURLToPath(new URL('../..', import.meta.url));
const OWN_FOLDERS = ['src', 'stdlib', 'cli'].map((folder) => `${OWN_ROOT}${folder}${sep}`);
// Compiling a plugin keeps its lines and not its columns.
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm;

/** A place in a plugin's file: the whole line if no column is given. Undefined if the file cannot be read. */
export function spanInFile(
  file: string,
  { line, column }: { line: number; column?: number },
  dir: string,
): SourceSpan | undefined {
  try {
    const { text } = decodeText(readFileSync(file));
    const source = { path: relative(dir, file).split(sep).join('/'), text };
    const words = lineText(source, line);
    const start = offsetOf(source, { line, column: column ?? Math.max(0, words.search(/\S/)) + 1 });
    return { file: source, start, end: start + (column === undefined ? words.trim().length : 1) };
  } catch {
    return undefined;
  }
}

/** The frames that are neither Node's nor Drystone's, each with the offset of its end in the stack. */
function foreignFrames(stack: string): { file: string; line: number; end: number }[] {
  return Array.from(stack.matchAll(FRAME), ({ 0: text, 1: place = '', 2: line, index }) => ({
    file: place.startsWith('file:///') ? fileURLToPath(place) : place,
    line: Number(line),
    end: index + text.length,
  })).filter(({ file }) => isAbsolute(file) && !OWN_FOLDERS.some((folder) => file.startsWith(folder)));
}

/** The innermost line of a stack that is the plugin's own, and if possible no library's. */
export function spanOfStack(stack: string | undefined, dir: string, ownFile?: string): SourceSpan | undefined {
  const frames = foreignFrames(stack ?? '');
  const frame = frames.find(({ file }) => file === ownFile || !file.includes(`${sep}node_modules${sep}`));
  if (frame) return spanInFile(frame.file, frame, dir);
  return ownFile === undefined ? undefined : spanInFile(ownFile, { line: 1 }, dir);
}

/** What a plugin threw, as problems. An expected failure keeps its own words; anything else is a bug with a stack. */
export function problemsOfThrown(thrown: unknown, { what, dir, file }: GuardOptions): readonly Diagnostic[] {
  if (isProviderError(thrown)) {
    const { code, message, hint, path } = thrown;
    return [{ code, message, hint, path }];
  }
  if (thrown instanceof Failure) {
    return thrown.diagnostics.map(({ severity, code, message, hint, span, concealed, stack }): Diagnostic => {
      return { severity, code, message, hint, span, concealed, stack };
    });
  }
  // How Drystone came to call the plugin tells its author nothing.
  const stack = thrown instanceof Error ? thrown.stack?.slice(0, foreignFrames(thrown.stack).at(-1)?.end) : undefined;
  const message = `${what} failed: ${describeThrown(thrown)}`;
  return [{ code: 'plugin-error', message, stack, span: spanOfStack(stack, dir, file) }];
}

function describeThrown(thrown: unknown): string {
  if (typeof thrown !== 'object' || thrown === null) return messageOf(thrown);
  const { message, cause } = thrown as { message?: unknown; cause?: unknown };
  const text = typeof message === 'string' && message !== '' ? message : 'it threw something without a message';
  // `fetch` only says "fetch failed", and keeps the reason in the cause.
  return cause instanceof Error && !text.includes(cause.message) ? `${text} (${cause.message})` : text;
}

function guardSync<T>(call: () => T, options: GuardOptions): Guarded<T> {
  try {
    return { ok: true, value: call() };
  } catch (thrown) {
    return { ok: false, ended: 'threw', thrown, problems: problemsOfThrown(thrown, options) };
  }
}

// One listener serves all running calls, on the process and on each signal, so that Node never warns of a leak.
const running = new Set<() => void>();
const bySignal = new WeakMap<AbortSignal, Set<() => void>>();

/** Nothing is left that could settle a promise. The newest call goes first, since older ones may be waiting for it. */
function endStalledCall(): void {
  [...running].at(-1)?.();
  // Node only comes back to `beforeExit` if the loop has turned again.
  setImmediate(() => undefined);
}

function watchSignal(signal: AbortSignal): Set<() => void> {
  const known = bySignal.get(signal);
  if (known) return known;
  const calls = new Set<() => void>();
  bySignal.set(signal, calls);
  signal.addEventListener('abort', () => calls.forEach((end) => end()), { once: true });
  return calls;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === 'function';
}

function abortedCall({ what, signal }: GuardOptions): Guarded<never> {
  const timedOut = (signal?.reason as { name?: unknown } | undefined)?.name === 'TimeoutError';
  const message = `${what} ${timedOut ? 'ran out of time' : 'was stopped before it finished'}`;
  return { ok: false, ended: 'aborted', problems: [{ code: 'provider-error', message }] };
}

function stalledCall({ what, dir, file }: GuardOptions): Guarded<never> {
  const problem: Diagnostic = {
    code: 'plugin-error',
    message: `${what} never finished`,
    hint: 'It returned a promise that nothing will ever resolve or reject. This is a bug in the plugin.',
    span: spanOfStack(undefined, dir, file),
  };
  return { ok: false, ended: 'stalled', problems: [problem] };
}

/** Runs any call to a plugin. It never rejects, and settles even if the plugin's promise never does. */
export async function guardCall<T>(call: () => T | PromiseLike<T>, options: GuardOptions): Promise<Guarded<T>> {
  const { signal } = options;
  if (signal?.aborted) return abortedCall(options);
  const started = guardSync(call, options);
  if (!started.ok || !isThenable(started.value)) return started as Guarded<T>;
  const promise = started.value as PromiseLike<T>;

  return new Promise((resolve) => {
    const watchers = signal && watchSignal(signal);
    const finish = (result: Guarded<T>): void => {
      watchers?.delete(abort);
      if (running.delete(stall) && running.size === 0) process.off('beforeExit', endStalledCall);
      resolve(result);
    };
    const stall = (): void => finish(stalledCall(options));
    const abort = (): void => finish(abortedCall(options));
    if (running.size === 0) process.on('beforeExit', endStalledCall);
    running.add(stall);
    watchers?.add(abort);
    Promise.resolve(promise).then(
      (value) => finish({ ok: true, value }),
      (thrown: unknown) => finish({ ok: false, ended: 'threw', thrown, problems: problemsOfThrown(thrown, options) }),
    );
    if (signal?.aborted) abort();
  });
}
