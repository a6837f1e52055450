/** The earlier states that a store keeps, and where to go on from when the current one is damaged. */
import { Failure } from '../core/diagnostic.js';
import { limiter } from '../core/scheduler.js';
import type { Codec } from './codec.js';
import { listNumbers, parseLine, pathOf, START, type JournalLine, type Snapshot } from './format.js';
import { parseSnapshot, readSnapshot, type StoredState } from './read-state.js';
import { EMPTY_STATE, type Identity, type ObjectKey } from './records.js';
import { PARALLEL_REQUESTS, unavailable, type StateStore } from './store.js';

export interface KeptSnapshot {
  /** Such as `snapshots/000000000042.log` or `backups/000000000003.log`. */
  readonly name: string;
  /** When it was saved, in ISO 8601. */
  readonly time: string;
  readonly damaged: boolean;
  /** Both are left out if it is damaged. */
  readonly serial?: number;
  readonly resources?: number;
}

/** For `catch`: gives undefined for damage, and throws any other failure again. */
export function unlessDamaged(thrown: unknown): undefined {
  if (thrown instanceof Failure && thrown.diagnostics[0]?.code === 'state-damaged') return undefined;
  throw thrown;
}

/** Leaves secrets encrypted, so that no key is needed. */
const UNDECODED: Pick<Codec, 'decode'> = { decode: (stored) => stored };

async function describeKept(store: StateStore, name: string): Promise<KeptSnapshot[]> {
  const [text, modified] = await Promise.all([store.read(name), store.modified(name)]);
  if (text === undefined || modified === undefined) return [];
  const written = new Date(modified).toISOString();
  try {
    const { state, time = written } = parseSnapshot(store, UNDECODED, name, text);
    return [{ name, time, damaged: false, serial: state.serial, resources: state.objects.length }];
  } catch (thrown) {
    unlessDamaged(thrown);
    return [{ name, time: written, damaged: true }];
  }
}

/** The snapshots and then the backups, each with the newest first. It needs no key and no lock. */
export async function listKept(store: StateStore): Promise<KeptSnapshot[]> {
  const kept: KeptSnapshot[] = [];
  try {
    for (const folder of ['snapshots', 'backups'] as const) {
      const numbers = (await listNumbers(store, folder)).toReversed();
      for (const number of numbers) kept.push(...(await describeKept(store, pathOf(folder, number))));
    }
    return kept;
  } catch (thrown) {
    throw unavailable(store, 'read', thrown);
  }
}

/** The keys of the objects that a stack has had, as far as its kept states go. A copy's original does not count. */
export async function formerKeys(
  store: StateStore,
  { project, stack }: Pick<Identity, 'project' | 'stack'>,
): Promise<Set<ObjectKey>> {
  const keys = new Set<ObjectKey>();
  for (const { name } of (await listKept(store)).filter(({ damaged }) => !damaged)) {
    const { state } = parseSnapshot(store, UNDECODED, name, await store.read(name));
    if (state.identity?.project !== project || state.identity.stack !== stack) continue;
    for (const { key } of state.objects) keys.add(key);
  }
  return keys;
}

export interface Salvaged extends StoredState {
  /** The text of each journal file that comes after `base`, by its number. */
  readonly unapplied: ReadonlyMap<number, string>;
}

/** Gives the newest whole snapshot, with a cursor and a serial that are past everything in the store. */
export async function salvage(store: StateStore, codec: Codec): Promise<Salvaged> {
  const [snapshots, files] = await Promise.all([listNumbers(store, 'snapshots'), listNumbers(store, 'journal')]);
  let whole: Snapshot | undefined;
  for (const number of snapshots.toReversed()) whole ??= await readSnapshot(store, codec, number).catch(unlessDamaged);
  const { cursor, state } = whole ?? { cursor: START, state: EMPTY_STATE };

  const limit = limiter(PARALLEL_REQUESTS);
  const read = async (file: number): Promise<[number, string]> => [
    file,
    (await store.read(pathOf('journal', file))) ?? '',
  ];
  const later = files.filter((file) => file > cursor.file);
  const unapplied = new Map(await Promise.all(later.map((file) => limit(() => read(file)))));

  const fences = [...cursor.fences];
  let { entry } = cursor;
  for (const [file, text] of unapplied) {
    for (const raw of text.split('\n').filter(Boolean)) {
      const line = parseLine(raw, store) as JournalLine | undefined;
      entry = Math.max(entry + 1, line?.n ?? 0);
      if (line?.kind === 'claim') fences.push(file);
    }
  }
  const file = Math.max(snapshots.at(-1) ?? 0, files.at(-1) ?? 0);
  return {
    // The last writer may still be alive, so the next claim has to be kept as a fence.
    cursor: { file, entry, fences, holder: 'unknown' },
    state: { ...state, serial: state.serial + entry - cursor.entry },
    base: state,
    compacted: false,
    unapplied,
  };
}
