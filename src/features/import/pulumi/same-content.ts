/** Pulumi records a hash of each asset and archive. It tells whether the program's file is the one that was deployed. */
import { createHash } from 'node:crypto';
import { unzipSync } from 'fflate';

const BLOCK = 512;

/** The header that Go writes for a file with mode 600 and no owner or time. */
function tarHeader(path: string, size: number): Buffer {
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, offset: number, width: number): number =>
    header.write(value.toString(8).padStart(width - 1, '0'), offset);
  const split = path.length > 100 ? path.lastIndexOf('/', 155) : -1;
  header.write(path.slice(split + 1), 0, 100);
  header.write(path.slice(0, Math.max(split, 0)), 345, 155);
  for (const offset of [108, 116, 329, 337]) octal(0, offset, 8);
  octal(0o600, 100, 8);
  octal(size, 124, 12);
  octal(0, 136, 12);
  header.write('        0', 148);
  header.write('ustar\u000000', 257);
  octal(
    header.reduce((sum, byte) => sum + byte, 0),
    148,
    7,
  );
  header[154] = 0;
  return header;
}

/** Pulumi hashes a folder, or a set of assets, as a tar file. */
function hashAsTar(zip: Uint8Array): string | undefined {
  let files: Record<string, Uint8Array>;
  try {
    files = unzipSync(zip);
  } catch {
    return undefined;
  }
  // A folder's files come before the next name, as a walk finds them.
  const order = (path: string): Buffer => Buffer.from(path.replaceAll('/', '\0'));
  const hash = createHash('sha256');
  for (const [path, bytes] of Object.entries(files).sort(([a], [b]) => order(a).compare(order(b)))) {
    hash.update(tarHeader(path, bytes.length)).update(bytes);
    hash.update(Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK));
  }
  return hash.update(Buffer.alloc(2 * BLOCK)).digest('hex');
}

/** `bytes` are those of a file, which may be a zip that Drystone has made. In doubt it says no. */
export function hasContent(bytes: Uint8Array, hash: string): boolean {
  return createHash('sha256').update(bytes).digest('hex') === hash || hashAsTar(bytes) === hash;
}
