/**
 * Encrypts what the server keeps secret. The master key stays outside the database, and only wraps the server's keys
 * in it. A rotation adds a key and wraps all of them anew, so nothing else has to be rewritten.
 */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Db, Tables } from './database/tables.js';
import { createMasterKey, KEY_BYTES, readMasterKey, settleMasterKey, wrongMasterKey } from './master-key.js';
import type { ServerOptions } from './options.js';

type KeyRow = Tables['server_keys'];

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const FORMAT = 'v1';

/** `purpose` ties a value to its place, so that it cannot be opened as another stack's. */
export interface Vault {
  /** That of the key with which it seals. */
  readonly version: number;
  seal(purpose: string, text: string): string;
  /** Throws if the value was changed, or sealed for another purpose. */
  open(purpose: string, sealed: string): string;
}

function encrypt(key: Uint8Array, purpose: string, bytes: Uint8Array): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(purpose));
  return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]).toString('base64url');
}

function decrypt(key: Uint8Array, purpose: string, text: string): Buffer {
  const data = Buffer.from(text, 'base64url');
  const decipher = createDecipheriv('aes-256-gcm', key, data.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(purpose)).setAuthTag(data.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
}

export const keyRows = (db: Db): Promise<KeyRow[]> =>
  db.selectFrom('server_keys').selectAll().orderBy('version').execute();

export const wrapKeys = (master: Buffer, keys: readonly Buffer[]): KeyRow[] =>
  keys.map((key, index) => ({ version: index + 1, wrapped: encrypt(master, `key ${index + 1}`, key) }));

/** Undefined if they were wrapped with another master key. */
export function unwrapKeys(master: Buffer, rows: readonly KeyRow[]): Buffer[] | undefined {
  try {
    return rows.map(({ version, wrapped }) => decrypt(master, `key ${version}`, wrapped));
  } catch {
    return undefined;
  }
}

/** The server's keys, oldest first. A database that has none gets its first. */
export async function openKeys(db: Db, options: ServerOptions): Promise<Buffer[]> {
  if ((await keyRows(db)).length === 0) {
    await createMasterKey(options);
    await db
      .insertInto('server_keys')
      .values(wrapKeys(readMasterKey(options), [randomBytes(KEY_BYTES)]))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  const rows = await keyRows(db);
  await settleMasterKey(options, rows.length, (key) => unwrapKeys(key, rows) !== undefined);
  const keys = unwrapKeys(readMasterKey(options), rows);
  if (!keys) throw wrongMasterKey('the master key is not the one that this data was encrypted with');
  return keys;
}

export async function openVault(db: Db, options: ServerOptions): Promise<Vault> {
  const keys = await openKeys(db, options);
  const keyOf = (version: number): Buffer => {
    const key = keys[version - 1];
    if (!key) throw new Error(`the server has no key ${version}`);
    return key;
  };
  return {
    version: keys.length,
    seal: (purpose, text) => `${FORMAT}.${keys.length}.${encrypt(keyOf(keys.length), purpose, Buffer.from(text))}`,
    open(purpose, sealed) {
      const [format, version, data = ''] = sealed.split('.');
      if (format !== FORMAT) throw new Error('this is not a sealed value');
      return decrypt(keyOf(Number(version)), purpose, data).toString();
    },
  };
}
