import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { kindOf, type SdkError } from '../../../../src/cloud/aws/index.js';
import { retry, waitFor } from '../../../../src/plugin/index.js';
import { AwsError, isAwsError } from './aws-error.js';
import type { AwsClients, SdkClient, SdkClientClass, ServiceName } from './clients.js';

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

/** The part of an operation's context that calls to AWS need. */
export interface Caller {
  readonly client: AwsClients;
  readonly signal: AbortSignal;
  readonly progress?: (message: string) => void;
}

export const MINUTE = 60_000;
const MAX_UNANSWERED = 6;
const MAX_STALE_READS = 6;
const MAX_UNSTABLE_READS = 60;
const STABLE_READS = 8;
const READS = /^(Describe|Get|Head|List)/;

/**
 * One operation's calls to one service. Retrying is done here and not by the SDK, because only then is it known
 * whether a refusal came after a try that may have succeeded.
 */
export class Service<Sdk> {
  readonly sandbox: boolean;
  readonly region: string;
  readonly #name: ServiceName;
  readonly #sdk: Sdk;
  readonly #client: SdkClient;
  readonly #caller: Caller;
  #uncertain = false;

  constructor(name: ServiceName, sdk: Sdk, Class: SdkClientClass, caller: Caller) {
    this.sandbox = caller.client.sandbox;
    this.region = caller.client.region;
    this.#name = name;
    this.#sdk = sdk;
    this.#client = caller.client.clientFor(name, Class);
    // Calls that run side by side each listen to the signal, and Node warns about more than ten listeners.
    const signal = AbortSignal.any([caller.signal]);
    setMaxListeners(0, signal);
    this.#caller = { client: caller.client, progress: caller.progress, signal };
  }

  /** Makes a call, and retries it after throttling and brief faults. It throws an `AwsError`. */
  async send<Action extends ActionOf<Sdk>>(
    action: Action,
    input: InputOf<Sdk, Action>,
  ): Promise<OutputOf<Sdk, Action>> {
    const { client, signal } = this.#caller;
    const Command = this.#sdk[`${action}Command` as keyof Sdk] as new (input: unknown) => never;
    let unanswered = 0;
    let afterLostReply = false;
    const isRetryable = (thrown: unknown): boolean => {
      const kind = kindOf(thrown as SdkError);
      if (kind === 'lost' && !READS.test(action)) afterLostReply = true;
      return !signal.aborted && (kind === 'throttled' || (kind !== 'refused' && ++unanswered < MAX_UNANSWERED));
    };
    try {
      const call = (): Promise<unknown> => this.#client.send(new Command(input), { abortSignal: signal });
      const options = { signal, timeout: 3 * MINUTE, interval: client.interval };
      return (await retry(call, isRetryable, options)) as OutputOf<Sdk, Action>;
    } catch (thrown) {
      signal.throwIfAborted();
      this.#uncertain ||= afterLostReply;
      const failed = {
        service: this.#name,
        action,
        profile: client.profile,
        afterLostReply,
        uncertain: this.#uncertain,
      };
      throw new AwsError(thrown as SdkError, failed);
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

  /** Retries a call for as long as AWS refuses it for a temporary reason. */
  persist<T>(call: () => Promise<T>, isTemporary: (error: AwsError) => boolean, timeout = 10 * MINUTE): Promise<T> {
    const { client, signal } = this.#caller;
    const options = { signal, timeout, interval: client.interval };
    return retry(call, (thrown) => thrown instanceof AwsError && isTemporary(thrown), options);
  }

  /** Polls until `probe` gives a result. */
  waitFor<T>(what: string, probe: () => Promise<T | undefined>, timeout = 30 * MINUTE): Promise<T> {
    const { client, signal, progress } = this.#caller;
    let announced = false;
    const poll = async (): Promise<T | undefined> => {
      const result = await probe();
      if (result === undefined && !announced) progress?.(`waiting for ${what}`);
      announced = true;
      return result;
    };
    return waitFor(what, poll, { signal, timeout, interval: client.interval });
  }

  /** Many reads lag behind a write by some seconds. Reads until the result is as expected, or gives the last one. */
  async catchUp<T>(read: () => Promise<T>, expected: (result: T) => boolean): Promise<T> {
    const { client, signal } = this.#caller;
    for (let stale = 0; ; stale++) {
      const result = await read();
      if (expected(result) || stale === MAX_STALE_READS) return result;
      await sleep(client.interval * 2 ** stale, undefined, { signal });
    }
  }

  /**
   * For reads that go back and forth between the old and the new value after a write. Reads every three seconds until
   * several results in a row are as expected, and stops without an error after about three minutes.
   */
  async waitUntilStable<T>(read: () => Promise<T>, expected: (result: T) => boolean): Promise<void> {
    const { client, signal } = this.#caller;
    let inARow = 0;
    for (let reads = 0; reads < MAX_UNSTABLE_READS; reads++) {
      inARow = expected(await read()) ? inARow + 1 : 0;
      if (inARow === STABLE_READS) return;
      await sleep(client.interval * 12, undefined, { signal });
    }
  }
}
