import { EventEmitter } from 'node:events';

/** How long it takes to notice a change that another server has made. */
const POLL_MS = 500;

/** Wakes those who wait for a change in the database. The database is the truth, so a signal carries no data. */
export class Signals {
  readonly #emitter = new EventEmitter().setMaxListeners(0);

  /** Call it after the change has been committed. */
  notify(topic: string): void {
    this.#emitter.emit(topic);
  }

  /** Calls `look` now and after each signal, until it finds something. Undefined if `stop` comes first. */
  async until<T>(topic: string, stop: AbortSignal, look: () => Promise<T | undefined>): Promise<T | undefined> {
    while (!stop.aborted) {
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const timer = setTimeout(wake, POLL_MS);
      this.#emitter.on(topic, wake);
      stop.addEventListener('abort', wake);
      try {
        const found = await look();
        if (found !== undefined) return found;
        await woken;
      } finally {
        clearTimeout(timer);
        this.#emitter.off(topic, wake);
        stop.removeEventListener('abort', wake);
      }
    }
    return undefined;
  }
}
