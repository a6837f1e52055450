/**
 * Encrypts what the server keeps secret. The master key stays outside the database, and only wraps the server's keys
 * in it. A rotation adds a key and wraps all of them anew, so nothing else has to be rewritten.
 */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../core/diagnostic.js';
import type { Database } from './database/open.js';
import type { ServerOptions } from './options.js';

export const MASTER_KEY_FILE = 'master.key';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const FORMAT = 'v1';

/** `purpose` ties a value to its place, so that it cannot be opened as another stack's. */
export interface Vault {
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

function wrongMasterKey(message: string): Failure {
  const hint = `Put this database's ${MASTER_KEY_FILE} into the data folder, or its text into DRYSTONE_MASTER_KEY. Servers that share a database need the same key.`;
  return new Failure(error('wrong-key', message, { hint }));
}

/** A key is made only for a database that has none yet. */
function readMasterKey({ data, env }: ServerOptions, isNew: boolean): Buffer {
  const file = join(data, MASTER_KEY_FILE);
  if (!env.DRYSTONE_MASTER_KEY && !existsSync(file)) {
    if (!isNew) throw wrongMasterKey(`the master key is missing from ${data}`);
    writeFileSync(file, `${randomBytes(KEY_BYTES).toString('base64')}\n`, { flag: 'wx', mode: 0o600, flush: true });
  }
  const key = Buffer.from(env.DRYSTONE_MASTER_KEY || readFileSync(file, 'utf8'), 'base64');
  if (key.length !== KEY_BYTES) throw wrongMasterKey(`the master key is not ${KEY_BYTES} bytes in base64`);
  return key;
}

export async function openVault({ db }: Database, options: ServerOptions): Promise<Vault> {
  const stored = db.selectFrom('server_keys').selectAll().orderBy('version');
  const isNew = (await stored.execute()).length === 0;
  const master = readMasterKey(options, isNew);
  if (isNew) {
    const first = { version: 1, wrapped: encrypt(master, 'key 1', randomBytes(KEY_BYTES)) };
    await db
      .insertInto('server_keys')
      .values(first)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  const keys = (await stored.execute()).map(({ version, wrapped }) => {
    try {
      return decrypt(master, `key ${version}`, wrapped);
    } catch {
      throw wrongMasterKey('the master key is not the one that this database was made with');
    }
  });
  const keyOf = (version: number): Buffer => {
    const key = keys[version - 1];
    if (!key) throw new Error(`the server has no key ${version}`);
    return key;
  };
  return {
    seal: (purpose, text) => `${FORMAT}.${keys.length}.${encrypt(keyOf(keys.length), purpose, Buffer.from(text))}`,
    open(purpose, sealed) {
      const [format, version, data = ''] = sealed.split('.');
      if (format !== FORMAT) throw new Error('this is not a sealed value');
      return decrypt(keyOf(Number(version)), purpose, data).toString();
    },
  };
}
