import { Failure, warning, type Diagnostic } from '../core/diagnostic.js';
import type { Codec } from './codec.js';
import { compact } from './compact.js';
import { integrityFaults } from './integrity.js';
import { JournalWriter, type Journal } from './journal.js';
import { acquireLock, type Lock, type LockOptions } from './lock.js';
import { readState, type StoredState } from './read-state.js';
import type { State } from './records.js';
import { findRecoveryFile, saveRecoveryFile } from './recovery-file.js';
import { unavailable, type StateStore } from './store.js';

export interface OpenOptions extends LockOptions {
  readonly store: StateStore;
  readonly codec: Codec;
  /** Named in the lock. */
  readonly operation: string;
  /** Where a recovery file may go if the store fails, best first. */
  readonly recoveryPlaces?: readonly StateStore[];
}

export interface LockedState {
  /** As it was when the lock was taken. */
  readonly state: State;
  readonly journal: Journal;
  /** Saves, compacts and unlocks. It gives what went wrong with that. */
  close(): Promise<Diagnostic[]>;
}

/** An earlier holder that is still writing makes a claim fail, at most until it is out of entries. */
const CLAIM_TRIES = 20;

async function takeOver(options: OpenOptions, lock: Lock): Promise<[StoredState, JournalWriter]> {
  const { store, codec, recoveryPlaces = [] } = options;
  for (let tries = 1; ; tries++) {
    const stored = await readState(store, codec);
    const journal = new JournalWriter(store, codec, lock, stored.cursor, stored.state);
    if (!stored.cursor.holder && stored.compacted) return [stored, journal];

    // The last holder never finished and may only be paused: shut it out before planning from what it wrote. The
    // claim also makes this run compact, and so scrub, even if it changes nothing.
    journal.claim();
    const recovered = await findRecoveryFile(recoveryPlaces, codec, stored.cursor);
    for (const entry of recovered?.entries ?? []) journal.record(entry);
    if (await journal.flush()) {
      // A file that stays is harmless, since its holder is no longer the last.
      await recovered?.discard().catch(() => undefined);
      return [stored, journal];
    }
    const overtaken = journal.failure?.diagnostics[0]?.code === 'lock-lost';
    if (journal.failure && (!overtaken || tries === CLAIM_TRIES || !(await lock.isHeld()))) throw journal.failure;
  }
}

async function finish(options: OpenOptions, lock: Lock, journal: JournalWriter, base: State): Promise<Diagnostic[]> {
  const { store, codec, recoveryPlaces = [] } = options;
  if (!journal.claimed) return [];
  if (!(await journal.end())) {
    const file = await saveRecoveryFile(recoveryPlaces, lock.token, journal.unwritten);
    const saved = file ? ` What could not be written is in ${file}.` : '';
    const next = ' The next run finds out what became of the steps that were under way.';
    return (journal.failure?.diagnostics ?? []).map((cause) => ({ ...cause, hint: `${cause.hint}${saved}${next}` }));
  }

  const state = journal.state.state();
  const [fault] = integrityFaults(state);
  if (fault) throw new Error(`This run broke the state: ${fault}`);
  try {
    // Once the lock is lost the folder is another run's, which will compact it.
    if (await lock.isHeld()) await compact(store, codec, { cursor: journal.cursor, state }, base);
    return [];
  } catch (thrown) {
    const { message } = unavailable(store, 'written', thrown);
    return [warning('state-unavailable', message, { hint: 'Nothing is lost: every change is in the journal.' })];
  }
}

/** Takes the lock, reads the state, and gives the one way to change it. The caller must `close` it. */
export async function openState(options: OpenOptions): Promise<LockedState> {
  const lock = await acquireLock(options.store, options.operation, options);
  try {
    const [stored, journal] = await takeOver(options, lock);
    return {
      state: journal.claimed ? journal.state.state() : stored.state,
      journal,
      close: () => finish(options, lock, journal, stored.base).finally(() => lock.release()),
    };
  } catch (thrown) {
    await lock.release();
    throw thrown instanceof Failure ? thrown : unavailable(options.store, 'read', thrown);
  }
}
