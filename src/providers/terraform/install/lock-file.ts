import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, type Failure } from '../../../core/diagnostic.js';
import { decodeText } from '../../../core/text.js';
import { entriesOf, isMapping, mappingOf, type Value } from '../../../core/value.js';
import { renameWithRetrySync } from '../../../platform/rename.js';
import { LOCK_FILE } from '../../../plugin/plugin-loader.js';
import { installError } from './install-error.js';
import { isVersion } from '../../version-constraint.js';

export { LOCK_FILE };
/** Format 2 adds `hosts`, and 3 `components`. A file is written in the oldest that will do, for older releases. */
const NEWEST_FORMAT = 3;

/** SHA-256 in hex, by platform. */
export type Checksums = Readonly<Record<string, string>>;

export interface HostChecksums {
  readonly archives: Checksums;
  /** The checksums of unpacked programs, from a mirror that has no archives. */
  readonly programs: Checksums;
}

/** Its own checksums are those of the source's host. */
export interface LockEntry extends HostChecksums {
  readonly version: string;
  /** The checksums of builds from the other public registry, by its host name. */
  readonly hosts: Readonly<Record<string, HostChecksums>>;
}

/** The entries of a lock file, by the provider's source. */
export type Lock = ReadonlyMap<string, LockEntry>;

/** The commit of each git repository and version. */
export type Pins = ReadonlyMap<string, string>;

interface LockFile {
  readonly providers: Lock;
  readonly components: Pins;
}

export const isCommit = (text: string): boolean => /^(?:[\da-f]{40}|[\da-f]{64})$/.test(text);

function damaged(cause: string): Failure {
  const hint = 'Restore it from version control. If you delete it, versions are chosen and locked again.';
  return installError('bad-lock-file', `${LOCK_FILE} cannot be used: ${cause}`, hint);
}

function isChecksums(value: Value): value is Checksums {
  return isMapping(value) && Object.values(value).every((sum) => typeof sum === 'string' && /^[\da-f]{64}$/.test(sum));
}

function entryOf(source: string, value: Value): LockEntry {
  const { version, hosts = {} } = isMapping(value) ? value : {};
  if (typeof version !== 'string' || !isVersion(version)) throw damaged(`${source} has no valid version`);
  const badChecksums = (): Failure => damaged(`the checksums of ${source} are missing or damaged`);
  const checksumsIn = (holder: Value): HostChecksums => {
    if (!isMapping(holder)) throw badChecksums();
    const { archives = {}, programs = {} } = holder;
    if (!isChecksums(archives) || !isChecksums(programs)) throw badChecksums();
    return { archives, programs };
  };
  if (!isMapping(hosts)) throw badChecksums();
  const own = checksumsIn(value);
  const others = Object.fromEntries(entriesOf(hosts).map(([host, holder]) => [host, checksumsIn(holder)]));
  const isEmpty = ({ archives, programs }: HostChecksums): boolean =>
    Object.keys({ ...archives, ...programs }).length === 0;
  if ([own, ...Object.values(others)].every(isEmpty)) throw badChecksums();
  return { version, ...own, hosts: others };
}

function commitOf(key: string, value: Value): string {
  const { commit } = isMapping(value) ? value : {};
  if (typeof commit !== 'string' || !isCommit(commit)) throw damaged(`${key} has no valid commit`);
  return commit;
}

function readLockFile(dir: string): LockFile {
  let text = '';
  let data: Value;
  try {
    text = decodeText(readFileSync(join(dir, LOCK_FILE))).text;
    data = JSON.parse(text) as Value;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return { providers: new Map(), components: new Map() };
    if (/^<{7}/m.test(text)) throw damaged('it holds a merge conflict');
    throw damaged(thrown instanceof SyntaxError ? 'it is not valid JSON' : messageOf(thrown));
  }
  const { format, providers, components = {} } = isMapping(data) ? data : {};
  if (typeof format === 'number' && format > NEWEST_FORMAT) {
    const message = `${LOCK_FILE} was written by a newer Drystone, in format ${format}`;
    throw installError('bad-lock-file', message, 'Update Drystone.');
  }
  if ((format !== 1 && format !== 2 && format !== 3) || !isMapping(providers))
    throw damaged('it lacks "format" or "providers"');
  if (!isMapping(components)) throw damaged('"components" is not a mapping');
  return {
    providers: new Map(entriesOf(providers).map(([source, value]) => [source, entryOf(source, value)])),
    components: new Map(entriesOf(components).map(([key, value]) => [key, commitOf(key, value)])),
  };
}

export const readLock = (dir: string): Lock => readLockFile(dir).providers;
export const readPins = (dir: string): Pins => readLockFile(dir).components;

function sorted<T>(entries: Iterable<readonly [string, T]>): Record<string, T> | undefined {
  const all = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return all.length > 0 ? mappingOf(all) : undefined;
}

function sortedChecksums({ archives, programs }: HostChecksums): Partial<HostChecksums> {
  return { archives: sorted(entriesOf(archives)), programs: sorted(entriesOf(programs)) };
}

/** Returns the text of the project's lock file with these entries set. Keys are sorted, so the text is stable. */
export function lockTextWith(dir: string, changes: Lock, pins: Pins = new Map()): string {
  const present = readLockFile(dir);
  const entries = [...new Map([...present.providers, ...changes])].map(([source, entry]) => {
    const hosts = sorted(Object.entries(entry.hosts).map(([host, each]) => [host, sortedChecksums(each)] as const));
    return [source, { version: entry.version, ...sortedChecksums(entry), hosts }] as const;
  });
  const commits = new Map([...present.components, ...pins]);
  const components = sorted(Array.from(commits, ([key, commit]) => [key, { commit }] as const));
  const format = components ? 3 : entries.some(([, { hosts }]) => hosts) ? 2 : 1;
  return `${JSON.stringify({ format, providers: sorted(entries) ?? {}, components }, undefined, 2)}\n`;
}

/** This is synchronous so that providers that are installed at the same time cannot overwrite each other's entry. */
export function updateLock(dir: string, changes: Lock): void {
  writeLock(dir, lockTextWith(dir, changes));
}

export function pinCommit(dir: string, key: string, commit: string): void {
  writeLock(dir, lockTextWith(dir, new Map(), new Map([[key, commit]])));
}

function writeLock(dir: string, text: string): void {
  const temporary = join(dir, `${LOCK_FILE}.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, text, { flush: true });
    renameWithRetrySync(temporary, join(dir, LOCK_FILE));
  } catch (thrown) {
    const hint = 'Check the permissions and the free space.';
    throw installError('cannot-write', `${LOCK_FILE} cannot be written: ${messageOf(thrown)}`, hint);
  } finally {
    rmSync(temporary, { force: true });
  }
}
