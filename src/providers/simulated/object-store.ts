/** The simulated objects of one provider, in the sandbox's storage. docs/internals/formats.md describes the entries. */
import { error, Failure } from '../../core/diagnostic.js';
import { formatPath, type Path } from '../../core/path.js';
import { reveal, Secret, secret, type Json, type Mapping, type Value } from '../../core/value.js';
import type { Counterpart, RealObject } from '../../plugin/provider-contract.js';
import type { SandboxStorage } from '../../plugin/sandbox.js';
import { hexOf } from './invent.js';
import { pathsWhere, replaceParts } from './layers.js';

const VERSION = 1;

export interface SimulatedObject {
  readonly type: string;
  /** Its key in the store, and the source of its invented values. The engine sees it as the object's origin. */
  readonly seed: string;
  readonly mark: string;
  /** The provider's place, as JSON. */
  readonly place: string;
  readonly claim: Value;
  /** As its provider knows it, so without `given`. */
  readonly object: RealObject;
  /** The paths of the outputs that were invented. */
  readonly invented: readonly Path[];
  /** The program's `sandboxOutputs`. */
  readonly given: Mapping;
  readonly counterpart?: (Counterpart & { readonly object: RealObject; readonly mark: string }) | undefined;
}

interface Entry {
  readonly version: number;
  readonly value: Json;
  readonly secrets: readonly Path[];
}

const claimKey = (claim: Value): string => `claim/${hexOf(reveal(claim))}`;

export class ObjectStore {
  readonly #storage: SandboxStorage;

  constructor(storage: SandboxStorage) {
    this.#storage = storage;
  }

  get(type: string, seed: string | undefined): SimulatedObject | undefined {
    return this.#read(`object/${type}/${seed}`);
  }

  ofType(type: string): SimulatedObject[] {
    return this.#storage.keys(`object/${type}/`).flatMap((key) => this.#read(key) ?? []);
  }

  withClaim(claim: Value): SimulatedObject | undefined {
    const key = this.#storage.get(claimKey(claim));
    return typeof key === 'string' ? this.#read(key) : undefined;
  }

  put(one: SimulatedObject): void {
    const key = `object/${one.type}/${one.seed}`;
    const old = this.#read(key);
    const value = one as unknown as Value;
    const entry: Entry = {
      version: VERSION,
      value: reveal(value) as Json,
      secrets: pathsWhere(value, (part) => part instanceof Secret),
    };
    this.#storage.set(key, entry as unknown as Json);
    if (old?.claim) this.#storage.delete(claimKey(old.claim));
    if (one.claim) this.#storage.set(claimKey(one.claim), key);
  }

  delete({ type, seed, claim }: SimulatedObject): void {
    if (claim && this.withClaim(claim)?.seed === seed) this.#storage.delete(claimKey(claim));
    this.#storage.delete(`object/${type}/${seed}`);
  }

  #read(key: string): SimulatedObject | undefined {
    const entry = this.#storage.get(key) as Entry | undefined;
    if (!entry) return undefined;
    if (entry.version > VERSION) {
      const message = "the sandbox's data was written by a newer version of Drystone";
      throw new Failure(error('newer-format', message, { hint: 'Upgrade Drystone.' }));
    }
    const secrets = new Set(entry.secrets.map(formatPath));
    const marked = replaceParts<Value>(entry.value, (part, path) =>
      secrets.has(formatPath(path)) ? secret(part) : undefined,
    );
    return marked as unknown as SimulatedObject;
  }
}
