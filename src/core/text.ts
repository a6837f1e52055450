/** The one place where bytes from a user become text, and where edited text becomes bytes again. */
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The encoding that a byte order mark names. Bytes without a mark are UTF-8, and have null. */
export type ByteOrderMark = 'utf-8' | 'utf-16le' | 'utf-16be' | null;

export interface DecodedText {
  /** The text without its byte order mark. Invalid bytes have become U+FFFD. */
  readonly text: string;
  readonly byteOrderMark: ByteOrderMark;
  /** The offset of the first U+FFFD in `text`, if any bytes were invalid. */
  readonly damagedAt: number | undefined;
}

export function decodeText(bytes: Uint8Array): DecodedText {
  const text = legacyHookDecode(bytes);
  const byteOrderMark = getBOMEncoding(bytes);
  // A valid file may contain U+FFFD itself. In that case its text encodes to the same bytes again.
  const replacedAt = text.indexOf('\ufffd');
  const isDamaged = replacedAt >= 0 && !encodeText(text, byteOrderMark).equals(bytes);
  return { text, byteOrderMark, damagedAt: isDamaged ? replacedAt : undefined };
}

/** The reverse of `decodeText`, so that an edit keeps a file's encoding. */
export function encodeText(text: string, byteOrderMark: ByteOrderMark): Buffer {
  if (byteOrderMark === null) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, byteOrderMark === 'utf-8' ? 'utf8' : 'utf16le');
  return byteOrderMark === 'utf-16be' ? bytes.swap16() : bytes;
}

/** For text that other code has decoded and that may still start with a mark, such as a command's output. */
export function withoutByteOrderMark(text: string): string {
  return decodeText(Buffer.from(text)).text;
}
