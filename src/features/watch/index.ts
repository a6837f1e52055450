import type { Watcher, WatchOptions } from './watch-types.js';
import { checked, CHOICE, PROJECT } from '../../project/check-options.js';
import { withoutWorkspace } from '../../project/workspace.js';

export type * from './watch-types.js';

/** Plans a stack now and on every save. It rejects if there is no such stack, and resolves before the first update. */
export async function watchStack(options: WatchOptions): Promise<Watcher> {
  await withoutWorkspace(() =>
    checked('watchStack', options, {
      ...PROJECT,
      ...CHOICE,
      onUpdate: 'a function',
      onActivity: 'a function',
      apply: 'true or false',
      refresh: 'true or false',
      parallel: 'a number',
      signal: 'an object',
    }),
  );
  const { startWatcher } = await import('./stack-watcher.js');
  return startWatcher(options);
}
