/** On Windows, a rename fails while a virus scanner or an indexer has the file open. These functions wait for it. */
import { renameSync, statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/diagnostic.js';

const IN_USE = new Set(['EPERM', 'EACCES', 'EBUSY']);
/** About ten seconds in all. */
const RETRY_DELAYS_MS = [10, 50, 100, 250, 500, 1000, 2000, 3000, 3000];

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function isTransient(thrown: unknown, target: string): boolean {
  if (process.platform !== 'win32' || !IN_USE.has(codeOf(thrown) ?? '')) return false;
  // Windows gives the same error when a folder is in the way, and waiting does not help with that.
  return !isFolder(target);
}

export async function renameWithRetry(from: string, to: string): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await rename(from, to);
    } catch (thrown) {
      if (!isTransient(thrown, to)) throw thrown;
      await sleep(delay);
    }
  }
  return rename(from, to);
}

export function renameWithRetrySync(from: string, to: string): void {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return renameSync(from, to);
    } catch (thrown) {
      if (!isTransient(thrown, to)) throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delay);
    }
  }
  return renameSync(from, to);
}
