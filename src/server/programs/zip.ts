/** Reads a stored source as data, in memory. Nothing of it is written to disk or run. */
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { messageOf } from '../../core/diagnostic.js';
import { SOURCE_LIMITS } from '../../jobs/protocol.js';
import { invalid, Refusal } from '../http/refusal.js';

const { files: MOST_FILES, megabytes: MOST_UNPACKED_MB } = SOURCE_LIMITS;

export interface ZippedFile {
  readonly size: number;
  /** The type and the permissions, as on Unix. */
  readonly mode: number;
  /** It fails if the file is larger than it claims. */
  open(): Promise<Readable>;
}

async function entriesOf(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  await new Promise((resolve, reject) => {
    zip.on('entry', (entry: Entry) => entries.push(entry));
    zip.on('end', resolve).on('error', reject);
  });
  return entries;
}

/** Refuses paths that lead outside, and two spellings of one path, which could show an approver the wrong file. */
export async function filesIn(bytes: Buffer): Promise<Map<string, ZippedFile>> {
  const unreadable = (thrown: unknown): never => {
    throw invalid(`the source is not a usable zip file: ${messageOf(thrown)}`);
  };
  const tooLarge = (what: string): Refusal =>
    new Refusal(413, 'too-large', `the source has more than ${what}`, 'Leave out what the program does not need.');
  const options = { strictFileNames: true, autoClose: false };
  const zip = await promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer)(bytes, options).catch(unreadable);
  if (zip.entryCount > MOST_FILES) throw tooLarge(`${MOST_FILES} files`);

  const files = new Map<string, ZippedFile>();
  let total = 0;
  for (const entry of await entriesOf(zip).catch(unreadable)) {
    const { fileName: path, uncompressedSize: size } = entry;
    if (path.endsWith('/')) continue;
    if (files.has(path) || path.includes('\0') || path.split('/').some((part) => part === '' || part === '.')) {
      throw invalid(`the source has a repeated or malformed path: ${JSON.stringify(path)}`);
    }
    total += size;
    if (total > MOST_UNPACKED_MB * 2 ** 20) throw tooLarge(`${MOST_UNPACKED_MB} MB when it is unpacked`);
    const open = (): Promise<Readable> => promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
    files.set(path, { size, mode: entry.externalFileAttributes >>> 16, open });
  }
  return files;
}
