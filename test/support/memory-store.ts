import type { StateStore } from '../../src/state/store.js';

/** Files in memory with a clock that tests move. Each `view` is one process, which `beforeWrite` can make fail. */
export class MemoryFiles {
  files = new Map<string, { text: string; modified: number }>();
  now = 0;

  text() {
    return [...this.files.values()].map(({ text }) => text).join('\n');
  }

  view(beforeWrite: (path: string) => void | Promise<void> = () => {}): StateStore {
    const write = (path: string, text: string) => void this.files.set(path, { text, modified: this.now });
    return {
      location: 'memory',
      list: async (folder) =>
        [...this.files.keys()]
          .filter((path) => path.startsWith(`${folder}/`))
          .map((path) => path.slice(folder.length + 1)),
      paths: async () => [...this.files.keys()],
      read: async (path) => this.files.get(path)?.text,
      modified: async (path) => this.files.get(path)?.modified,
      create: async (path, text) => {
        await beforeWrite(path);
        if (this.files.has(path)) return false;
        write(path, text);
        return true;
      },
      replace: async (path, text) => {
        await beforeWrite(path);
        write(path, text);
      },
      remove: async (path) => {
        await beforeWrite(path);
        this.files.delete(path);
      },
    };
  }
}
