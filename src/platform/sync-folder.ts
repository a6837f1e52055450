import { open } from 'node:fs/promises';

/** Makes the names of a folder's new or renamed files survive a power cut. */
export async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder, and does not need this step after a rename.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}
