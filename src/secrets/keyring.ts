import { error, Failure } from '../core/diagnostic.js';
import type { Environment } from '../core/environment.js';
import {
  damaged,
  deriveKey,
  newSalt,
  parseEnvelope,
  saltOf,
  seal,
  sourceNamedIn,
  unseal,
  wrappedKeyIn,
} from './envelope.js';
import type { Envelope, Key } from './envelope.js';
import { parseHandover } from './handover.js';
import { createKeyFile, keyFilePath, readKeyFile } from './key-file.js';
import { otherKey, type KeyService } from './key-service.js';
import { isLocalKind, isService, type KeySource, type ServiceKind } from './key-source.js';
import { fileKey, findLocalKey, passphraseKey } from './local-key.js';

/** Each method throws a `Failure` if the key is missing or wrong. */
export interface Cipher {
  encrypt(text: string): string;
  decrypt(envelope: string): string;
}

export interface KeyringOptions {
  /** The stack's `secrets:` setting, if it has one. */
  readonly source: KeySource | undefined;
  /** The key service that `source` names. No other is ever asked, whatever an envelope says. */
  readonly service?: KeyService | undefined;
  readonly env: Environment;
  /** Keys that other keyrings have opened with the same environment. This one adds its own. */
  readonly opened?: Map<string, Key> | undefined;
  readonly onNewKeyFile: (path: string) => void;
  /** Called before the key file becomes the key for new values. It may throw to forbid that. */
  readonly beforeKeyFile?: () => void;
  /** The name of the stack if it is a sandbox, whose state no other copy of the project shares. */
  readonly sandbox?: string | undefined;
  /** What an unfinished rotation has left. */
  readonly handovers?: () => Promise<readonly string[]>;
}

const idOf = ({ source, salt, check }: Envelope | Key): string => `${source}.${salt}.${check}`;

function asFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  throw thrown;
}

function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (thrown) {
    return asFailure(thrown);
  }
}

/**
 * One stack's keys. `unlock` and `ready` do all that needs waiting and keep any failure, which `decrypt` and `encrypt`
 * throw where the key is needed. New values reuse the first key that opened something, so a run fetches one key, and a
 * stack does not end up under two passphrases by a typing mistake.
 */
export class Keyring implements Cipher {
  readonly #options: KeyringOptions;
  /** What came of asking each key's own source. */
  readonly #found = new Map<string, Key | Failure>();
  readonly #fetching = new Map<string, Promise<void>>();
  /** Keys from a handover. They only read. */
  readonly #former = new Map<string, Key>();
  #recalling: Promise<void> | undefined;
  #writing: Key | undefined;
  #lastRead: Key | undefined;
  #unready: Failure | undefined;
  #used = false;

  constructor(options: KeyringOptions) {
    this.#options = options;
  }

  /** True once the stack is known to have secrets. */
  get inUse(): boolean {
    return this.#used;
  }

  /** Every key that has been opened or made. */
  get keys(): Key[] {
    return [...this.#found.values(), ...this.#former.values()].filter((key): key is Key => !(key instanceof Failure));
  }

  /** True if one of the keys with these checks has been opened from its own source. */
  hasOpened(checks: readonly string[]): boolean {
    return [...this.#found.values()].some((key) => !(key instanceof Failure) && checks.includes(key.check));
  }

  /** Why each key that was asked for could not be had. */
  get failures(): Failure[] {
    return [...this.#found.values()].filter((key) => key instanceof Failure);
  }

  /** Where the key for new values comes from. */
  get source(): KeySource {
    const { source, env } = this.#options;
    const isPassphrase = this.#writing ? this.#writing.source === 'passphrase' : Boolean(env.DRYSTONE_PASSPHRASE);
    const kind = isPassphrase ? 'passphrase' : 'keyfile';
    return source ?? { kind, text: kind };
  }

  /** True if something has been met that takes the key file to open. */
  get needsKeyFile(): boolean {
    return [...this.#found.keys()].some((id) => id.startsWith('keyfile.') && !this.#former.has(id));
  }

  /** Gets the keys of these envelopes, each key once. */
  async unlock(texts: Iterable<string>): Promise<void> {
    let header: string | undefined;
    for (const text of texts) {
      if (header && text.startsWith(header)) continue;
      const envelope = attempt(() => parseEnvelope(text));
      if (envelope instanceof Failure) continue;
      header = text.slice(0, -envelope.data.length);
      await this.#fetch(envelope);
      if (this.#found.get(idOf(envelope)) instanceof Failure) await this.recall();
    }
  }

  /** Learns the keys that an unfinished rotation has handed over. */
  recall(): Promise<void> {
    return (this.#recalling ??= this.#readHandovers());
  }

  /** Has the key service make a data key, unless one is open already or comes with the envelopes in `existing`. */
  async ready(existing: () => readonly string[] = () => []): Promise<void> {
    const { source, service } = this.#options;
    if (this.#writing || !source || !service) return;
    await this.unlock(existing().filter((text) => sourceNamedIn(text) === source.kind));
    if (this.#writing) return;
    try {
      const { wrapped, material } = await service.newDataKey();
      this.#writeWith(deriveKey(source.kind, saltOf(wrapped), material));
    } catch (thrown) {
      this.#unready = asFailure(thrown);
    }
  }

  /** Proves that secrets can be written, and makes the key file if this is the first need of it. */
  prepare(): Key {
    const key = this.#writing ?? this.#writeWith(this.#newLocalKey());
    this.#used = true;
    return key;
  }

  encrypt(text: string): string {
    return seal(this.prepare(), text);
  }

  decrypt(text: string): string {
    const envelope = parseEnvelope(text);
    this.#used = true;
    const key = this.#former.get(idOf(envelope)) ?? this.#keyOf(envelope);
    if (key instanceof Failure) throw key;
    this.#lastRead = key;
    return unseal(key, envelope);
  }

  /**
   * Writes with the stack's current key, so that an outdated stack file does not undo a rotation. That is the key of
   * `sample`, or else the one that has just opened the state.
   */
  async followKey(sample?: string): Promise<void> {
    if (sample) await this.unlock([sample]);
    const key = sample ? this.#keyOf(parseEnvelope(sample)) : this.#lastRead;
    if (key instanceof Failure) throw key;
    if (!key || this.#former.has(idOf(key))) return;
    const { kind } = this.source;
    if (key.source === kind) return void (this.#writing = key);
    const { sandbox } = this.#options;
    const mismatch = `the state's key comes from ${key.source}, but the stack file's from ${kind}`;
    if (sandbox !== undefined) {
      const hint = `Each copy of the project has its own sandbox state. To move this one to the stack file's source, run: drystone secrets rotate --stack ${sandbox}\nThen commit the stack file.`;
      throw new Failure(error('wrong-key', mismatch, { hint }));
    }
    const hint = 'Get the newest stack file. To change the key, run: drystone secrets rotate SOURCE';
    throw new Failure(error('wrong-key', `${mismatch}, which may have been retired`, { hint }));
  }

  #writeWith(key: Key): Key {
    this.#found.set(idOf(key), key);
    return (this.#writing ??= key);
  }

  #keep(envelope: Envelope, key: Key | Failure): Key | Failure {
    this.#found.set(idOf(envelope), key);
    if (!(key instanceof Failure)) this.#options.opened?.set(this.#openedId(envelope), key);
    if (!(key instanceof Failure) && (this.#options.source?.kind ?? key.source) === key.source) this.#writing ??= key;
    return key;
  }

  #openedId(envelope: Envelope): string {
    return `${this.#options.source?.text} ${idOf(envelope)}`;
  }

  #known(envelope: Envelope): Key | Failure | undefined {
    const opened = this.#options.opened?.get(this.#openedId(envelope));
    return this.#found.get(idOf(envelope)) ?? (opened && this.#keep(envelope, opened));
  }

  #keyOf(envelope: Envelope): Key | Failure {
    const found = this.#known(envelope);
    if (found) return found;
    if (!isLocalKind(envelope.source)) throw new Error('A value was decrypted before its key was unlocked');
    return this.#keep(
      envelope,
      attempt(() => findLocalKey(envelope, this.#options.env)),
    );
  }

  async #fetch(envelope: Envelope): Promise<void> {
    const id = idOf(envelope);
    if (this.#known(envelope)) return;
    if (isLocalKind(envelope.source)) return void this.#keyOf(envelope);
    const fetching =
      this.#fetching.get(id) ??
      this.#unwrap(envelope)
        .catch(asFailure)
        .then((key) => void this.#keep(envelope, key));
    this.#fetching.set(id, fetching);
    await fetching;
  }

  async #unwrap({ source: kind, salt, check }: Envelope): Promise<Key> {
    const { source, service } = this.#options;
    const wrapped = wrappedKeyIn(kind as ServiceKind, salt);
    if (!service || source?.kind !== kind) throw otherKey(kind as ServiceKind, wrapped);
    const key = deriveKey(kind, salt, await service.unwrap(wrapped));
    if (key.check === check) return key;
    throw damaged('the key in an encrypted value has been changed');
  }

  async #readHandovers(): Promise<void> {
    for (const text of (await this.#options.handovers?.()) ?? []) {
      const envelope = attempt(() => parseEnvelope(text));
      if (envelope instanceof Failure) continue;
      // A keyring of its own, since the key of a rotation that never took effect must not be written with.
      const opener = new Keyring({ ...this.#options, handovers: undefined });
      await opener.unlock([text]);
      const plain = attempt(() => opener.decrypt(text));
      if (!(plain instanceof Failure)) for (const key of parseHandover(plain)) this.#former.set(idOf(key), key);
    }
  }

  #newLocalKey(): Key {
    const { env, onNewKeyFile, beforeKeyFile } = this.#options;
    const { source } = this;
    if (isService(source)) throw this.#unready ?? new Error('A value was encrypted before its key was ready');
    if (source.kind === 'passphrase') return passphraseKey(env.DRYSTONE_PASSPHRASE, newSalt());
    beforeKeyFile?.();
    const path = keyFilePath(env);
    if (!readKeyFile(path) && createKeyFile(path)) onNewKeyFile(path);
    return fileKey(env, newSalt());
  }
}
