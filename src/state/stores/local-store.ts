import { randomBytes } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../core/diagnostic.js';
import { renameWithRetry } from '../../platform/rename.js';
import { syncFolder } from '../../platform/sync-folder.js';
import type { StateStore } from '../store.js';

const NO_HARD_LINKS = new Set(['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EISDIR']);

async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return undefined;
    throw thrown;
  }
}

async function writeSynced(path: string, text: string): Promise<void> {
  const file = await open(path, 'wx', 0o666);
  try {
    await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function makeFolder(path: string): Promise<void> {
  const first = await mkdir(path, { recursive: true });
  for (let made = path; first && made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** Writes a temporary file beside `path`, then calls `publish` to give it its real name. */
async function writeAtomically(
  path: string,
  text: string,
  publish: (temporary: string) => Promise<void>,
): Promise<void> {
  const temporary = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    await writeSynced(temporary, text).catch(async (thrown: unknown) => {
      if (codeOf(thrown) !== 'ENOENT') throw thrown;
      await makeFolder(dirname(path));
      await writeSynced(temporary, text);
    });
    await publish(temporary);
  } finally {
    await unlink(temporary).catch(() => undefined);
  }
  await syncFolder(dirname(path));
}

async function filesBelow(root: string, prefix: string): Promise<string[]> {
  const entries = (await unlessMissing(readdir(join(root, prefix), { withFileTypes: true }))) ?? [];
  const below = entries.map(async (entry) =>
    entry.isDirectory() ? filesBelow(root, `${prefix}${entry.name}/`) : [prefix + entry.name],
  );
  return (await Promise.all(below)).flat();
}

/** State in a folder on this computer. `location` is how messages name it. */
export function localStore(root: string, location: string = root): StateStore {
  return {
    location,
    list: async (folder) => (await unlessMissing(readdir(join(root, folder)))) ?? [],
    paths: () => filesBelow(root, ''),
    read: (path) => unlessMissing(readFile(join(root, path), 'utf8')),
    modified: async (path) => (await unlessMissing(stat(join(root, path))))?.mtimeMs,
    remove: (path) => unlessMissing(unlink(join(root, path))),
    replace: (path, text) =>
      writeAtomically(join(root, path), text, (temporary) => renameWithRetry(temporary, join(root, path))),
    async create(path, text) {
      const target = join(root, path);
      try {
        await writeAtomically(target, text, (temporary) =>
          link(temporary, target).catch((thrown: unknown) => {
            if (!NO_HARD_LINKS.has(codeOf(thrown) ?? '')) throw thrown;
            return writeSynced(target, text);
          }),
        );
        return true;
      } catch (thrown) {
        if (codeOf(thrown) === 'EEXIST') return false;
        throw thrown;
      }
    },
  };
}
