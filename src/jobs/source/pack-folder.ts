/** Makes the zip of a program that a run works on. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { listFolder } from '../../project/archives/list-folder.js';
import { zip } from '../../project/archives/zip.js';
import { MAX_SOURCE_FILES, MAX_UNPACKED_GIGABYTES } from './limits.js';

export function checkSize(sizes: readonly number[], hint: string): void {
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (sizes.length <= MAX_SOURCE_FILES && bytes <= MAX_UNPACKED_GIGABYTES * 2 ** 30) return;
  const limit = `${MAX_SOURCE_FILES.toLocaleString('en-US')} files and ${MAX_UNPACKED_GIGABYTES} GB`;
  throw new Failure(error('job-failed', `the program is larger than the limit of ${limit}`, { hint }));
}

/**
 * It leaves out what no archive holds, such as `.git`, `.env`, state and keys, as well as the real paths in `leftOut`
 * and the data folder of a team server. A link becomes a copy, unless it leads out of the folder.
 */
export function packFolder(root: string, leftOut: readonly string[] = []): Buffer {
  const servers: string[] = [];
  const noteServer = (folder: string): void => {
    if (existsSync(join(folder, 'master.key'))) servers.push(join(folder, '/'));
  };
  const files = listFolder(root, [], leftOut, noteServer)
    .sort()
    .map((name) => ({ name, path: join(root, name), stats: statSync(join(root, name)) }))
    .filter(({ path }) => !servers.some((folder) => path.startsWith(folder)));
  checkSize(
    files.map(({ stats }) => stats.size),
    'List what the program does not need in .gitignore.',
  );
  return zip(
    files.map(({ name, path, stats }) => ({
      name: name.normalize(),
      bytes: readFileSync(path),
      isExecutable: (stats.mode & 0o100) !== 0,
    })),
  );
}
