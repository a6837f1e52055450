/** Finds the files of a folder that go into its archive. */
import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type * as tinyglobby from 'tinyglobby';
import { realPathOf } from '../../plugin/real-path.js';
import { statsOf } from '../secret-sources/secret-files.js';
import { hasOwnFormat } from './own-files.js';

const require = createRequire(import.meta.url);

/** Local secrets, history and state, and the files that macOS and Windows put into any folder that is opened. */
const ALWAYS_LEFT_OUT = /^(?:\.env.*|\.git|\.drystone|\.DS_Store|Thumbs\.db)$/is;

type Entry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** Whether `path` is `folder` or is inside it. */
export const isWithin = (folder: string, path: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** As in .gitignore, a pattern with no slash before its end matches at any depth, and a folder takes its files along. */
function globsOf(pattern: string): string[] {
  const path = pattern.replaceAll('\\', '/').replace(/\/+$/, '');
  const glob = path.includes('/') ? path.replace(/^\.?\//, '') : `**/${path}`;
  return [glob, `${glob}/**`];
}

/** Whether following a link from `folder` to `target` would lead back to a folder that is being listed. */
function isCircular(root: string, folder: string, target: string): boolean {
  if (realpathSync(folder) === target) return true;
  return folder !== root && isCircular(root, dirname(folder), target);
}

/** A link counts as what it leads to. It is left out if that is missing, outside the root, or always left out. */
function followLink(root: string, folder: string, name: string): Entry[] {
  const stats = statsOf(join(folder, name));
  if (!stats) return [];
  const target = realpathSync(join(folder, name));
  const fromRoot = relative(realpathSync(root), target);
  const isLeftOut = fromRoot.split(sep).some((part) => part === '..' || ALWAYS_LEFT_OUT.test(part));
  if (isLeftOut || isAbsolute(fromRoot) || isCircular(root, folder, target)) return [];
  return [{ name, isFile: () => stats.isFile(), isDirectory: () => stats.isDirectory(), isSymbolicLink: () => false }];
}

/**
 * The paths from `root`, with forward slashes. It throws the system's error for a folder that cannot be listed, since
 * an archive must not lack files in silence. `own` holds the real paths of Drystone's own files and folders.
 * `onFolder` is told of each folder before it is listed.
 */
export function listFolder(
  root: string,
  exclude: readonly string[],
  own: readonly string[],
  onFolder: (folder: string) => void,
): string[] {
  const failures: unknown[] = [];
  const list = (path: string): Entry[] => {
    const folder = resolve(path);
    try {
      onFolder(folder);
      const real = realPathOf(folder);
      const near = own.filter((one) => isWithin(one, real) || dirname(one) === real);
      return readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => !ALWAYS_LEFT_OUT.test(name) && !near.some((one) => isWithin(one, join(real, name))))
        .flatMap((entry) => (entry.isSymbolicLink() ? followLink(root, folder, entry.name) : entry));
    } catch (thrown) {
      failures.push(thrown);
      return [];
    }
  };
  const { globSync } = require('tinyglobby') as typeof tinyglobby;
  const paths = globSync('**', {
    cwd: root,
    dot: true,
    expandDirectories: false,
    ignore: exclude.flatMap(globsOf),
    fs: { readdirSync: list as unknown as typeof readdirSync },
  });
  if (failures.length > 0) throw failures[0];
  // Every link leads to a file inside the root, so a target that is not listed under its own path has been left out.
  const listed = new Set(paths);
  const realRoot = realPathOf(root);
  const targetOf = (path: string): string => relative(realRoot, realPathOf(realRoot, path)).replaceAll(sep, '/');
  return paths.filter((path) => listed.has(targetOf(path)) && !hasOwnFormat(join(root, path)));
}
