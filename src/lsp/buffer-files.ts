import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProjectFiles } from '../core/files.js';
import { projectFiles } from '../project/project-files.js';

/** A project as an editor has it. It is plain data, so that it can be sent to a runner. */
export interface Snapshot {
  readonly dir: string;
  readonly programFile: string;
  /** The text of each open file, saved or not, by its path from `dir`. */
  readonly buffers: ReadonlyMap<string, string>;
}

export interface BufferFiles extends ProjectFiles {
  /** The absolute path of each file that has been asked for. */
  readonly asked: ReadonlySet<string>;
}

/** The project's files, with the text of open ones in place of what is on disk. */
export function bufferFiles({ dir, buffers }: Snapshot, { halfTyped = false } = {}): BufferFiles {
  const disk = projectFiles(dir);
  const open = new Map(Array.from(buffers, ([path, text]) => [resolve(dir, path), text]));
  const asked = new Set<string>();
  return {
    ...disk,
    halfTyped,
    asked,
    read(path, maxBytes) {
      const file = resolve(dir, path);
      asked.add(file);
      const text = open.get(file);
      if (text !== undefined) return Buffer.from(text);
      // Reading a pipe or a device could block the server, or take the editor's own messages.
      const stats = statSync(file);
      if (stats.isFile() || stats.isDirectory()) return disk.read(path, maxBytes);
      throw Object.assign(new Error('it is not an ordinary file'), { code: 'EINVAL' });
    },
  };
}

export function withBuffers(snapshot: Snapshot, changed: Iterable<readonly [string, string]>): Snapshot {
  return { ...snapshot, buffers: new Map([...snapshot.buffers, ...changed]) };
}
