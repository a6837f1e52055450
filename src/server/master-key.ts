/** Where the master key is kept: in `DRYSTONE_MASTER_KEY`, or else in a file of the data folder. */
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { error, Failure, messageOf } from '../core/diagnostic.js';
import { decodeText } from '../core/text.js';
import { renameWithRetry } from '../platform/rename.js';
import { syncFolder } from '../platform/sync-folder.js';
import type { ServerOptions } from './options.js';

export const KEY_BYTES = 32;

export const masterKeyFile = ({ data }: ServerOptions): string => join(data, 'master.key');
/** These are named by the number of the server's keys that they wrap. */
const nextKeyFile = (options: ServerOptions, version: number): string => `${masterKeyFile(options)}.${version}.new`;
export const oldKeyFile = (options: ServerOptions, version: number): string =>
  `${masterKeyFile(options)}.${version}.old`;

export function wrongMasterKey(message: string): Failure {
  const hint =
    'Put the master.key that belongs to it into the data folder, or its text into DRYSTONE_MASTER_KEY. Servers that share a database need the same key, and a backup needs the key of its time.';
  return new Failure(error('wrong-key', message, { hint }));
}

export function parseKey(text: string, source: string): Buffer {
  const key = Buffer.from(text, 'base64');
  if (key.length === KEY_BYTES) return key;
  const hint = `Copy the whole key again. To make a new one, run: openssl rand -base64 ${KEY_BYTES}`;
  throw new Failure(error('wrong-key', `${source} does not hold ${KEY_BYTES} bytes in base64`, { hint }));
}

function readKeyFile(file: string): string {
  try {
    return decodeText(readFileSync(file)).text;
  } catch (thrown) {
    throw wrongMasterKey(`the master key cannot be read (${messageOf(thrown)})`);
  }
}

export function readMasterKey(options: ServerOptions): Buffer {
  const [given, file] = [options.env.DRYSTONE_MASTER_KEY, masterKeyFile(options)];
  if (given) return parseKey(given, 'DRYSTONE_MASTER_KEY');
  if (!existsSync(file)) throw wrongMasterKey(`the master key is missing from ${options.data}`);
  return parseKey(readKeyFile(file), file);
}

async function writeKey(file: string, key: Buffer, flag: 'w' | 'wx'): Promise<void> {
  writeFileSync(file, `${key.toString('base64')}\n`, { flag, mode: 0o600, flush: true });
  await syncFolder(dirname(file));
}

/** For a new database. A key that is there already is kept. */
export async function createMasterKey(options: ServerOptions): Promise<void> {
  const file = masterKeyFile(options);
  if (!options.env.DRYSTONE_MASTER_KEY && !existsSync(file)) await writeKey(file, randomBytes(KEY_BYTES), 'wx');
}

/** Makes the next key, and has it on the disk before the database needs it. The old one is kept for old backups. */
export async function prepareMasterKey(options: ServerOptions, version: number): Promise<Buffer> {
  const key = randomBytes(KEY_BYTES);
  await writeKey(oldKeyFile(options, version - 1), readMasterKey(options), 'w');
  await writeKey(nextKeyFile(options, version), key, 'w');
  return key;
}

/** The last step of a rotation. If that was cut short, whatever opens the data next does it. */
export async function settleMasterKey(
  options: ServerOptions,
  version: number,
  fits: (key: Buffer) => boolean,
): Promise<void> {
  const [file, next] = [masterKeyFile(options), nextKeyFile(options, version)];
  if (!existsSync(next) || !fits(Buffer.from(readKeyFile(next), 'base64'))) return;
  await renameWithRetry(next, file);
  await syncFolder(options.data);
}
