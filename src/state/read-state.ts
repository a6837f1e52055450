import { messageOf } from '../core/diagnostic.js';
import type { Codec } from './codec.js';
import {
  damaged,
  listNumbers,
  parseLine,
  pathOf,
  START,
  type Cursor,
  type JournalLine,
  type Snapshot,
} from './format.js';
import { integrityFaults } from './integrity.js';
import { EMPTY_STATE, type State } from './records.js';
import { Reducer } from './reducer.js';
import { PARALLEL_REQUESTS, unavailable, type StateStore } from './store.js';

export interface StoredState extends Snapshot {
  /** The newest snapshot's state, before the journal was applied to it. */
  readonly base: State;
  /** False if the journal has files that compaction would remove. */
  readonly compacted: boolean;
}

export function parseSnapshot(
  store: StateStore,
  codec: Pick<Codec, 'decode'>,
  path: string,
  text: string | undefined,
): Snapshot {
  const snapshot = codec.decode(parseLine(text ?? '', store)) as Partial<Snapshot> | undefined;
  if (!snapshot) throw damaged(store, `${path} has been changed or cut short`);
  const misplaced = path.startsWith('snapshots/') && path !== pathOf('snapshots', snapshot.cursor?.file ?? 0);
  if (misplaced) throw damaged(store, `${path} holds what belongs in another file`);
  return snapshot as Snapshot;
}

export async function readSnapshot(store: StateStore, codec: Codec, number: number): Promise<Snapshot> {
  const path = pathOf('snapshots', number);
  return parseSnapshot(store, codec, path, await store.read(path));
}

/** The journal files from `first` to `last` in order, each asked for well before its turn. */
async function* readAhead(
  store: StateStore,
  first: number,
  last: number,
): AsyncGenerator<[number, string | undefined]> {
  const coming: Promise<string | undefined>[] = [];
  for (let file = first, next = first; file <= last; file++) {
    for (; next <= last && coming.length < PARALLEL_REQUESTS; next++) {
      const reading = store.read(pathOf('journal', next));
      // Nobody waits for the later ones if an earlier one is damaged.
      reading.catch(() => undefined);
      coming.push(reading);
    }
    yield [file, await coming.shift()];
  }
}

/** Where the journal stands after a line that is in the file with this number. */
export function advance(cursor: Cursor, line: JournalLine, file: number): Cursor {
  const next = { ...cursor, file, entry: line.n };
  if (line.kind === 'end') return { ...next, holder: undefined };
  if (line.kind !== 'claim') return next;
  return { ...next, holder: line.holder, fences: cursor.holder ? [...cursor.fences, file] : cursor.fences };
}

async function replay(store: StateStore, codec: Codec, newest: number | undefined): Promise<StoredState> {
  const [snapshot, files] = await Promise.all([
    newest === undefined ? { cursor: START, state: EMPTY_STATE } : readSnapshot(store, codec, newest),
    listNumbers(store, 'journal'),
  ]);
  const last = files.at(-1) ?? 0;
  let { cursor, state } = snapshot;

  if (last > cursor.file) {
    const reducer = new Reducer(state);
    let torn: string | undefined;
    for await (const [file, text] of readAhead(store, cursor.file + 1, last)) {
      const path = pathOf('journal', file);
      if (text === undefined) throw damaged(store, `${path} is missing, or a snapshot that came after it`);
      const lines = text.replace(/\n$/, '').split('\n');
      for (const [index, raw] of lines.entries()) {
        const line = codec.decode(parseLine(raw, store)) as JournalLine | undefined;
        // A line that has its end was written whole, and so may have been acted on.
        if (!line && index === lines.length - 1 && !text.endsWith('\n')) {
          torn ??= path;
          continue;
        }
        // A torn entry was never acknowledged, so only the claim of the next holder may follow it.
        if (line?.n !== cursor.entry + 1 || (torn && line.kind !== 'claim')) {
          throw damaged(store, `an entry in ${torn ?? path} has been changed or lost`);
        }
        torn = undefined;
        cursor = advance(cursor, line, file);
        try {
          if (line.kind !== 'claim' && line.kind !== 'end') reducer.apply(line);
        } catch (thrown) {
          throw damaged(store, `${path} does not fit: ${messageOf(thrown)}`);
        }
      }
    }
    cursor = { ...cursor, file: last };
    state = reducer.state();
  }

  const [fault] = integrityFaults(state);
  if (fault) throw damaged(store, fault);
  const kept = new Set([snapshot.cursor.file, ...snapshot.cursor.fences]);
  return { cursor, state, base: snapshot.state, compacted: files.every((file) => kept.has(file)) };
}

/** Gives a whole state without taking the lock or writing anything, even while a run is writing. */
export async function readState(store: StateStore, codec: Codec): Promise<StoredState> {
  const newestSnapshot = async (): Promise<number | undefined> => (await listNumbers(store, 'snapshots')).at(-1);
  try {
    for (let newest = await newestSnapshot(); ;) {
      const [result] = await Promise.allSettled([replay(store, codec, newest)]);
      // A run that ended meanwhile may have removed journal files from under this read.
      const now = await newestSnapshot();
      if (now !== newest) newest = now;
      else if (result.status === 'fulfilled') return result.value;
      else throw result.reason;
    }
  } catch (thrown) {
    throw unavailable(store, 'read', thrown);
  }
}
