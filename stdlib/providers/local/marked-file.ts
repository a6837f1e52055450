/**
 * Writes files that carry their resource's ownership mark, so that a run can recognise its own file after a crash.
 * A file has no tags, and a separate record could not be written atomically with it. So the mark is kept in two ways:
 * - The temporary file is named after the mark, and is a hard link to the new file until it is removed.
 * - The microseconds of the modification time are computed from the mark, if the file system stores them.
 */
import { createHash } from 'node:crypto';
import { constants, type BigIntStats } from 'node:fs';
import { copyFile, link, lstat, mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { renameWithRetry } from '../../../src/platform/rename.js';

export interface FileBody {
  readonly bytes: Uint8Array;
  readonly mode: number;
}

const NO_HARD_LINKS = new Set(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EISDIR']);

export function errorCode(thrown: unknown): string {
  return (thrown as NodeJS.ErrnoException | undefined)?.code ?? '';
}

function temporaryPath(path: string, mark: string): string {
  return join(dirname(path), `.drystone-${mark}.tmp`);
}

/** The microseconds for a mark. They are never near a whole millisecond, which a coarser clock could give by chance. */
function stampOf(mark: string): number {
  const digest = createHash('sha256').update(mark).digest();
  return (digest.readUInt32BE(0) % 1000) * 1000 + 10 + (digest.readUInt32BE(4) % 980);
}

/** Returns undefined unless there is a regular file at the path. */
export async function statFile(path: string): Promise<BigIntStats | undefined> {
  try {
    const stats = await lstat(path, { bigint: true });
    return stats.isFile() ? stats : undefined;
  } catch (thrown) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(thrown))) return undefined;
    throw thrown;
  }
}

export async function isStamped(path: string, mark: string): Promise<boolean> {
  const stats = await statFile(path);
  return stats !== undefined && Number((stats.mtimeNs / 1000n) % 1_000_000n) === stampOf(mark);
}

export async function hasMark(path: string, mark: string): Promise<boolean> {
  const [file, temporary] = await Promise.all([statFile(path), statFile(temporaryPath(path, mark))]);
  return (file !== undefined && file.ino === temporary?.ino) || isStamped(path, mark);
}

export async function removeTemporary(path: string, mark: string): Promise<void> {
  const temporary = temporaryPath(path, mark);
  if (await statFile(temporary)) await rm(temporary, { force: true });
}

/** The file is private until it has its mode, and is flushed to disk before this returns. */
async function writeTemporary(
  path: string,
  mark: string,
  { bytes, mode }: FileBody,
  stamped: boolean,
): Promise<string> {
  const temporary = temporaryPath(path, mark);
  await mkdir(dirname(path), { recursive: true });
  await removeTemporary(path, mark);
  const handle = await open(temporary, 'wx', 0o600);
  try {
    await handle.writeFile(bytes);
    await handle.chmod(mode);
    if (stamped) {
      const now = Date.now() / 1000;
      // The extra half microsecond makes up for floating-point rounding.
      const time = Math.floor(now) + (stampOf(mark) + 0.5) / 1e6;
      await handle.utimes(now, time > now ? time - 1 : time);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  return temporary;
}

/** Creates the file, or returns false if its path is taken. The caller removes the temporary file. */
export async function createFile(path: string, mark: string, body: FileBody): Promise<boolean> {
  const temporary = await writeTemporary(path, mark, body, true);
  try {
    await link(temporary, path).catch((thrown: unknown) => {
      if (!NO_HARD_LINKS.has(errorCode(thrown))) throw thrown;
      return copyFile(temporary, path, constants.COPYFILE_EXCL);
    });
    return true;
  } catch (thrown) {
    if (errorCode(thrown) === 'EEXIST') return false;
    throw thrown;
  }
}

/** A reader sees the old file or the new one, and never a part of either. */
export async function overwriteFile(path: string, mark: string, body: FileBody): Promise<void> {
  await renameWithRetry(await writeTemporary(path, mark, body, false), path);
}
