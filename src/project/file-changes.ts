import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { error, Failure } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { namesIn, writeProjectFile } from './project-folder.js';

/** New contents, by path from the project's folder. */
export type FileChanges = ReadonlyMap<string, Uint8Array>;

/** The project's files as they would be after the changes. */
export function withChanges(files: ProjectFiles, changes: FileChanges): ProjectFiles {
  const changed = new Map([...changes].map(([path, bytes]) => [resolve(files.dir, path), bytes]));
  return {
    dir: files.dir,
    read: (path, maxBytes) => changed.get(resolve(files.dir, path)) ?? files.read(path, maxBytes),
    glob: (pattern) => (changes.has(pattern) ? [pattern] : files.glob(pattern)),
  };
}

/** Writes all of the files or none. `seen` is what they were made from: an edit made since then is not overwritten. */
export function writeChanges(seen: ProjectFiles, changes: FileChanges): void {
  const { dir } = seen;
  const undo: (() => void)[] = [];
  try {
    for (const [path, bytes] of changes) {
      const file = join(dir, path);
      const before = existsSync(file) ? readFileSync(file) : undefined;
      if (before && !before.equals(seen.read(path))) {
        throw new Failure(
          error('cannot-write', `${path} was changed in the meantime`, { hint: 'Run the command again.' }),
        );
      }
      const folder = dirname(file);
      if (!existsSync(folder))
        undo.push(() => namesIn(folder).length === 0 && rmSync(folder, { recursive: true, force: true }));
      writeProjectFile(dir, path, bytes);
      undo.push(() => (before ? writeProjectFile(dir, path, before) : rmSync(file)));
    }
  } catch (thrown) {
    for (const step of undo.reverse()) step();
    throw thrown;
  }
}
