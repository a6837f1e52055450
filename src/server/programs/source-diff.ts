import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { createTwoFilesPatch } from 'diff';
import Type, { type Static } from 'typebox';
import { messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import { invalid } from '../http/refusal.js';
import { Fields } from '../http/schemas.js';
import { filesIn, type ZippedFile } from './zip.js';

const LARGEST_FILE = 512 * 1024;
const ALL_TEXT = 8 * 2 ** 20;
const MOST_EDITS = 1000;

export const FileChange = Fields({
  path: Type.String(),
  change: Type.Enum(['added', 'changed', 'removed']),
  /** A unified diff. */
  patch: Type.Optional(Type.String()),
  /** What the patch cannot show, or why there is none. */
  note: Type.Optional(Type.String()),
});
export type FileChange = Static<typeof FileChange>;

async function digestOf(file: ZippedFile): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of await file.open()) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

function kindOf({ mode }: ZippedFile): string {
  if ((mode & 0o170000) === 0o120000) return 'a link';
  return mode & 0o111 ? 'executable' : 'a plain file';
}

async function isSame(old: ZippedFile, file: ZippedFile): Promise<boolean> {
  return old.size === file.size && kindOf(old) === kindOf(file) && (await digestOf(old)) === (await digestOf(file));
}

async function textOf(file: ZippedFile | undefined): Promise<string | undefined> {
  if (!file) return '';
  const { text, damagedAt } = decodeText(await buffer(await file.open()));
  return damagedAt === undefined && !text.includes('\0') ? text : undefined;
}

async function patchOf(path: string, old?: ZippedFile, file?: ZippedFile): Promise<Pick<FileChange, 'patch' | 'note'>> {
  const [before, after] = [await textOf(old), await textOf(file)];
  if (before === undefined || after === undefined) return { note: 'It is not text.' };
  const limit = { context: 3, maxEditLength: old && file ? MOST_EDITS : Infinity };
  const patch = createTwoFilesPatch(path, path, before, after, undefined, undefined, limit);
  if (patch === undefined) return { note: 'It has too many changes to show.' };
  const isOtherKind = file && kindOf(file) !== (old ? kindOf(old) : 'a plain file');
  return { patch: patch.slice(patch.indexOf('--- ')), ...(isOtherKind && { note: `It is now ${kindOf(file)}.` }) };
}

async function compare(before: Map<string, ZippedFile>, after: Map<string, ZippedFile>): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  let room = ALL_TEXT;
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [old, file] = [before.get(path), after.get(path)];
    if (old && file && (await isSame(old, file))) continue;
    const change = old && file ? 'changed' : old ? 'removed' : 'added';
    const size = Math.max(old?.size ?? 0, file?.size ?? 0);
    if (size > Math.min(LARGEST_FILE, room)) {
      changes.push({
        path,
        change,
        note: size > LARGEST_FILE ? 'It is too large to show.' : 'There is too much to show.',
      });
    } else {
      room -= size;
      changes.push({ path, change, ...(await patchOf(path, old, file)) });
    }
  }
  return changes;
}

/** Lists every file that differs, even where its text cannot be shown. */
export async function diffSources(before: Buffer | undefined, after: Buffer): Promise<FileChange[]> {
  const files = [before ? await filesIn(before) : new Map<string, ZippedFile>(), await filesIn(after)] as const;
  return compare(...files).catch((thrown: unknown) => {
    throw invalid(`the source is damaged: ${messageOf(thrown)}`);
  });
}
