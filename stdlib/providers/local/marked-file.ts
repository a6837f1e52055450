/**
 * A file has no tags, and a note kept elsewhere could not be written in the same instant. So a new file carries its
 * ownership mark in two ways. Its draft is named after the mark, and is the same inode until it is removed. And the
 * microseconds of its modification time follow from the mark, where the file system keeps them.
 */
import { createHash } from 'node:crypto';
import { constants, type BigIntStats } from 'node:fs';
import { copyFile, link, lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface FileBody {
  readonly bytes: Uint8Array;
  readonly mode: number;
}

const NO_HARD_LINKS = new Set(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EISDIR']);

export function errorCode(thrown: unknown): string {
  return (thrown as NodeJS.ErrnoException | undefined)?.code ?? '';
}

function draftOf(path: string, mark: string): string {
  return join(dirname(path), `.drystone-${mark}.tmp`);
}

/** Never near a whole millisecond, which is what coarser clocks give. */
function stampOf(mark: string): number {
  const digest = createHash('sha256').update(mark).digest();
  return (digest.readUInt32BE(0) % 1000) * 1000 + 10 + (digest.readUInt32BE(4) % 980);
}

/** Undefined if nothing is there, or something that is no plain file. */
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

export async function bearsMark(path: string, mark: string): Promise<boolean> {
  const [file, draft] = await Promise.all([statFile(path), statFile(draftOf(path, mark))]);
  return (file !== undefined && file.ino === draft?.ino) || isStamped(path, mark);
}

export async function removeDraft(path: string, mark: string): Promise<void> {
  const draft = draftOf(path, mark);
  if (await statFile(draft)) await rm(draft, { force: true });
}

/** Nobody else can read the draft before it has its mode, and it is whole on disk before it gets its name. */
async function writeDraft(path: string, mark: string, { bytes, mode }: FileBody, stamped: boolean): Promise<string> {
  const draft = draftOf(path, mark);
  await mkdir(dirname(path), { recursive: true });
  await removeDraft(path, mark);
  const handle = await open(draft, 'wx', 0o600);
  try {
    await handle.writeFile(bytes);
    await handle.chmod(mode);
    if (stamped) {
      const now = Date.now() / 1000;
      // Half a microsecond more makes up for the rounding of the number.
      const time = Math.floor(now) + (stampOf(mark) + 0.5) / 1e6;
      await handle.utimes(now, time > now ? time - 1 : time);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  return draft;
}

/** Makes the file unless something is at its path, and says which. The draft stays until `removeDraft`. */
export async function createFile(path: string, mark: string, body: FileBody): Promise<boolean> {
  const draft = await writeDraft(path, mark, body, true);
  try {
    await link(draft, path).catch((thrown: unknown) => {
      if (!NO_HARD_LINKS.has(errorCode(thrown))) throw thrown;
      return copyFile(draft, path, constants.COPYFILE_EXCL);
    });
    return true;
  } catch (thrown) {
    if (errorCode(thrown) === 'EEXIST') return false;
    throw thrown;
  }
}

/** A reader sees the old file or the new one, and never a part of either. */
export async function overwriteFile(path: string, mark: string, body: FileBody): Promise<void> {
  await rename(await writeDraft(path, mark, body, false), path);
}
