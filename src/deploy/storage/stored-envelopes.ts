/** Where encrypted values are found: in stack files, and in the lines of a store. */
import { envelopeOf, type Node, type StackFile } from '../../language/index.js';
import type { Keyring } from '../../secrets/keyring.js';
import { parseLine } from '../../state/format.js';
import type { StateStore } from '../../state/store.js';

/** The codec escapes every other use of this key, so a match is never part of a user's value. */
export const STORED_SECRET = /(?<=\{"\$secret":")[^"\\]*(?="\})/g;
export const HANDOVER_PATH = 'keys/handover.log';

export interface FoundEnvelope {
  readonly text: string;
  readonly node: Node;
}

export function envelopesIn(node: Node): FoundEnvelope[] {
  const text = envelopeOf(node);
  if (text !== undefined) return [{ text, node }];
  if (node.kind === 'scalar') return [];
  return (node.kind === 'list' ? node.items : node.entries.map(({ value }) => value)).flatMap(envelopesIn);
}

export function configEnvelopes({ config }: StackFile): string[] {
  return [...config.values()].flatMap(({ value }) => envelopesIn(value)).map(({ text }) => text);
}

/** Fetches the keys for whatever is read through it, so that the codec never has to wait. */
export function unlockingStore(store: StateStore, keyring: Keyring): StateStore {
  return {
    location: store.location,
    list: (folder) => store.list(folder),
    paths: () => store.paths(),
    modified: (path) => store.modified(path),
    create: (path, text) => store.create(path, text),
    replace: (path, text) => store.replace(path, text),
    remove: (path) => store.remove(path),
    removeMany: async (paths) => (await store.removeMany?.(paths)) ?? false,
    async read(path) {
      const text = await store.read(path);
      await keyring.unlock((text?.includes('{"$secret":') && text.match(STORED_SECRET)) || []);
      return text;
    },
  };
}

/** One envelope for each rotation that has begun since the last one finished. */
export async function readHandovers(store: StateStore): Promise<string[]> {
  const lines = (await store.read(HANDOVER_PATH))?.split('\n') ?? [];
  return lines.map((line) => parseLine(line, store)).filter((stored) => typeof stored === 'string');
}
