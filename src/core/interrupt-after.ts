import { createContext, Script, type Context } from 'node:vm';
import { codeOf } from './diagnostic.js';

export class OutOfTime extends Error {}

let runner: { readonly script: Script; readonly context: Context } | undefined;

/** Code that blocks without working, as on a child process, must be stopped too. */
const MAX_ATTEMPTS = 3;
/** Even an idle computer gives a process a little less than all of its time. */
const FULL_SHARE = 0.8;

/** The milliseconds for which this process has used a processor. They stand still while the computer sleeps. */
export function workTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Runs synchronous code, such as a regular expression, with a limit on processor time. Only `node:vm` can interrupt
 * such code, and it measures wall-clock time. If that runs out while the computer is asleep or busy, `work` is started
 * again, so it must be safe to repeat.
 */
export function interruptAfter<T>(milliseconds: number, work: () => T): T {
  for (let attempt = 1; ; attempt++) {
    const start = workTime();
    try {
      return runWithTimeout(milliseconds * attempt, work);
    } catch (thrown) {
      const hadItsTime = workTime() - start >= milliseconds * FULL_SHARE;
      if (!(thrown instanceof OutOfTime) || hadItsTime || attempt === MAX_ATTEMPTS) throw thrown;
    }
  }
}

function runWithTimeout<T>(milliseconds: number, work: () => T): T {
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
