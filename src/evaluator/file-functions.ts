/** The functions that read the project's files. */
import { createHash } from 'node:crypto';
import { codeOf, messageOf } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { decodeText } from '../core/text.js';
import type { Json, Value } from '../core/value.js';
import { FunctionError, type CallContext, type HostFunction } from '../expression/index.js';
import { archiveFunction } from './archive-function.js';
import { globFolders } from './glob-folders.js';

const MEGABYTE = 1024 * 1024;
const MAX_FILE_BYTES = 32 * MEGABYTE;
const MAX_HASHED_BYTES = 1024 * MEGABYTE;
const FILE_TROUBLE: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read',
};

function oneText(name: string, what: string, args: readonly Value[]): string {
  const [text] = args;
  if (args.length !== 1 || typeof text !== 'string' || text === '')
    throw new FunctionError(`$${name} takes ${what}, as text`);
  return text;
}

const troubleOf = (thrown: unknown): string =>
  FILE_TROUBLE[codeOf(thrown) ?? ''] ?? `cannot be read: ${messageOf(thrown)}`;

function readBytes(files: ProjectFiles, call: CallContext, path: string, maxBytes = MAX_FILE_BYTES): Uint8Array {
  let bytes: Uint8Array;
  try {
    bytes = files.read(path, maxBytes);
  } catch (thrown) {
    const tooLarge = `is larger than ${maxBytes / MEGABYTE} MB, which is the limit`;
    const trouble = codeOf(thrown) === 'EFBIG' ? tooLarge : troubleOf(thrown);
    const hint = "Paths start at the project's folder. A component finds its own files through component.dir.";
    throw new FunctionError(`the file ${JSON.stringify(path)} ${trouble}`, { code: 'unreadable-file', hint });
  }
  if (files.isSecret?.(path)) call.readSecret = true;
  return bytes;
}

export function readText(files: ProjectFiles, call: CallContext, path: string): string {
  const { text, damagedAt } = decodeText(readBytes(files, call, path));
  if (damagedAt === undefined) return text;
  const line = text.slice(0, damagedAt).split(/\r\n?|\n/).length;
  const hint =
    'Save it as UTF-8, which a spreadsheet calls "CSV UTF-8". For a file that is not text, use $fileBase64 or a "source" property.';
  const message = `the file ${JSON.stringify(path)} is not text: line ${line} is not valid UTF-8`;
  throw new FunctionError(message, { code: 'unreadable-file', hint });
}

function requireFolder(files: ProjectFiles, folder: string): void {
  let trouble = 'is a file';
  try {
    files.read(folder, MAX_FILE_BYTES);
  } catch (thrown) {
    if (codeOf(thrown) === 'EISDIR') return;
    if (codeOf(thrown) !== 'EFBIG') trouble = troubleOf(thrown);
  }
  const hint =
    "Correct the path, which starts at the project's folder. If there are to be no files, make an empty folder.";
  throw new FunctionError(`the folder ${JSON.stringify(folder)} ${trouble}`, { code: 'unreadable-file', hint });
}

/** A missing folder is an error. If it counted as empty, a loop over its files would delete all their resources. */
function listFiles(files: ProjectFiles, pattern: string): readonly string[] {
  const folders = globFolders(pattern);
  const found = files.glob(pattern);
  if (folders.length === 1 && found.length > 0) return found;
  for (const folder of folders) {
    const hasMatch = found.some((path) => path.startsWith(`${folder}/`));
    if (folder !== '' && !hasMatch) requireFolder(files, folder);
  }
  return found;
}

export function fileFunctions(files: ProjectFiles): Record<string, HostFunction> {
  const paths = new Map<string, string>();
  function file(this: CallContext, ...args: Json[]): string {
    const path = oneText('file', 'the path of a file', args);
    const text = readText(files, this, path);
    paths.set(text, path);
    return text;
  }
  function fileBase64(this: CallContext, ...args: Json[]): string {
    const path = oneText('fileBase64', 'the path of a file', args);
    return Buffer.from(readBytes(files, this, path)).toString('base64');
  }
  function fileSha256(this: CallContext, ...args: Json[]): string {
    const path = oneText('fileSha256', 'the path of a file', args.slice(0, 1));
    const [, encoding = 'hex'] = args;
    if ((encoding !== 'hex' && encoding !== 'base64') || args.length > 2)
      throw new FunctionError("$fileSha256 takes the path of a file, and perhaps 'hex' or 'base64'");
    return createHash('sha256')
      .update(readBytes(files, this, path, MAX_HASHED_BYTES))
      .digest(encoding);
  }
  return {
    file: Object.assign(file, { pathOfText: (text: string) => paths.get(text) }),
    fileBase64,
    fileSha256: Object.assign(fileSha256, { isUntimed: true }),
    files: (...args) => listFiles(files, oneText('files', 'a pattern such as "site/**"', args)),
    archive: archiveFunction(files),
  };
}
