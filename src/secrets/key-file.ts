import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, linkSync, mkdirSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { userConfigFolder } from '../cloud/config-folder.js';
import { codeOf, error, Failure, messageOf } from '../core/diagnostic.js';
import type { Environment } from '../core/environment.js';
import { decodeText } from '../core/text.js';

const FORM = /^drystone-key-v1 ([\w-]{43})$/;

export { userConfigFolder };

export function keyFilePath(env: Environment): string {
  return env.DRYSTONE_KEY_FILE ? resolve(env.DRYSTONE_KEY_FILE) : join(userConfigFolder(env), 'key');
}

/** Undefined if there is no such file. */
export function readKeyFile(path: string): Uint8Array | undefined {
  const hint = 'Restore the file from your backup. Do not delete it: a new key cannot open the old secrets.';
  let text: string;
  try {
    text = decodeText(readFileSync(path)).text;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT' || codeOf(thrown) === 'ENOTDIR') return undefined;
    throw new Failure(error('no-key', `the key file cannot be read: ${messageOf(thrown)}`, { hint }));
  }
  const key = FORM.exec(text.trim())?.[1];
  if (!key) throw new Failure(error('no-key', `${path} is not a key file that this Drystone can read`, { hint }));
  return Buffer.from(key, 'base64url');
}

function sync(path: string, flags: string, text?: string): void {
  const file = openSync(path, flags, 0o600);
  try {
    if (text) writeSync(file, text);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** The file appears whole or not at all, and never over another. False if another process made it first. */
export function createKeyFile(path: string): boolean {
  const draft = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      sync(draft, 'wx', `drystone-key-v1 ${randomBytes(32).toString('base64url')}\n`);
      linkSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    if (process.platform !== 'win32') sync(dirname(path), 'r');
    return true;
  } catch (thrown) {
    if (codeOf(thrown) === 'EEXIST' && readKeyFile(path)) return false;
    throw new Failure(
      error('no-key', `a key file for the secrets could not be made: ${messageOf(thrown)}`, {
        hint: 'Set DRYSTONE_KEY_FILE to a path that you can write to, or set DRYSTONE_PASSPHRASE.',
      }),
    );
  }
}
