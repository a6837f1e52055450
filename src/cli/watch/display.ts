import type { Host, Watcher, WatchOptions } from '../../index.js';

/** One way to show a watch: on the screen, as plain text, or as JSON lines. */
export interface WatchDisplay extends Pick<WatchOptions, 'onUpdate' | 'onActivity'> {
  readonly host: Host;
  /** Resolves when the watcher has closed. */
  run(watcher: Watcher): Promise<void>;
}
