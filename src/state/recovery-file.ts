import type { Codec } from './codec.js';
import { formatLine, parseLine, readable, type Cursor, type JournalLine } from './format.js';
import type { Entry } from './records.js';
import type { StateStore } from './store.js';

/** Named after the lock holder, so that it can only ever continue the journal that this holder wrote last. */
const pathOf = (holder: string): string => `recovery/${holder}.log`;

/** Saves entries that could not be written to the journal, in the first place that takes them, and says where. */
export async function saveRecoveryFile(
  places: readonly StateStore[],
  holder: string,
  lines: readonly string[],
): Promise<string | undefined> {
  for (const place of places) {
    try {
      await place.replace(pathOf(holder), readable(lines.map(formatLine).join('')));
      return `${place.location}/${pathOf(holder)}`;
    } catch {
      continue;
    }
  }
  return undefined;
}

export interface Recovered {
  readonly entries: readonly Entry[];
  discard(): Promise<void>;
}

/** The entries that the journal's last holder could not write, if it left them. */
export async function findRecoveryFile(
  places: readonly StateStore[],
  codec: Codec,
  { holder, entry }: Cursor,
): Promise<Recovered | undefined> {
  if (!holder) return undefined;
  for (const place of places) {
    const text = await place.read(pathOf(holder)).catch(() => undefined);
    if (!text) continue;
    const entries: Entry[] = [];
    for (const raw of text.split('\n')) {
      const line = codec.decode(parseLine(raw, place)) as JournalLine | undefined;
      if (line?.n === entry + entries.length + 1 && line.kind !== 'claim' && line.kind !== 'end') entries.push(line);
    }
    return { entries, discard: () => place.remove(pathOf(holder)) };
  }
  return undefined;
}
