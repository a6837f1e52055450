/** The files of a stack's state, and the form of their lines. docs/internals/formats.md describes them. */
import { constants } from 'node:buffer';
import { createHash } from 'node:crypto';
import { error, Failure } from '../core/diagnostic.js';
import type { Entry, State } from './records.js';
import type { StateStore } from './store.js';

export const FORMAT_VERSION = 1;
/**
 * Format 2 adds dependency sets and simulated providers. Only what holds one is written in it, so that older versions
 * can read the rest.
 */
export const NEWEST_FORMAT = 2;

export const formatOf = (json: string): number =>
  /"dependencySets?":|"simulated":true/.test(json) ? NEWEST_FORMAT : FORMAT_VERSION;

export type Folder = 'journal' | 'snapshots' | 'backups' | 'history' | 'damaged';

/** `claim` starts the entries of one lock holder, and `end` says that it will write no more. */
export type Marker = { readonly kind: 'claim'; readonly holder: string } | { readonly kind: 'end' };
export type JournalLine = (Entry | Marker) & { readonly n: number };

/** How far the journal has got. */
export interface Cursor {
  /** The number of the last journal file, and of the last entry. One file holds the entries that shared a sync. */
  readonly file: number;
  readonly entry: number;
  /** Who wrote last, if they never said `end` and so may still be alive. */
  readonly holder?: string | undefined;
  /** Claims that took over from such a holder. These files are kept for good: they are what stops it writing. */
  readonly fences: readonly number[];
}

export const START: Cursor = { file: 0, entry: 0, fences: [] };

export interface Snapshot {
  readonly cursor: Cursor;
  readonly state: State;
  /** When it was saved, in ISO 8601. Earlier versions of Drystone left it out. */
  readonly time?: string | undefined;
}

export function pathOf(folder: Folder, number: number): string {
  return `${folder}/${String(number).padStart(12, '0')}.log`;
}

export function numberOf(name: string): number | undefined {
  return /^\d{12}\.log$/.test(name) ? Number.parseInt(name, 10) : undefined;
}

export async function listNumbers(store: StateStore, folder: Folder): Promise<number[]> {
  return (await store.list(folder)).flatMap((name) => numberOf(name) ?? []).sort((a, b) => a - b);
}

const checksumOf = (json: string): string => createHash('sha256').update(json).digest('hex').slice(0, 16);

/** A file is read as one string, and Node decodes no more bytes than this into one. */
export const MAX_STORED_BYTES: number = constants.MAX_STRING_LENGTH;

/** Gives the text back, or throws if a file with this text could not be read again. */
export function readable(text: string): string {
  if (Buffer.byteLength(text) <= MAX_STORED_BYTES) return text;
  const message = `Drystone cannot save more than ${Math.round(MAX_STORED_BYTES / 2 ** 20)} MB in one file`;
  const hint = 'Keep large content in files of its own, or split the stack into several.';
  throw new Failure(error('limit-exceeded', message, { hint }));
}

export function formatLine(json: string): string {
  return readable(`v${formatOf(json)} ${checksumOf(json)} ${json}\n`);
}

/** The parsed JSON of a line, or undefined if the line is cut or changed. */
export function parseLine(line: string, store: Pick<StateStore, 'location'>): unknown {
  const [head, version, checksum] = /^v(\d+) (?:([0-9a-f]{16}) )?/.exec(line) ?? [];
  if (Number(version) > NEWEST_FORMAT) {
    throw new Failure(
      error('newer-format', `the state in ${store.location} has format ${version}, which is newer than this Drystone`, {
        hint: 'Upgrade Drystone. The state has not been touched.',
      }),
    );
  }
  const json = line.slice(head?.length).trimEnd();
  return checksum === checksumOf(json) ? JSON.parse(json) : undefined;
}

export function damaged(
  store: StateStore,
  cause: string,
  remedy = 'To list the earlier versions that you can go back to, run: drystone state restore',
): Failure {
  return new Failure(
    error('state-damaged', `the state in ${store.location} is damaged: ${cause}`, {
      hint: `Nothing has been touched. ${remedy}`,
    }),
  );
}
