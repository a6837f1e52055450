import { resolve } from 'node:path';
import type { ProjectFiles } from '../../core/files.js';
import { projectFiles } from '../../project/project-files.js';
import {
  changesSince,
  snapshotFile,
  snapshotGlob,
  snapshotNames,
  type FileSnapshot,
  type GlobSnapshot,
  type Snapshot,
} from './snapshot.js';

/** The files as one plan sees them, with a record of all that it read or looked for. */
export class PlanInputs implements ProjectFiles {
  readonly dir: string;
  readonly #source: ProjectFiles;
  readonly #files = new Map<string, FileSnapshot>();
  readonly #globs = new Map<string, GlobSnapshot>();
  readonly #snapshots = new Set<Snapshot>();
  readonly #onSnapshot: ((snapshot: Snapshot) => void) | undefined;

  /** `onSnapshot` is called once for each snapshot, as it is added. */
  constructor(dir: string, onSnapshot?: (snapshot: Snapshot) => void) {
    this.#onSnapshot = onSnapshot;
    this.dir = dir;
    this.#source = projectFiles(dir);
  }

  get snapshots(): ReadonlySet<Snapshot> {
    return this.#snapshots;
  }

  read(path: string, maxBytes?: number): Uint8Array {
    const file = resolve(this.dir, path);
    const read = (): Uint8Array => this.#source.read(path, maxBytes);
    if (!this.#files.has(file)) this.add(snapshotFile(file, read));
    return read();
  }

  glob(pattern: string): readonly string[] {
    const snapshot = this.#globs.get(pattern) ?? this.add(snapshotGlob(this.dir, pattern));
    this.#globs.set(pattern, snapshot);
    return snapshot.matches;
  }

  watchFolder(folder: string): void {
    this.add(snapshotNames(folder, /./));
  }

  /** The bytes that the plan got from a file, if it read it. */
  seen(file: string): Uint8Array | undefined {
    const content = this.#files.get(file)?.content;
    return typeof content === 'string' ? undefined : content;
  }

  add<T extends Snapshot>(snapshot: T): T {
    if (this.#snapshots.has(snapshot)) return snapshot;
    this.#snapshots.add(snapshot);
    if (snapshot.kind === 'file' && snapshot.plugin === undefined) this.#files.set(snapshot.file, snapshot);
    this.#onSnapshot?.(snapshot);
    return snapshot;
  }

  /** The absolute paths that are no longer as the plan saw them, sorted. */
  changed(): string[] {
    return [...new Set([...this.#snapshots].flatMap(changesSince))].sort();
  }
}
