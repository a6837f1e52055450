import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { ProjectFiles } from '../core/files.js';

/** A project's files, read anew each time, since a test may change them between two calls. */
export function folderFiles(dir: string): ProjectFiles {
  return {
    dir,
    read: (path) => readFileSync(resolve(dir, path)),
    glob: (pattern) => globSync(pattern.replaceAll('\\', '/'), { cwd: dir, expandDirectories: false }).sort(),
  };
}
