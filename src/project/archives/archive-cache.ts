/** The zip files in the project's data folder. Any of them can be made again, so deleting one loses nothing. */
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARCHIVE_FOLDER } from '../../core/archive.js';
import { renameWithRetrySync } from '../../platform/rename.js';
import { ensureDataFolder, namesIn } from '../project-folder.js';
import { statsOf } from '../secret-sources/secret-files.js';

const HOUR = 60 * 60 * 1000;
const ROOMY_BYTES = 1024 ** 3;

/** Writes the file unless it is there. Its time says when it was last used. */
export function keepArchive(dir: string, path: string, mode: number, build: () => Uint8Array): void {
  const [folder, file] = [join(dir, ARCHIVE_FOLDER), join(dir, path)];
  ensureDataFolder(dir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) {
    const temporary = `${file}.${randomBytes(6).toString('hex')}.tmp`;
    try {
      writeFileSync(temporary, build(), { mode, flush: true });
      renameWithRetrySync(temporary, file);
    } finally {
      rmSync(temporary, { force: true });
    }
  }
  // Whatever the umask is, since the copy of a file that only its owner can read counts as secret.
  chmodSync(file, mode);
  utimesSync(file, new Date(), new Date());
}

/**
 * Deletes the archives that have not been used for a day, and after an hour those that do not fit in 1 GB. Younger ones
 * stay, because another run may be about to upload them.
 */
export function pruneArchives(dir: string): void {
  const folder = join(dir, ARCHIVE_FOLDER);
  const archives = namesIn(folder).flatMap((name) => {
    const stats = statsOf(join(folder, name));
    return stats?.isFile() ? [{ name, size: stats.size, age: Date.now() - stats.mtimeMs }] : [];
  });
  let total = 0;
  for (const { name, size, age } of archives.sort((a, b) => a.age - b.age)) {
    total += size;
    if (age > (total > ROOMY_BYTES ? HOUR : 24 * HOUR)) rmSync(join(folder, name), { force: true });
  }
}
