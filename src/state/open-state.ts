import { Failure, warning, type Diagnostic } from '../core/diagnostic.js';
import type { Codec } from './codec.js';
import { compact } from './compact.js';
import { pathOf } from './format.js';
import { integrityFaults } from './integrity.js';
import { JournalWriter, lockLost, type Journal } from './journal.js';
import { salvage, unlessDamaged, type Salvaged } from './kept-states.js';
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
  /**
   * For a caller who will replace the whole state. A damaged one then opens as its newest whole snapshot, and the
   * serial counts on from this one if it is higher.
   */
  readonly replacingFrom?: number | undefined;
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

type Opened = StoredState & Partial<Salvaged>;

async function takeOver(options: OpenOptions, lock: Lock): Promise<[Opened, JournalWriter]> {
  const { store, codec, recoveryPlaces = [], replacingFrom } = options;
  for (let tries = 1; ; tries++) {
    const reading = readState(store, codec);
    const stored: Opened =
      replacingFrom === undefined
        ? await reading
        : ((await reading.catch(unlessDamaged)) ?? (await salvage(store, codec)));
    const serial = Math.max(stored.state.serial, replacingFrom ?? 0);
    const journal = new JournalWriter(store, codec, lock, stored.cursor, { ...stored.state, serial });
    if (stored.unapplied) return [stored, journal];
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

async function finish(options: OpenOptions, lock: Lock, journal: JournalWriter, stored: Opened): Promise<Diagnostic[]> {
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
  // The journal does not show that damage was passed over or that the serial jumped. Only the new snapshot does.
  const needsSnapshot = stored.unapplied !== undefined || stored.state.serial < (options.replacingFrom ?? 0);
  try {
    // Once the lock is lost the folder is another run's, which will compact it.
    if (!(await lock.isHeld())) return needsSnapshot ? [...lockLost().diagnostics] : [];
    for (const [file, text] of stored.unapplied ?? []) await store.replace(pathOf('damaged', file), text);
    // Nothing becomes secret by passing over damage, and scrubbing would remove the damaged files.
    await compact(store, codec, { cursor: journal.cursor, state }, stored.unapplied ? state : stored.base);
    return [];
  } catch (thrown) {
    const { message, diagnostics } = unavailable(store, 'written', thrown);
    if (needsSnapshot) return [...diagnostics];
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
      close: () => finish(options, lock, journal, stored).finally(() => lock.release()),
    };
  } catch (thrown) {
    await lock.release();
    throw thrown instanceof Failure ? thrown : unavailable(options.store, 'read', thrown);
  }
}
