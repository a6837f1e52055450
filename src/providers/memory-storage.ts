import type { Json } from '../core/value.js';
import type { SandboxStorage } from '../plugin/sandbox.js';

/** Keeps values as JSON text, so that an emulator which changes one without `set` fails here as it would on disk. */
export function memoryStorage(): SandboxStorage {
  const texts = new Map<string, string>();
  return {
    get(key) {
      const text = texts.get(key);
      return text === undefined ? undefined : (JSON.parse(text) as Json);
    },
    set: (key, value) => void texts.set(key, JSON.stringify(value)),
    delete: (key) => void texts.delete(key),
    keys: (prefix) => [...texts.keys()].filter((key) => key.startsWith(prefix)).sort(),
  };
}
