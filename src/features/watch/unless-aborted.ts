import { DrystoneError } from '../../report/report.js';

/** Gives `instead` as soon as the signal aborts. The work is not stopped, and its result is ignored. */
export function unlessAborted<T, U>(work: Promise<T>, signal: AbortSignal, instead: U): Promise<T | U> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve(instead);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

export function interrupted(): DrystoneError {
  return new DrystoneError([
    { severity: 'error', code: 'interrupted', message: 'stopped before anything was changed' },
  ]);
}
