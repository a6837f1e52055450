import { decodeText } from '../core/text.js';
import { CommandError } from './command-error.js';
import type { Input } from './terminal.js';

/** Windows PowerShell writes UTF-16, which starts with a byte order mark. Undefined for what is not text. */
function decode(bytes: Uint8Array): string | undefined {
  const { text, byteOrderMark, damagedAt } = decodeText(bytes);
  // UTF-32 starts with the same mark as UTF-16, and would come out with a zero after each letter.
  const isUtf32 = byteOrderMark === 'utf-16le' && text.includes('\0');
  return damagedAt === undefined && !isUtf32 ? text : undefined;
}

export async function readPiped(stdin: Input): Promise<string | undefined> {
  const bytes = await stdin.readAll();
  if (!bytes?.length) return undefined;
  const text = decode(bytes);
  if (text !== undefined) return text.replace(/\r?\n$/, '');
  const hint = 'Save text with the encoding UTF-8. Encode other data first, as base64 for example.';
  throw new CommandError('usage', 'standard input is not UTF-8 or UTF-16 text', hint);
}
