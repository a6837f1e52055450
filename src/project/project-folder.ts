/** Finds a project's folder, and writes files in it. */
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { error, Failure, messageOf } from '../core/diagnostic.js';
import { listWords } from '../core/spelling.js';
import { renameWithRetrySync } from '../platform/rename.js';

export const DATA_FOLDER = '.drystone';
export const PROGRAM_FILE = /^drystone\.ya?ml$/i;

/** Returns the sorted names in a folder, or none if it cannot be listed. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch {
    return [];
  }
}

export function programsIn(dir: string): string[] {
  return namesIn(dir).filter((name) => PROGRAM_FILE.test(name));
}

function hintWithoutProgram(dir: string): string {
  const names = namesIn(dir);
  const hidden = names.find((name) => /^drystone\.ya?ml\.txt$/i.test(name));
  if (hidden) return `Your editor saved it as ${hidden}. Rename it.`;
  if (names.includes('Pulumi.yaml')) return 'This is a Pulumi project. To convert it, run: drystone convert';
  const below = names.filter((name) => !name.startsWith('.') && programsIn(join(dir, name)).length > 0);
  const [first] = below;
  if (first === undefined) return 'To start a project here, run: drystone new';
  const path = dir === process.cwd() ? first.replace(/^-/, './-') : join(dir, first);
  const cd = `cd ${/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`}`;
  return below.length === 1
    ? `There is a project in ${first}. Go there with: ${cd}`
    : `There are projects in ${listWords(below)}. Go to one, as with: ${cd}`;
}

/** Looks for the program file in `start`, and then in each folder above it. */
export function findProgram(start: string): { readonly dir: string; readonly programFile: string } {
  const first = resolve(start);
  if (!existsSync(first))
    throw new Failure(error('no-project', `there is no folder ${first}`, { hint: 'Check the path.' }));
  for (let dir = first; ; dir = dirname(dir)) {
    const found = programsIn(dir);
    const [programFile] = found;
    if (found.length > 1) {
      throw new Failure(
        error('no-project', `${dir} has ${listWords(found)}`, { hint: 'Keep one, and remove or rename the rest.' }),
      );
    }
    if (programFile) return { dir, programFile };
    if (dir === dirname(dir)) break;
  }
  const hint = hintWithoutProgram(first);
  throw new Failure(error('no-project', `there is no drystone.yaml in ${first} or above it`, { hint }));
}

/** Replaces a file atomically and keeps its permissions. For a symbolic link, it replaces the link's target. */
export function writeProjectFile(dir: string, path: string, content: string | Uint8Array): void {
  try {
    const exists = existsSync(join(dir, path));
    const target = exists ? realpathSync(join(dir, path)) : join(dir, path);
    const temporary = `${target}.${randomBytes(6).toString('hex')}.tmp`;
    mkdirSync(dirname(target), { recursive: true });
    try {
      const mode = exists ? statSync(target).mode : undefined;
      writeFileSync(temporary, content, { mode, flush: true });
      // The umask may have removed some of the permissions.
      if (mode !== undefined && statSync(temporary).mode !== mode) chmodSync(temporary, mode);
      renameWithRetrySync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (thrown) {
    const hint = 'Check the permissions and the free space.';
    throw new Failure(error('cannot-write', `${path} cannot be written: ${messageOf(thrown)}`, { hint }));
  }
}

export function ensureDataFolder(dir: string): void {
  const ignore = `${DATA_FOLDER}/.gitignore`;
  if (!existsSync(join(dir, ignore))) writeProjectFile(dir, ignore, '*\n');
}
