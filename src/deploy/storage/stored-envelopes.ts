/** The encrypted values in the lines of a store. */
import type { Keyring } from '../../secrets/keyring.js';
import { parseLine, type StateStore } from '../../state/index.js';

/** The codec escapes every other use of this key, so a match is never part of a user's value. */
export const STORED_SECRET = /(?<=\{"\$secret":")[^"\\]*(?="\})/g;
export const HANDOVER_PATH = 'keys/handover.log';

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
