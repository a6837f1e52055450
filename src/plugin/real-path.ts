import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';

/** Where a file is behind any links, or else the absolute path as it is. */
export function realPathOf(...parts: readonly string[]): string {
  const file = resolve(...parts);
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
