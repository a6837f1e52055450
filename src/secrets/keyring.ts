import { scryptSync } from 'node:crypto';
import { error, Failure } from '../core/diagnostic.js';
import { deriveKey, newSalt, parseEnvelope, seal, unseal, type Key, type KeySource } from './envelope.js';
import { createKeyFile, keyFilePath, readKeyFile, type Environment } from './key-file.js';

/** Each method throws a `Failure` if the key is missing or wrong. */
export interface Cipher {
  encrypt(text: string): string;
  decrypt(envelope: string): string;
}

export interface KeyringOptions {
  /** The stack's `secrets:` setting, if it has one. */
  readonly source: KeySource | undefined;
  readonly env: Environment;
  readonly onNewKeyFile: (path: string) => void;
}

/** Part of envelope version 1. */
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 128 * 2 ** 20 };

/**
 * One stack's keys. A value is decrypted with the source that it names. New values reuse the first key that opened
 * something, so a run derives one key, and a stack does not end up under two passphrases by a typing mistake.
 */
export class Keyring implements Cipher {
  readonly #options: KeyringOptions;
  readonly #keys = new Map<string, Key>();
  #writing: Key | undefined;

  constructor(options: KeyringOptions) {
    this.#options = options;
  }

  /** True once the stack is known to have secrets. */
  get inUse(): boolean {
    return this.#keys.size > 0;
  }

  /** Proves that secrets can be written, and makes the key file if this is the first need of it. */
  prepare(): Key {
    const { source, env } = this.#options;
    this.#writing ??= this.#key(source ?? (env.DRYSTONE_PASSPHRASE ? 'passphrase' : 'keyfile'), newSalt(), true);
    return this.#writing;
  }

  encrypt(text: string): string {
    return seal(this.prepare(), text);
  }

  decrypt(text: string): string {
    const envelope = parseEnvelope(text);
    const key = this.#key(envelope.source, envelope.salt, false);
    if (key.check !== envelope.check) throw this.#wrongKey(envelope.source);
    const plain = unseal(key, envelope);
    if ((this.#options.source ?? key.source) === key.source) this.#writing ??= key;
    return plain;
  }

  #key(source: KeySource, salt: string, mayCreate: boolean): Key {
    let key = this.#keys.get(`${source}.${salt}`);
    if (!key) {
      key = deriveKey(source, salt, source === 'passphrase' ? this.#stretch(salt) : this.#keyFile(mayCreate));
      this.#keys.set(`${source}.${salt}`, key);
    }
    return key;
  }

  #stretch(salt: string): Uint8Array {
    const passphrase = this.#options.env.DRYSTONE_PASSPHRASE;
    if (passphrase) return scryptSync(passphrase.normalize('NFC'), salt, 32, SCRYPT);
    throw new Failure(
      error('no-key', "this stack's secrets need a passphrase, and none is set", {
        hint: 'Put the passphrase in the environment variable DRYSTONE_PASSPHRASE.',
      }),
    );
  }

  #keyFile(mayCreate: boolean): Uint8Array {
    const path = keyFilePath(this.#options.env);
    if (mayCreate && !readKeyFile(path) && createKeyFile(path)) this.#options.onNewKeyFile(path);
    const key = readKeyFile(path);
    if (key) return key;
    throw new Failure(
      error('no-key', `this stack's secrets were encrypted with a key file, and there is none at ${path}`, {
        hint: 'Copy the key file there from your backup or from the computer that made it, or name it in DRYSTONE_KEY_FILE.',
      }),
    );
  }

  #wrongKey(source: KeySource): Failure {
    const [what, hint] =
      source === 'passphrase'
        ? ['the passphrase', 'Check the environment variable DRYSTONE_PASSPHRASE.']
        : [`the key file ${keyFilePath(this.#options.env)}`, 'Name the right key file in DRYSTONE_KEY_FILE.'];
    return new Failure(error('wrong-key', `${what} is not the one that encrypted this stack's secrets`, { hint }));
  }
}
