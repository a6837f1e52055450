import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { DrystoneError, type Question, type ReportedDiagnostic } from '../report/report.js';
import type { RunHost } from '../report/run-host.js';
import { deserializeError, type ChildMessage, type ParentMessage } from './protocol.js';
import type { Environment } from '../core/environment.js';
import { spawnRunner } from './spawn-runner.js';

/** How long a child may take to exit when it is asked to, before it is killed. */
const EXIT_TIMEOUT_MS = 2000;
/** How long to read from a child that has exited. A process that it started can hold its output open. */
const LAST_OUTPUT_MS = 100;

export interface CallOptions {
  readonly host?: RunHost | undefined;
  /** Drains the call: nothing new starts, and running work ends. */
  readonly signal?: AbortSignal | undefined;
  readonly onItem?: ((item: unknown) => void) | undefined;
  readonly showSecrets?: boolean | undefined;
}

interface PendingCall extends CallOptions {
  readonly resolve: (value: unknown) => void;
  readonly reject: (thrown: unknown) => void;
  /** What `host.ask` or `onItem` threw. The call rejects with it once the child has stopped working on it. */
  callbackError?: { readonly thrown: unknown };
}

function exitDiagnostic(status: number | null, signal: NodeJS.Signals | null): ReportedDiagnostic {
  const hint = 'Run it again: Drystone first finds out what became of the unfinished work.';
  // The child handles these signals, so they can only end it while Node is still starting.
  if (signal === 'SIGINT' || signal === 'SIGTERM' || signal === 'SIGHUP') {
    return { severity: 'error', code: 'interrupted', message: `stopped by ${signal}`, hint };
  }
  const message = signal
    ? `the process that runs the plugins crashed or was killed, with the signal ${signal}`
    : `a plugin ended the process, with exit status ${status}`;
  return { severity: 'error', code: 'plugin-error', message, hint };
}

/** The child ended before the call did, so there is no report of what it had done. */
export class RunnerEnded extends DrystoneError {}

/** A child process that runs operations. It keeps this process alive only while a call is running. */
export class Runner {
  readonly #child: ChildProcess;
  readonly #calls = new Map<number, PendingCall>();
  readonly #exited: Promise<void>;
  #exit: ReportedDiagnostic | undefined;
  #broken = false;
  #lastId = 0;

  constructor(env: Environment) {
    const child = spawnRunner(env);
    this.#child = child;
    child.on('message', (message: ChildMessage) => this.#receive(message));
    this.#exited = new Promise<ReportedDiagnostic>((resolve) => {
      child.on('error', ({ message }) =>
        resolve({ severity: 'error', code: 'internal-error', message: `a child process could not start: ${message}` }),
      );
      child.once('close', (status, signal) => resolve(exitDiagnostic(status, signal)));
      child.once('exit', (status, signal) => {
        const timer = setTimeout(() => resolve(exitDiagnostic(status, signal)), LAST_OUTPUT_MS);
        child.once('close', () => clearTimeout(timer));
      });
    }).then((diagnostic) => {
      this.#exit = diagnostic;
      this.#broken = true;
      for (const call of this.#calls.values()) call.reject(new RunnerEnded([diagnostic]));
    });
    this.#keepAlive(false);
  }

  /** False once the child has ended, been killed, or reported an uncaught error. */
  get isUsable(): boolean {
    return this.#child.connected && !this.#broken;
  }

  /** Rejects as the operation does, or with `RunnerEnded` if the child ends first. */
  async call<T>(operation: string, input: unknown, options: CallOptions = {}): Promise<T> {
    if (this.#exit) throw new RunnerEnded([this.#exit]);
    const { host, signal, showSecrets = false } = options;
    const id = ++this.#lastId;
    const abort = (): void => this.#send({ type: 'abort', id });
    signal?.addEventListener('abort', abort);
    this.#keepAlive(true);
    try {
      return (await new Promise<unknown>((resolve, reject) => {
        this.#calls.set(id, { ...options, resolve, reject });
        const has = { tell: host?.tell !== undefined, ask: host?.ask !== undefined };
        this.#send({ type: 'call', id, operation, input, host: has, aborted: signal?.aborted ?? false, showSecrets });
      })) as T;
    } finally {
      signal?.removeEventListener('abort', abort);
      this.#calls.delete(id);
      if (this.#calls.size === 0) this.#keepAlive(false);
    }
  }

  /** Ends the child without waiting for its calls. It resolves once the child's last output has been passed on. */
  async close(): Promise<void> {
    this.#send({ type: 'exit' });
    const timer = setTimeout(() => this.kill(), EXIT_TIMEOUT_MS);
    this.#keepAlive(true);
    await this.#exited;
    this.#keepAlive(false);
    clearTimeout(timer);
  }

  kill(): void {
    this.#broken = true;
    this.#child.kill('SIGKILL');
  }

  #keepAlive(wanted: boolean): void {
    const child = this.#child;
    const pipes = (child.stdio as (Socket | null)[] | undefined) ?? [];
    for (const handle of [child, child.channel, ...pipes]) {
      if (wanted) handle?.ref();
      else handle?.unref();
    }
  }

  #send(message: ParentMessage): void {
    // A message to a child that has ended is lost, and the child's exit says why.
    if (!this.#child.connected) return;
    try {
      this.#child.send(message, () => undefined);
    } catch {
      // Node's own message quotes the value, which may hold a secret.
      const hint = 'Pass only plain data: text, numbers, true, false, null, lists and mappings.';
      const problem = 'an argument holds a value, such as a function, that cannot be sent to a child process';
      throw new DrystoneError([{ severity: 'error', code: 'usage', message: problem, hint }]);
    }
  }

  #receive(message: ChildMessage | null): void {
    // A library inside a plugin may send messages of its own.
    const call = message && this.#calls.get(message.id);
    if (!call) return;
    switch (message.type) {
      case 'event':
        // What a display throws is ignored, as it is in a run in this process.
        if (!call.callbackError)
          new Promise((resolve) => resolve(call.host?.tell?.(message.event))).catch(() => undefined);
        return;
      case 'question':
        void this.#answer(message.id, call, message.question);
        return;
      case 'item':
        try {
          if (!call.callbackError) call.onItem?.(message.item);
        } catch (thrown) {
          call.callbackError = { thrown };
          this.#send({ type: 'abort', id: message.id });
        }
        return;
      case 'return':
      case 'throw':
        if (message.type === 'throw' && message.fatal) this.#broken = true;
        if (call.callbackError) call.reject(call.callbackError.thrown);
        else if (message.type === 'throw') call.reject(deserializeError(message.error));
        else call.resolve(message.value);
    }
  }

  async #answer(id: number, call: PendingCall, question: Question): Promise<void> {
    let approved = false;
    try {
      approved = (await call.host?.ask?.(question)) === true;
    } catch (thrown) {
      call.callbackError = { thrown };
    }
    this.#send({ type: 'answer', id, approved });
  }
}
