/** Gives `instead` as soon as the signal aborts. The work goes on unheard. */
export function unlessAborted<T, U>(work: Promise<T>, signal: AbortSignal, instead: U): Promise<T | U> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve(instead);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}
