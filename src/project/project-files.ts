import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import type * as tinyglobby from 'tinyglobby';
import type { ProjectFiles } from '../core/files.js';
import { CHECKOUTS } from '../plugin/plugin-loader.js';

const require = createRequire(import.meta.url);

function tooLarge(path: string): Error {
  return Object.assign(new Error(`${path} is too large`), { code: 'EFBIG' });
}

/** `onFolder` is told of each folder that the search looks in, whether or not it exists. */
export function findFiles(dir: string, pattern: string, onFolder?: (folder: string) => void): string[] {
  const { globSync } = require('tinyglobby') as typeof tinyglobby;
  const list = (folder: string, how: { withFileTypes: true }): unknown => {
    onFolder?.(resolve(dir, folder));
    return readdirSync(folder, how);
  };
  return globSync(pattern.replaceAll('\\', '/'), {
    cwd: dir,
    absolute: isAbsolute(pattern),
    expandDirectories: false,
    ignore: pattern.includes(`${CHECKOUTS}/`) ? [] : ['.drystone/**'],
    fs: { readdirSync: list as typeof readdirSync },
  }).sort((a, b) => (a < b ? -1 : 1));
}

/** The files as one plan sees them: each is read once, so the apply uses what the user approved. */
export function projectFiles(dir: string): ProjectFiles {
  const contents = new Map<string, Uint8Array>();
  const matches = new Map<string, readonly string[]>();
  return {
    dir,
    read(path, maxBytes = Infinity) {
      const file = resolve(dir, path);
      const known = contents.get(file);
      if ((known?.length ?? statSync(file).size) > maxBytes) throw tooLarge(path);
      const bytes = known ?? readFileSync(file);
      contents.set(file, bytes);
      return bytes;
    },
    glob(pattern) {
      const found = matches.get(pattern) ?? findFiles(dir, pattern);
      matches.set(pattern, found);
      return found;
    },
  };
}
