import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { retry, waitFor } from '../../../../src/plugin/index.js';
import { AwsError, isAwsError, kindOf, type SdkFailure } from './aws-error.js';
import type { SdkClient, ServiceName, Session } from './session.js';

type ActionOf<Sdk> = { [K in keyof Sdk]: K extends `${infer Action}Command` ? Action : never }[keyof Sdk];
type CommandOf<Sdk, Action extends string> = Sdk[`${Action}Command` & keyof Sdk] extends new (input: never) => infer C
  ? C
  : never;
type InputOf<Sdk, Action extends string> = CommandOf<Sdk, Action> extends { input: infer I } ? I : never;
type OutputOf<Sdk, Action extends string> =
  CommandOf<Sdk, Action> extends {
    resolveMiddleware(...args: never[]): (...args: never[]) => Promise<{ output: infer O }>;
  }
    ? O
    : never;

/** The part of a call's context that talking to AWS needs. */
export interface Caller {
  readonly client: Session;
  readonly signal: AbortSignal;
  readonly progress?: (message: string) => void;
}

export const MINUTE = 60_000;
const MOST_UNANSWERED = 6;
const MOST_STALE_READS = 6;
const READS = /^(Describe|Get|Head|List)/;

/**
 * One operation's calls to one service. Retrying is done here and not by the SDK, because only then is it known
 * whether a refusal came after a try that may have succeeded.
 */
export class Service<Sdk> {
  readonly sandbox: boolean;
  readonly #name: ServiceName;
  readonly #sdk: Sdk;
  readonly #client: SdkClient;
  readonly #caller: Caller;
  #inDoubt = false;

  constructor(name: ServiceName, sdk: Sdk, make: (options: object) => SdkClient, caller: Caller) {
    this.sandbox = caller.client.sandbox;
    this.#name = name;
    this.#sdk = sdk;
    this.#client = caller.client.clientFor(name, make);
    // Calls that run side by side each listen to the signal, and Node warns about more than ten listeners.
    const signal = AbortSignal.any([caller.signal]);
    setMaxListeners(0, signal);
    this.#caller = { client: caller.client, progress: caller.progress, signal };
  }

  /** Makes a call, sitting out throttling and brief faults. It throws an `AwsError`. */
  async send<Action extends ActionOf<Sdk>>(
    action: Action,
    input: InputOf<Sdk, Action>,
  ): Promise<OutputOf<Sdk, Action>> {
    const { client, signal } = this.#caller;
    const Command = this.#sdk[`${action}Command` as keyof Sdk] as new (input: unknown) => never;
    let unanswered = 0;
    let afterLostReply = false;
    const passes = (thrown: unknown): boolean => {
      const kind = kindOf(thrown as SdkFailure);
      if (kind === 'lost' && !READS.test(action)) afterLostReply = true;
      return !signal.aborted && (kind === 'busy' || (kind !== 'refused' && ++unanswered < MOST_UNANSWERED));
    };
    try {
      const call = (): Promise<unknown> => this.#client.send(new Command(input), { abortSignal: signal });
      const patience = { signal, timeout: 3 * MINUTE, interval: client.interval };
      return (await retry(call, passes, patience)) as OutputOf<Sdk, Action>;
    } catch (thrown) {
      signal.throwIfAborted();
      this.#inDoubt ||= afterLostReply;
      const failed = { service: this.#name, action, profile: client.profile, afterLostReply, uncertain: this.#inDoubt };
      throw new AwsError(thrown as SdkFailure, failed);
    }
  }

  /** Like `send`, but gives undefined if AWS answers with one of these error codes. */
  async sendUnless<Action extends ActionOf<Sdk>>(
    codes: readonly string[],
    action: Action,
    input: InputOf<Sdk, Action>,
  ): Promise<OutputOf<Sdk, Action> | undefined> {
    try {
      return await this.send(action, input);
    } catch (thrown) {
      if (isAwsError(thrown, ...codes)) return undefined;
      throw thrown;
    }
  }

  /** Repeats a call while AWS refuses it for a reason that passes with time. */
  persist<T>(call: () => Promise<T>, passes: (error: AwsError) => boolean, timeout = 10 * MINUTE): Promise<T> {
    const { client, signal } = this.#caller;
    const options = { signal, timeout, interval: client.interval };
    return retry(call, (thrown) => thrown instanceof AwsError && passes(thrown), options);
  }

  /** Polls until `probe` gives a result. */
  waitFor<T>(what: string, probe: () => Promise<T | undefined>, timeout = 30 * MINUTE): Promise<T> {
    const { client, signal, progress } = this.#caller;
    let told = false;
    const poll = async (): Promise<T | undefined> => {
      const result = await probe();
      if (result === undefined && !told) progress?.(`waiting for ${what}`);
      told = true;
      return result;
    };
    return waitFor(what, poll, { signal, timeout, interval: client.interval });
  }

  /** Many reads lag behind a write by some seconds. Reads until the result is as expected, or gives the last one. */
  async catchUp<T>(read: () => Promise<T>, expected: (result: T) => boolean): Promise<T> {
    const { client, signal } = this.#caller;
    for (let stale = 0; ; stale++) {
      const result = await read();
      if (expected(result) || stale === MOST_STALE_READS) return result;
      await sleep(client.interval * 2 ** stale, undefined, { signal });
    }
  }
}
