import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { codeOf, messageOf } from '../../../core/diagnostic.js';
import { installError } from './install-error.js';

const MAX_BYTES = 8 * 2 ** 30;
const MAX_FILES = 10_000;
const [KIND, FILE, FOLDER] = [0o170000, 0o100000, 0o040000];

async function unpackEntry(zip: ZipFile, entry: Entry, folder: string, signal?: AbortSignal): Promise<void> {
  // yauzl has already refused absolute paths and `..`. Links are refused here, so no file can land outside the folder.
  const { fileName, externalFileAttributes } = entry;
  const mode = externalFileAttributes >>> 16;
  if (![0, FILE, FOLDER].includes(mode & KIND)) throw new Error(`${fileName} is a link or a device`);
  const path = join(folder, fileName);
  await mkdir(fileName.endsWith('/') ? path : dirname(path), { recursive: true });
  if (fileName.endsWith('/')) return;
  const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  const isExecutable = (mode & 0o111) !== 0 || fileName.startsWith('terraform-provider-');
  await pipeline(content, createWriteStream(path, { flags: 'wx', mode: isExecutable ? 0o755 : 0o644, flush: true }), {
    signal,
  });
}

/** Unpacks plain files and folders into an empty folder, and refuses an archive that holds anything else. */
export async function unpackArchive(
  archive: string,
  folder: string,
  title: string,
  signal?: AbortSignal,
): Promise<void> {
  let zip: ZipFile | undefined;
  try {
    const opened = await promisify<string, Options, ZipFile>(yauzl.open)(archive, {
      lazyEntries: true,
      autoClose: false,
    });
    zip = opened;
    if (opened.entryCount > MAX_FILES) throw new Error(`it holds over ${MAX_FILES} files`);
    let bytes = 0;
    await new Promise((resolve, reject) => {
      opened.on('error', reject).on('end', resolve);
      opened.on('entry', (entry: Entry) => {
        bytes += entry.uncompressedSize;
        if (bytes > MAX_BYTES) reject(new Error('it holds over 8 GB'));
        else unpackEntry(opened, entry, folder, signal).then(() => opened.readEntry(), reject);
      });
      opened.readEntry();
    });
  } catch (thrown) {
    const isDuplicate = codeOf(thrown) === 'EEXIST';
    if (!isDuplicate && thrown instanceof Error && 'syscall' in thrown) throw thrown;
    const cause = (isDuplicate ? 'it holds one name twice' : messageOf(thrown)).replace(
      /^(?:invalid relative|absolute) path: (.*)/s,
      '$1 would land outside its folder',
    );
    const hint = "Nothing was installed. Try another version, and tell the provider's publisher.";
    throw installError('provider-not-installed', `the archive of ${title} was refused: ${cause}`, hint);
  } finally {
    zip?.close();
  }
}
