import { realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';

function realPath(path: string): string | undefined {
  try {
    // Only the native function returns names in the letter case that the disk has.
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/**
 * Returns `path`, which has forward slashes, in the letter case of the existing file that it names. On macOS and
 * Windows, `notes.txt` and `Notes.txt` are usually one file. The disk is asked because either system can also have
 * folders in which they are two. A path that names no file is returned as it is.
 */
export function withCaseOnDisk(dir: string, path: string): string {
  const real = realPath(resolve(dir, path));
  if (real === undefined) return path;
  const realNames = real.split(sep);
  const names = path.split('/').map((name, index, all) => {
    const realName = realNames.at(index - all.length);
    return realName?.toLowerCase() === name.toLowerCase() ? realName : name;
  });
  const respelled = names.join('/');
  // A symbolic link can lead to a folder elsewhere that happens to have a similar name.
  return respelled === path || realPath(resolve(dir, respelled)) === real ? respelled : path;
}
