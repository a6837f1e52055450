import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { watch, type FSWatcher } from 'chokidar';
import { foldersOf, pathsOf, type Snapshot } from './snapshot.js';

function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/**
 * Calls `onHint` when a file that a plan read may have changed. It watches folders, because an editor may save by
 * replacing the file. For a path that does not exist, it watches the nearest folder that does.
 */
export class FolderWatcher {
  readonly #onHint: () => void;
  readonly #watchers = new Map<string, FSWatcher>();
  /** The files and folders of the snapshots, and every folder above them. */
  #paths = new Set<string>();
  #listed = new Set<string>();

  constructor(onHint: () => void) {
    this.#onHint = onHint;
  }

  follow(snapshots: ReadonlySet<Snapshot>): void {
    const files = [...snapshots].flatMap(pathsOf);
    this.#listed = new Set([...snapshots].flatMap(foldersOf));
    this.#paths = new Set();
    for (const start of [...files, ...this.#listed]) {
      for (let path = start; !this.#paths.has(path); path = dirname(path)) this.#paths.add(path);
    }

    const wanted = new Set<string>();
    const candidates = new Set([...files.map((file) => dirname(file)), ...this.#listed]);
    for (const folder of candidates) {
      if (isFolder(folder)) wanted.add(folder);
      else candidates.add(dirname(folder));
    }
    for (const [folder, watcher] of this.#watchers) {
      if (wanted.has(folder)) continue;
      this.#watchers.delete(folder);
      watcher.close().catch(() => undefined);
    }
    for (const folder of wanted) if (!this.#watchers.has(folder)) this.#watchers.set(folder, this.#watch(folder));
  }

  async close(): Promise<void> {
    const watchers = [...this.#watchers.values()];
    this.#watchers.clear();
    await Promise.allSettled(watchers.map((watcher) => watcher.close()));
  }

  #watch(folder: string): FSWatcher {
    const hint = (): void => this.#onHint();
    // Raw events come at once and for every write, and with no child to track chokidar has nothing to scan.
    const ignored = (path: string): boolean => resolve(path) !== folder;
    return (
      watch(folder, { depth: 0, ignoreInitial: true, atomic: false, ignored })
        .on('raw', (_event, name) => {
          if (!name || this.#listed.has(folder) || this.#paths.has(resolve(folder, name))) hint();
        })
        .on('all', hint)
        // A save may have come between the plan and the start of watching.
        .on('ready', hint)
        // A folder that cannot be watched is covered by polling.
        .on('error', () => undefined)
    );
  }
}
