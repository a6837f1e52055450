import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';

/** Replaces a vendor's type data. `parts` are by name, and `licence` says where the data came from and on what terms. */
export function writeSpec(vendor, parts, licence) {
  const folder = new URL(`../../stdlib/specs/data/${vendor}/`, import.meta.url);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(new URL('LICENSE', folder), licence);
  let bytes = 0;
  for (const [name, part] of Object.entries(parts)) {
    const packed = brotliCompressSync(JSON.stringify(part));
    writeFileSync(new URL(`${name}.json.br`, folder), packed);
    bytes += packed.length;
  }
  return bytes;
}
