import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, error, Failure } from '../../core/diagnostic.js';
import { reveal, Secret, secret, type Json, type Value } from '../../core/value.js';
import type { SandboxStorage } from '../../plugin/sandbox.js';
import { formatLine, parseLine } from '../../state/index.js';
import { writeProjectFile } from '../../project/project-folder.js';
import type { StackBackend } from './stack-backend.js';

export interface OpenSandboxStorage extends SandboxStorage {
  close(): void;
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

/**
 * An emulator's data, as a log of changes in the form of the journal's lines. An emulator cannot tell a secret from
 * other text, so once the stack has any secret, all of it is encrypted. Without `writable`, changes stay in memory.
 * It starts from the data at `from`, which stays there in case the run is declined.
 */
export function openSandboxStorage(
  dir: string,
  path: string,
  backend: StackBackend,
  writable: boolean,
  from: string,
): OpenSandboxStorage {
  const { codec, keyring } = backend;
  const texts = new Map<string, string>();
  const lines = readLines(join(dir, from));
  let hasPlainLines = false;
  let changed = false;

  for (const [index, line] of lines.entries()) {
    const stored = codec.decode(parseLine(line, { location: from })) as Value | undefined;
    if (stored === undefined && index === lines.length - 1) break;
    if (stored === undefined) {
      const hint = 'Delete that file to empty this part of the sandbox. The next drystone up fills it again.';
      throw new Failure(error('state-damaged', `the sandbox's data in ${from} is damaged`, { hint }));
    }
    hasPlainLines ||= !(stored instanceof Secret);
    const [key, text] = reveal(stored) as [string, string | null];
    if (text === null) texts.delete(key);
    else texts.set(key, text);
  }

  const lineOf = (change: [string, string | null]): string =>
    formatLine(codec.encode(keyring.inUse ? secret(change) : change));
  const rewrite = (): void =>
    writeProjectFile(dir, path, Buffer.concat([...texts].map((change) => Buffer.from(lineOf(change)))));
  const write = (key: string, text: string | null): void => {
    // The first change starts from a clean file, so that nothing is appended to a torn line.
    if (writable && !changed) rewrite();
    if (writable) appendFileSync(join(dir, path), lineOf([key, text]));
    changed = true;
    if (text === null) texts.delete(key);
    else texts.set(key, text);
  };
  if (writable && from !== path) rewrite();

  return {
    get(key) {
      const text = texts.get(key);
      return text === undefined ? undefined : (JSON.parse(text) as Json);
    },
    set: (key, value) => write(key, JSON.stringify(value)),
    delete: (key) => write(key, null),
    keys: (prefix) => [...texts.keys()].filter((key) => key.startsWith(prefix)).sort(),
    close() {
      if (writable && (changed || (hasPlainLines && keyring.inUse))) rewrite();
    },
  };
}
