/**
 * Records as stored JSON. A secret becomes `{"$secret": ENVELOPE}`. A mapping that could be taken for that, or whose
 * order JSON.parse would change, becomes `{"$entries": [[KEY, VALUE], ...]}`.
 */
import { entriesOf, keysOf, mappingOf, Secret, UNKNOWN, type Value } from '../core/value.js';
import type { Cipher } from '../secrets/keyring.js';

export interface Codec {
  encode(record: unknown): string;
  /** Takes parsed JSON, and reuses it. */
  decode(stored: unknown): unknown;
}

const isDelicate = (key: string): boolean => key.charCodeAt(0) <= 57 && /^(?:\$secret|\$entries|\d+)$/.test(key);

/** True if JSON.stringify gives its stored form, as it does for most records. */
function isOrdinary(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isOrdinary);
  if (value === UNKNOWN || value instanceof Secret) return false;
  for (const key in value) if (isDelicate(key) || !isOrdinary((value as Record<string, unknown>)[key])) return false;
  return true;
}

export function createCodec(cipher: Cipher): Codec {
  const envelopes = new WeakMap<Secret, string>();

  function envelopeOf(value: Secret): string {
    const envelope = envelopes.get(value) ?? cipher.encrypt(encode(value.reveal()));
    envelopes.set(value, envelope);
    return envelope;
  }

  function encode(value: unknown): string {
    if (isOrdinary(value)) return JSON.stringify(value);
    if (value === UNKNOWN) throw new Error('An unknown value cannot be stored');
    if (value instanceof Secret) return `{"$secret":${JSON.stringify(envelopeOf(value))}}`;
    if (Array.isArray(value)) return `[${value.map(encode).join(',')}]`;
    const entries = entriesOf(value as Record<string, unknown>).filter(([, item]) => item !== undefined);
    if (keysOf(value as object).some(isDelicate)) return `{"$entries":${encode(entries)}}`;
    return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${encode(item)}`).join(',')}}`;
  }

  function decode(stored: unknown): unknown {
    if (typeof stored !== 'object' || stored === null) return stored;
    if (Array.isArray(stored)) return stored.map(decode);
    const fields = stored as Record<string, unknown>;
    if (typeof fields.$secret === 'string')
      return new Secret(decode(JSON.parse(cipher.decrypt(fields.$secret))) as Value);
    if (fields.$entries) return mappingOf(decode(fields.$entries) as [string, unknown][]);
    for (const key in fields) if (typeof fields[key] === 'object') fields[key] = decode(fields[key]);
    return fields;
  }

  return { encode, decode };
}

/** Decodes each secret to one that holds its envelope in place of its value. */
export const SEALED: Codec = createCodec({
  decrypt: (envelope) => JSON.stringify(envelope),
  encrypt() {
    throw new Error('A sealed state cannot be written');
  },
});
