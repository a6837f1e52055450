/** Keys that need no network: from a passphrase, or from a key file. */
import { scryptSync } from 'node:crypto';
import { error, Failure } from '../core/diagnostic.js';
import type { Environment } from '../core/environment.js';
import { deriveKey, type Envelope, type Key } from './envelope.js';
import { keyFilePath, readKeyFile } from './key-file.js';

/** Part of envelope version 1. */
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 128 * 2 ** 20 };

function noPassphrase(): Failure {
  return new Failure(
    error('no-key', "this stack's secrets need a passphrase, and none is set", {
      hint: 'Put the passphrase in the environment variable DRYSTONE_PASSPHRASE.',
    }),
  );
}

function wrongKey(what: string, hint: string): Failure {
  return new Failure(error('wrong-key', `${what} is not the one that encrypted this stack's secrets`, { hint }));
}

export function passphraseKey(passphrase: string | undefined, salt: string): Key {
  if (!passphrase) throw noPassphrase();
  return deriveKey('passphrase', salt, scryptSync(passphrase.normalize('NFC'), salt, 32, SCRYPT));
}

export function fileKey(env: Environment, salt: string): Key {
  const path = keyFilePath(env);
  const material = readKeyFile(path);
  if (material) return deriveKey('keyfile', salt, material);
  throw new Failure(
    error('no-key', `this stack's secrets were encrypted with a key file, and there is none at ${path}`, {
      hint: 'Copy the key file there from your backup or from the computer that made it, or name it in DRYSTONE_KEY_FILE.',
    }),
  );
}

/** The new passphrase is tried too, so that the environment that started a rotation opens the stack at any point. */
export function findLocalKey({ source, salt, check }: Envelope, env: Environment): Key {
  if (source === 'keyfile') {
    const key = fileKey(env, salt);
    if (key.check === check) return key;
    throw wrongKey(`the key file ${keyFilePath(env)}`, 'Name the right key file in DRYSTONE_KEY_FILE.');
  }
  for (const passphrase of new Set([env.DRYSTONE_PASSPHRASE, env.DRYSTONE_NEW_PASSPHRASE].filter(Boolean))) {
    const key = passphraseKey(passphrase, salt);
    if (key.check === check) return key;
  }
  if (!env.DRYSTONE_PASSPHRASE) throw noPassphrase();
  throw wrongKey(
    'the passphrase',
    'Check the environment variable DRYSTONE_PASSPHRASE. Once drystone secrets rotate has begun, the new one counts.',
  );
}
