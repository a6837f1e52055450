/** Makes the zip of a program that a run works on. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { listFolder } from '../../project/archives/list-folder.js';
import { zip } from '../../project/archives/zip.js';
import { SOURCE_LIMITS } from '../protocol.js';

function tooLarge(limit: string): never {
  const hint = 'Keep what it does not need out of git, or give it a folder or a repository of its own.';
  throw new Failure(error('limit-exceeded', `the program is larger than the limit of ${limit}`, { hint }));
}

export function checkSizes(sizes: readonly number[]): void {
  const { files, megabytes } = SOURCE_LIMITS;
  if (sizes.length > files) tooLarge(`${files.toLocaleString('en-US')} files`);
  if (sizes.reduce((sum, size) => sum + size, 0) > megabytes * 2 ** 20) tooLarge(`${megabytes} MB`);
}

/**
 * It leaves out what no archive holds, such as `.git`, `.env`, state and keys, as well as the real paths in `leftOut`,
 * the data folder of a team server, and Python's virtual environments. A link becomes a copy, unless it leads out of the folder.
 */
export function packFolder(root: string, leftOut: readonly string[] = []): Buffer {
  const skipped: string[] = [];
  const note = (folder: string): void => {
    if (['master.key', 'pyvenv.cfg'].some((name) => existsSync(join(folder, name)))) skipped.push(join(folder, '/'));
  };
  const files = listFolder(root, [], leftOut, note)
    .sort()
    .map((name) => ({ name, path: join(root, name), stats: statSync(join(root, name)) }))
    .filter(({ path }) => !skipped.some((folder) => path.startsWith(folder)));
  checkSizes(files.map(({ stats }) => stats.size));
  const packed = zip(
    files.map(({ name, path, stats }) => ({
      name: name.normalize(),
      bytes: readFileSync(path),
      isExecutable: (stats.mode & 0o100) !== 0,
    })),
  );
  const { zippedMegabytes } = SOURCE_LIMITS;
  return packed.length > zippedMegabytes * 2 ** 20 ? tooLarge(`${zippedMegabytes} MB as a zip`) : packed;
}
