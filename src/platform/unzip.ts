import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { codeOf, messageOf } from '../core/diagnostic.js';

const [KIND, FILE, FOLDER] = [0o170000, 0o100000, 0o040000];

export interface UnzipOptions {
  readonly maxFiles: number;
  readonly maxMegabytes: number;
  /** Makes the error for an archive that cannot be taken. */
  readonly refusal: (cause: string) => Error;
  /** Names the files that are made executable even if the archive does not mark them. */
  readonly programs?: RegExp;
  /** Puts each file on the disk before it goes on. */
  readonly flush?: boolean;
  readonly signal?: AbortSignal | undefined;
}

async function unpackEntry(zip: ZipFile, entry: Entry, folder: string, options: UnzipOptions): Promise<void> {
  // yauzl has already refused absolute paths and `..`. Links are refused here, so no file can land outside the folder.
  const { fileName, externalFileAttributes } = entry;
  const { programs, flush, signal } = options;
  const mode = externalFileAttributes >>> 16;
  if (![0, FILE, FOLDER].includes(mode & KIND)) throw new Error(`${fileName} is a link or a device`);
  const path = join(folder, fileName);
  await mkdir(fileName.endsWith('/') ? path : dirname(path), { recursive: true });
  if (fileName.endsWith('/')) return;
  const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  const isExecutable = (mode & 0o111) !== 0 || programs?.test(fileName);
  const file = createWriteStream(path, { flags: 'wx', mode: isExecutable ? 0o755 : 0o644, flush });
  await pipeline(content, file, { signal });
}

/** Unpacks plain files and folders into an empty folder, and refuses an archive that holds anything else. */
export async function unzip(archive: string, folder: string, options: UnzipOptions): Promise<void> {
  const { maxFiles, maxMegabytes, refusal } = options;
  const limit = maxMegabytes < 1024 ? `${maxMegabytes} MB` : `${maxMegabytes / 1024} GB`;
  let zip: ZipFile | undefined;
  try {
    const opened = await promisify<string, Options, ZipFile>(yauzl.open)(archive, {
      lazyEntries: true,
      autoClose: false,
    });
    zip = opened;
    if (opened.entryCount > maxFiles) throw new Error(`it holds over ${maxFiles} files`);
    let bytes = 0;
    await new Promise((resolve, reject) => {
      opened.on('error', reject).on('end', resolve);
      opened.on('entry', (entry: Entry) => {
        bytes += entry.uncompressedSize;
        if (bytes > maxMegabytes * 2 ** 20) reject(new Error(`it holds over ${limit}`));
        else unpackEntry(opened, entry, folder, options).then(() => opened.readEntry(), reject);
      });
      opened.readEntry();
    });
  } catch (thrown) {
    const isDuplicate = codeOf(thrown) === 'EEXIST';
    if (!isDuplicate && thrown instanceof Error && 'syscall' in thrown) throw thrown;
    const cause = isDuplicate ? 'it holds one name twice' : messageOf(thrown);
    throw refusal(cause.replace(/^(?:invalid relative|absolute) path: (.*)/s, '$1 would land outside its folder'));
  } finally {
    zip?.close();
  }
}
