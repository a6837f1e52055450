import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, type Failure } from '../../../core/diagnostic.js';
import { decodeText } from '../../../core/text.js';
import { entriesOf, isMapping, mappingOf, type Value } from '../../../core/value.js';
import { installError } from './install-error.js';
import { isVersion } from './version-constraint.js';

export const LOCK_FILE = 'drystone.lock';
const FORMAT = 1;

/** SHA-256 in hex, by platform. */
export type Checksums = Readonly<Record<string, string>>;

export interface LockEntry {
  readonly version: string;
  readonly archives: Checksums;
  /** Of the program itself, where it came from a mirror that has no archives. */
  readonly programs: Checksums;
}

/** By the provider's source. */
export type Lock = ReadonlyMap<string, LockEntry>;

function damaged(cause: string): Failure {
  const hint = 'Restore it from version control. If you delete it, versions are chosen and locked afresh.';
  return installError('bad-lock-file', `${LOCK_FILE} cannot be used: ${cause}`, hint);
}

function isChecksums(value: Value): value is Checksums {
  return isMapping(value) && Object.values(value).every((sum) => typeof sum === 'string' && /^[\da-f]{64}$/.test(sum));
}

function entryOf(source: string, value: Value): LockEntry {
  const { version, archives = {}, programs = {} } = isMapping(value) ? value : {};
  if (typeof version !== 'string' || !isVersion(version)) throw damaged(`${source} has no valid version`);
  if (!isChecksums(archives) || !isChecksums(programs) || Object.keys({ ...archives, ...programs }).length === 0) {
    throw damaged(`the checksums of ${source} are missing or damaged`);
  }
  return { version, archives, programs };
}

export function readLock(dir: string): Lock {
  let text = '';
  let data: Value;
  try {
    text = decodeText(readFileSync(join(dir, LOCK_FILE))).text;
    data = JSON.parse(text) as Value;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return new Map();
    if (/^<{7}/m.test(text)) throw damaged('it holds a merge conflict');
    throw damaged(thrown instanceof SyntaxError ? 'it is not valid JSON' : messageOf(thrown));
  }
  const { format, providers } = isMapping(data) ? data : {};
  if (typeof format === 'number' && format > FORMAT) {
    const message = `${LOCK_FILE} was written by a newer Drystone, in format ${format}`;
    throw installError('bad-lock-file', message, 'Update Drystone.');
  }
  if (format !== FORMAT || !isMapping(providers)) throw damaged('it lacks "format" or "providers"');
  return new Map(entriesOf(providers).map(([source, value]) => [source, entryOf(source, value)]));
}

function sorted<T>(entries: Iterable<readonly [string, T]>): Record<string, T> | undefined {
  const all = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return all.length > 0 ? mappingOf(all) : undefined;
}

/** The project's lock file as it would be with these entries. Equal locks give equal text. */
export function lockTextWith(dir: string, changes: Lock): string {
  const entries = [...new Map([...readLock(dir), ...changes])].map(
    ([source, { version, archives, programs }]) =>
      [source, { version, archives: sorted(entriesOf(archives)), programs: sorted(entriesOf(programs)) }] as const,
  );
  return `${JSON.stringify({ format: FORMAT, providers: sorted(entries) ?? {} }, undefined, 2)}\n`;
}

/** It never waits between reading and writing, so providers that are installed side by side keep each other's entry. */
export function updateLock(dir: string, changes: Lock): void {
  const text = lockTextWith(dir, changes);
  const draft = join(dir, `${LOCK_FILE}.${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, text, { flush: true });
    renameSync(draft, join(dir, LOCK_FILE));
  } catch (thrown) {
    const hint = 'Check the permissions and the free space.';
    throw installError('cannot-write', `${LOCK_FILE} cannot be written: ${messageOf(thrown)}`, hint);
  } finally {
    rmSync(draft, { force: true });
  }
}
