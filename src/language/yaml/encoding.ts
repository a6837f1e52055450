export interface Encoding {
  readonly name: 'utf-8' | 'utf-16le' | 'utf-16be';
  readonly byteOrderMark: boolean;
}

export interface Decoded {
  /** Without the byte order mark. */
  readonly text: string;
  readonly encoding: Encoding;
  /** The offset of the first thing that is not text in this encoding. */
  readonly damagedAt: number | undefined;
}

/** Without a byte order mark, UTF-16 shows in the zero half of the first character, which in YAML is ASCII. */
function encodingOf([first, second, third]: Uint8Array): Encoding {
  if (first === 0xff && second === 0xfe) return { name: 'utf-16le', byteOrderMark: true };
  if (first === 0xfe && second === 0xff) return { name: 'utf-16be', byteOrderMark: true };
  if (first === 0 && second) return { name: 'utf-16be', byteOrderMark: false };
  if (first && second === 0) return { name: 'utf-16le', byteOrderMark: false };
  return { name: 'utf-8', byteOrderMark: first === 0xef && second === 0xbb && third === 0xbf };
}

export function decode(bytes: Uint8Array): Decoded {
  const encoding = encodingOf(bytes);
  try {
    const text = new TextDecoder(encoding.name, { fatal: true }).decode(bytes);
    const zero = text.indexOf('\0');
    return { text, encoding, damagedAt: zero < 0 ? undefined : zero };
  } catch {
    const text = new TextDecoder(encoding.name).decode(bytes);
    return { text, encoding, damagedAt: text.indexOf('\ufffd') };
  }
}

export function encode(text: string, { name, byteOrderMark }: Encoding): Uint8Array {
  const bytes = Buffer.from(byteOrderMark ? `\ufeff${text}` : text, name === 'utf-8' ? 'utf8' : 'utf16le');
  return name === 'utf-16be' ? bytes.swap16() : bytes;
}
