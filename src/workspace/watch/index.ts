import type { Watcher, WatchOptions } from './watch-types.js';

export type * from './watch-types.js';

/** Plans a stack now and on every save. It rejects if there is no such stack, and resolves before the first update. */
export async function watchStack(options: WatchOptions): Promise<Watcher> {
  const { startWatcher } = await import('./stack-watcher.js');
  return startWatcher(options);
}
