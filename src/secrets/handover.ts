/**
 * A rotation first saves the old data keys, encrypted under the new one, so that the new key opens a stack that is half
 * rotated. It is never the other way round: a copy of that would lead a leaked old key to the new one.
 */
import { seal, type Key } from './envelope.js';

type StoredKey = Omit<Key, 'bytes'> & { readonly bytes: string };

export function sealHandover(next: Key, former: readonly Key[]): string {
  const stored = former.map((key): StoredKey => ({ ...key, bytes: Buffer.from(key.bytes).toString('base64url') }));
  return seal(next, JSON.stringify(stored));
}

/** Takes the decrypted text. */
export function parseHandover(text: string): Key[] {
  return (JSON.parse(text) as StoredKey[]).map((key) => ({ ...key, bytes: Buffer.from(key.bytes, 'base64url') }));
}
