import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from './server.js';

/** Does `work` at once and after each pause, until the server closes. Other servers do it too, so it must claim its rows. */
export async function repeat(server: Server, pauseMs: number, work: () => Promise<unknown>): Promise<void> {
  while (!server.closing.aborted) {
    await work().catch((err: unknown) => server.log.error({ err }, 'a background task failed'));
    await sleep(pauseMs, undefined, { signal: server.closing }).catch(() => {});
  }
}
