import { createContext, Script, type Context } from 'node:vm';
import { codeOf } from '../core/diagnostic.js';

export const TIME_LIMIT = 5000;
export const MOST_NESTING = 200;
/** Each operator of a chain such as `a & b & c` is a level of the tree, so this is wider than the nesting. */
export const MOST_TREE_DEPTH = 500;
export const MOST_CALL_DEPTH = 10_000;
export const MOST_ITEMS = 1_000_000;
export const MOST_PARTS = 5_000_000;
export const MOST_CHARACTERS = 64_000_000;
/** All that one expression may build on its way, kept or not, so that memory cannot run out before time does. */
export const MOST_BYTES = 800_000_000;

export class OutOfTime extends Error {}

let runner: { readonly script: Script; readonly context: Context } | undefined;

/** Runs code that never looks at a clock, such as a regular expression. Only `node:vm` can stop that. */
export function interruptAfter<T>(milliseconds: number, work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext({}) };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, {
      timeout: Math.max(1, Math.ceil(milliseconds)),
      displayErrors: false,
    }) as T;
  } catch (thrown) {
    throw codeOf(thrown) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new OutOfTime() : thrown;
  } finally {
    runner.context.work = undefined;
  }
}

/** Counts only the time that one expression works, so that others which run in between use none of it up. */
export class Clock {
  #spent = 0;
  #since = 0;
  #users = 0;

  constructor(readonly limit: number) {}

  start(): void {
    if (this.#users++ === 0) this.#since = performance.now();
  }

  stop(): void {
    if (--this.#users === 0) this.#spent += performance.now() - this.#since;
  }

  /** The milliseconds that are left. It throws if there are none. */
  remaining(): number {
    const left = this.limit - this.#spent - (this.#users > 0 ? performance.now() - this.#since : 0);
    if (left <= 0) throw new OutOfTime();
    return left;
  }

  interruptible<T>(work: () => T): T {
    this.start();
    try {
      return interruptAfter(this.remaining(), work);
    } finally {
      this.stop();
    }
  }

  async within<T>(promise: PromiseLike<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    this.start();
    try {
      const expiry = new Promise<never>((_, reject) => {
        timer = setTimeout(() => reject(new OutOfTime()), this.remaining());
      });
      return await Promise.race([promise, expiry]);
    } finally {
      clearTimeout(timer);
      this.stop();
    }
  }
}
