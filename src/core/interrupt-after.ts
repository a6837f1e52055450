import { createContext, Script, type Context } from 'node:vm';
import { codeOf } from './diagnostic.js';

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
