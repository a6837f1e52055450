import { Redactor, secretTexts } from '../core/redaction.js';
import { limiter } from '../core/scheduler.js';
import { Failure } from '../core/diagnostic.js';
import { mapChildren, secret, type Mapping, type Value } from '../core/value.js';
import type { Codec } from './codec.js';
import { formatLine, listNumbers, numberOf, pathOf, type Folder, type Snapshot } from './format.js';
import { readSnapshot } from './read-state.js';
import type { State } from './records.js';
import type { StateStore } from './store.js';

const KEPT_SNAPSHOTS = 10;
/** The fields of records that hold users' values. */
const VALUE_FIELDS = ['id', 'inputs', 'outputs', 'config', 'place', 'claim', 'parent'] as const;

type Valued = Partial<Record<(typeof VALUE_FIELDS)[number], Value>>;

/** Every value in a state, such as for teaching a redactor its secrets. */
export function valuesOf(state: State): Value[] {
  const records = [...state.providers, ...state.objects, ...state.intents] as Valued[];
  return [state.outputs, ...records.flatMap((record) => VALUE_FIELDS.map((field) => record[field] ?? null))];
}

/** Marks every plain copy of the redactor's secrets. */
function scrub(state: State, redactor: Redactor): State {
  const markAll = <T extends object>(records: readonly T[]): T[] =>
    records.map((record) => {
      const marked: Valued = {};
      for (const field of VALUE_FIELDS) {
        const value = (record as Valued)[field];
        if (typeof value === 'string') marked[field] = redactor.mark(value);
        else if (value !== undefined) marked[field] = mapChildren(value, (child) => redactor.mark(child));
      }
      return { ...record, ...marked };
    });
  return {
    ...state,
    providers: markAll(state.providers),
    objects: markAll(state.objects),
    intents: markAll(state.intents),
    outputs: mapChildren(state.outputs, (child) => redactor.mark(child)) as Mapping,
  };
}

function writeSnapshot(store: StateStore, codec: Codec, snapshot: Snapshot): Promise<void> {
  return store.replace(pathOf('snapshots', snapshot.cursor.file), formatLine(codec.encode(snapshot)));
}

async function scrubSnapshots(store: StateStore, codec: Codec, kept: number[], redactor: Redactor): Promise<void> {
  for (const number of kept) {
    try {
      const { cursor, state } = await readSnapshot(store, codec, number);
      await writeSnapshot(store, codec, { cursor, state: scrub(state, redactor) });
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      // What cannot be read is no use as history, and may hold the plain text.
      await store.remove(pathOf('snapshots', number));
    }
  }
}

/** Removes the numbered files that `keep` turns down, and the temporary files of runs that were killed. */
async function sweep(store: StateStore, folder: Folder, keep: (number: number) => boolean): Promise<void> {
  const limit = limiter(16);
  const doomed = (await store.list(folder)).filter((name) => {
    const number = numberOf(name);
    return number === undefined ? name.endsWith('.tmp') : !keep(number);
  });
  await Promise.all(doomed.map((name) => limit(() => store.remove(`${folder}/${name}`))));
}

/**
 * Folds the journal into a new snapshot. `base` is the state of the snapshot before it: text that has become secret
 * since then is scrubbed from the new snapshot and from the kept ones.
 */
export async function compact(
  store: StateStore,
  codec: Codec,
  { cursor, state }: Snapshot,
  base: State,
): Promise<void> {
  const before = secretTexts(valuesOf(base));
  const fresh = new Redactor(secret([...secretTexts(valuesOf(state))].filter((text) => !before.has(text))));
  const kept = (await listNumbers(store, 'snapshots')).filter((n) => n < cursor.file).slice(1 - KEPT_SNAPSHOTS);

  await writeSnapshot(store, codec, { cursor, state: fresh.isEmpty ? state : scrub(state, fresh) });
  if (!fresh.isEmpty) await scrubSnapshots(store, codec, kept, fresh);
  await sweep(store, 'snapshots', (number) => number >= (kept[0] ?? cursor.file));
  // The last file stays so that the loss of this snapshot would show as a gap, and not as an older state.
  const fences = new Set(cursor.fences);
  await sweep(store, 'journal', (number) => number >= cursor.file || fences.has(number));
}
