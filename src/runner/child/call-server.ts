import { DrystoneError, type Question, type Report } from '../../report/report.js';
import { BEFORE_PLUGIN, type RunHost } from '../../report/run-host.js';
import {
  serializeError,
  type CallMessage,
  type ChildMessage,
  type Operations,
  type ParentMessage,
} from '../protocol.js';
import { blameUncaught, type Ending } from '../uncaught-error.js';

interface RunningCall {
  readonly stop: AbortController;
  /** Set while the call waits for the answer to a question. */
  answer?: ((approved: boolean) => void) | undefined;
}

function endingOf(result: PromiseSettledResult<unknown>): Ending {
  if (result.status === 'rejected') return result.reason instanceof DrystoneError ? result.reason : { diagnostics: [] };
  const report = result.value as Report | null | undefined;
  const isReport = Array.isArray(report?.outputChanges) && Array.isArray(report.diagnostics);
  return isReport ? { diagnostics: report.diagnostics, report } : { diagnostics: [] };
}

/** The child's end of the protocol: it runs the parent's calls, and sends back their events, questions and results. */
export class CallServer {
  readonly #operations: Promise<Operations>;
  readonly #calls = new Map<number, RunningCall>();
  /** After an uncaught error the process cannot be trusted, so every later call fails too. */
  readonly #uncaught: unknown[] = [];
  #sent: Promise<unknown> = Promise.resolve();

  constructor(operations: Promise<Operations>) {
    this.#operations = operations;
  }

  receive(message: Exclude<ParentMessage, { type: 'exit' }>): void {
    if (message.type === 'call') {
      const call: RunningCall = { stop: new AbortController() };
      this.#calls.set(message.id, call);
      void this.#serve(message, call);
    } else if (message.type === 'abort') this.#calls.get(message.id)?.stop.abort();
    else this.#calls.get(message.id)?.answer?.(message.approved);
  }

  abortAll(): void {
    for (const { stop } of this.#calls.values()) stop.abort();
  }

  /** Drains every call, and makes it fail with this uncaught error. */
  fail(thrown: unknown): void {
    this.#uncaught.push(thrown);
    this.abortAll();
  }

  async #serve(message: CallMessage, call: RunningCall): Promise<void> {
    const { id } = message;
    if (message.aborted || this.#uncaught.length > 0) call.stop.abort();
    this.#updateKeepAlive();
    const [result] = await Promise.allSettled([this.#run(message, call)]);
    // A promise that a plugin left rejected is only noticed once the event loop turns.
    await new Promise(setImmediate);
    this.#calls.delete(id);
    this.#updateKeepAlive();

    if (this.#uncaught.length > 0) {
      const { diagnostics, report } = blameUncaught(endingOf(result), this.#uncaught, message.showSecrets);
      this.#send({ type: 'throw', id, error: { kind: 'failure', diagnostics, report }, fatal: true });
    } else if (result.status === 'rejected') this.#send({ type: 'throw', id, error: serializeError(result.reason) });
    else this.#send({ type: 'return', id, value: result.value });
  }

  async #run({ id, operation, input, host: has }: CallMessage, call: RunningCall): Promise<unknown> {
    const run = (await this.#operations)[operation];
    if (!run) throw new Error(`The runner has no operation ${operation}`);
    const host: RunHost = {
      ...(has.tell && { tell: (event) => this.#send({ type: 'event', id, event }) }),
      ...(has.ask && { ask: (question) => this.#ask(id, call, question) }),
      // A plugin may exit or block, and what has not been written by then would never reach the parent.
      [BEFORE_PLUGIN]: () => this.#sent.then(() => undefined),
    };
    const sendItem = (item: unknown): void => this.#send({ type: 'item', id, item });
    return run(input as never, { host, signal: call.stop.signal, sendItem });
  }

  async #ask(id: number, call: RunningCall, question: Question): Promise<boolean> {
    const approved = await new Promise<boolean>((resolve) => {
      call.answer = resolve;
      this.#updateKeepAlive();
      this.#send({ type: 'question', id, question });
    });
    call.answer = undefined;
    this.#updateKeepAlive();
    return approved;
  }

  #send(message: ChildMessage): void {
    this.#sent = new Promise((resolve) => process.send?.(message, resolve)).catch(() => {
      // Node's own message quotes the value that it could not copy, which may hold a secret.
      const error = serializeError(new Error(`The runner could not send a message of the type ${message.type}`));
      this.#calls.get(message.id)?.stop.abort();
      process.send?.({ type: 'throw', id: message.id, error, fatal: true } satisfies ChildMessage);
    });
  }

  /**
   * The channel keeps the process alive only while it waits for the parent. Otherwise the event loop could never run
   * empty, which is how `guardCall` finds a plugin's promise that nothing will settle.
   */
  #updateKeepAlive(): void {
    const calls = [...this.#calls.values()];
    if (calls.length === 0 || calls.some(({ answer }) => answer)) process.channel?.ref();
    else process.channel?.unref();
  }
}
