/** The file that holds one emulator's data: on this computer, or in the store of a sandbox that a server hosts. */
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../core/diagnostic.js';
import { writeProjectFile } from '../../project/project-folder.js';
import type { StateStore } from '../../state/index.js';

export interface SandboxLog {
  /** For messages. */
  readonly path: string;
  read(): string[];
  /** Writes the whole file. */
  rewrite(lines: readonly string[]): void;
  append(line: string): void;
  /** Waits until what has been written is saved. */
  flush(): Promise<void>;
}

/** Line by line, since the whole file may be longer than a string can be. */
function readLines(file: string): string[] {
  try {
    const bytes = readFileSync(file);
    const lines: string[] = [];
    for (let start = 0; start < bytes.length;) {
      const end = bytes.indexOf('\n', start) + 1 || bytes.length;
      lines.push(bytes.toString('utf8', start, end));
      start = end;
    }
    return lines.filter((line) => line !== '\n');
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return [];
    throw thrown;
  }
}

export function localLog(dir: string, path: string): SandboxLog {
  return {
    path,
    read: () => readLines(join(dir, path)),
    rewrite: (lines) => writeProjectFile(dir, path, Buffer.concat(lines.map((line) => Buffer.from(line)))),
    append: (line) => appendFileSync(join(dir, path), line),
    flush: () => Promise.resolve(),
  };
}

/** A store's file is written whole, so the changes that come during one write share the next. */
export async function readStoredLogs(store: StateStore): Promise<(path: string) => SandboxLog> {
  const paths = (await store.list('sandbox')).map((name) => `sandbox/${name}`);
  const texts = new Map(await Promise.all(paths.map(async (path) => [path, await store.read(path)] as const)));
  return (path) => {
    let text = '';
    let isDue = false;
    let saving = Promise.resolve();
    function save(changed: string): void {
      text = changed;
      if (isDue) return;
      isDue = true;
      const write = (): Promise<void> => {
        isDue = false;
        return store.replace(path, text);
      };
      saving = saving.then(write, write);
      // A failure is reported by `flush`, unless a later write makes up for it.
      saving.catch(() => {});
    }
    return {
      path: `${store.location}/${path}`,
      read: () => texts.get(path)?.match(/[^\n]+\n/g) ?? [],
      rewrite: (lines) => save(lines.join('')),
      append: (line) => save(text + line),
      flush: () => saving,
    };
  };
}
