import { setImmediate as nextTurn } from 'node:timers/promises';
import { error, Failure } from '../core/diagnostic.js';
import type { Codec } from './codec.js';
import { formatLine, listNumbers, MAX_STORED_BYTES, pathOf, type Cursor, type Marker } from './format.js';
import type { Lock } from './lock.js';
import { advance } from './read-state.js';
import type { Entry, State } from './records.js';
import { Reducer } from './reducer.js';
import { unavailable, type StateStore } from './store.js';

/** How the engine changes state. */
export interface Journal {
  /** With every recorded entry applied, durable or not. */
  readonly state: Omit<Reducer, 'apply'>;
  /** Why nothing more can be written, once that is so. */
  readonly failure: Failure | undefined;
  /** Entries become durable in the order in which they were recorded, and soon, whether or not anyone waits. */
  record(entry: Entry): void;
  /** Waits until every entry so far is durable. False if that cannot be. */
  flush(): Promise<boolean>;
}

export function lockLost(): Failure {
  return new Failure(
    error('lock-lost', 'another run has taken over this stack, so this one has stopped', {
      hint: 'Wait for that run to end, then run the command again.',
    }),
  );
}

/** Writes a lock holder's entries. It touches nothing until the first is recorded, or `claim` is called. */
export class JournalWriter implements Journal {
  readonly state: Reducer;
  failure: Failure | undefined;
  readonly #store: StateStore;
  readonly #codec: Codec;
  readonly #lock: Lock;
  #cursor: Cursor;
  #claimed = false;
  #confirmed = false;
  #unwritten: string[] = [];
  #writing: Promise<void> = Promise.resolve();
  #writeIsDue = false;
  #file: number;

  constructor(store: StateStore, codec: Codec, lock: Lock, cursor: Cursor, state: State) {
    this.#store = store;
    this.#codec = codec;
    this.#lock = lock;
    this.#cursor = cursor;
    this.#file = cursor.file;
    this.state = new Reducer(state);
  }

  get claimed(): boolean {
    return this.#claimed;
  }

  /** Only meaningful after a flush. */
  get cursor(): Cursor {
    return { ...this.#cursor, file: this.#file };
  }

  /** The encoded entries that are not known to be durable. */
  get unwritten(): readonly string[] {
    return this.#unwritten;
  }

  /** Takes the next journal number, after which no earlier holder can write. */
  claim(): void {
    if (this.#claimed) return;
    this.#claimed = true;
    this.#append({ kind: 'claim', holder: this.#lock.token });
  }

  record(entry: Entry): void {
    this.claim();
    this.#append(entry);
  }

  /** Says that this holder writes no more. The marker gets a file to itself, since that file outlives compaction. */
  async end(): Promise<boolean> {
    if (!(await this.flush())) return false;
    this.#append({ kind: 'end' });
    return this.flush();
  }

  async flush(): Promise<boolean> {
    await this.#writing;
    return !this.failure;
  }

  #append(entry: Entry | Marker): void {
    const line = { n: this.#cursor.entry + 1, ...entry };
    const json = this.#codec.encode(line);
    if (entry.kind !== 'claim' && entry.kind !== 'end') this.state.apply(entry);
    this.#cursor = advance(this.#cursor, line, this.#file + 1);
    this.#unwritten.push(json);
    if (this.#writeIsDue) return;
    this.#writeIsDue = true;
    this.#writing = this.#writing.then(() => this.#write());
  }

  async #write(): Promise<void> {
    // Lets every step that is ready now share this sync.
    await nextTurn();
    this.#writeIsDue = false;
    if (this.failure) return;
    try {
      if (!this.#confirmed) await this.#writeClaim();
      for (let left = this.#unwritten.length; left > 0;) left -= await this.#writeFile(left);
    } catch (thrown) {
      this.failure = unavailable(this.#store, 'written', thrown);
    }
  }

  /** The claim's file may be kept for good, so it holds nothing else. */
  async #writeClaim(): Promise<void> {
    // A claim by one who has lost the lock would take the number that its new holder is about to use.
    if (!(await this.#lock.isHeld())) throw lockLost();
    await this.#writeFile(1);
    // The number may only have been free because a later holder has come, gone and compacted.
    const snapshots = await listNumbers(this.#store, 'snapshots');
    if ((snapshots.at(-1) ?? 0) >= this.#file) throw lockLost();
    this.#confirmed = true;
  }

  /**
   * Writes as many entries as fit in a file, up to `most`, and says how many. One file at a time: a file that overtook
   * the one before it could land behind another holder's claim.
   */
  async #writeFile(most: number): Promise<number> {
    let [text, bytes, count] = ['', 0, 0];
    for (const json of this.#unwritten.slice(0, most)) {
      const line = formatLine(json);
      bytes += Buffer.byteLength(line);
      if (bytes > MAX_STORED_BYTES) break;
      text += line;
      count++;
    }
    if (!(await this.#store.create(pathOf('journal', this.#file + 1), text))) throw lockLost();
    this.#file++;
    this.#unwritten = this.#unwritten.slice(count);
    return count;
  }
}
