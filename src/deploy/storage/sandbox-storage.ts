import { error, Failure } from '../../core/diagnostic.js';
import { reveal, Secret, secret, type Json, type Value } from '../../core/value.js';
import type { SandboxStorage } from '../../plugin/sandbox.js';
import { formatLine, parseLine } from '../../state/index.js';
import type { SandboxLog } from './sandbox-log.js';
import type { StackBackend } from './stack-backend.js';

export interface OpenSandboxStorage extends SandboxStorage {
  flush(): Promise<void>;
  close(): Promise<void>;
}

/**
 * An emulator's data, as a log of changes in the form of the journal's lines. An emulator cannot tell a secret from
 * other text, so once the stack has any secret, all of it is encrypted. Without `writable`, changes stay in memory.
 * It starts from the data at `from`, which stays there in case the run is declined.
 */
export function openSandboxStorage(
  log: SandboxLog,
  backend: StackBackend,
  writable: boolean,
  from: SandboxLog,
): OpenSandboxStorage {
  const { codec, keyring } = backend;
  const texts = new Map<string, string>();
  const { path } = log;
  const lines = from.read();
  let hasPlainLines = false;
  let changed = false;

  for (const [index, line] of lines.entries()) {
    const stored = codec.decode(parseLine(line, { location: from.path })) as Value | undefined;
    if (stored === undefined && index === lines.length - 1) break;
    if (stored === undefined) {
      const hint = 'Delete that file to empty this part of the sandbox. The next drystone up fills it again.';
      throw new Failure(error('state-damaged', `the sandbox's data in ${from.path} is damaged`, { hint }));
    }
    hasPlainLines ||= !(stored instanceof Secret);
    const [key, text] = reveal(stored) as [string, string | null];
    if (text === null) texts.delete(key);
    else texts.set(key, text);
  }

  const lineOf = (change: [string, string | null]): string =>
    formatLine(codec.encode(keyring.inUse ? secret(change) : change));
  const rewrite = (): void => log.rewrite([...texts].map(lineOf));
  const write = (key: string, text: string | null): void => {
    // The first change starts from a clean file, so that nothing is appended to a torn line.
    if (writable && !changed) rewrite();
    if (writable) log.append(lineOf([key, text]));
    changed = true;
    if (text === null) texts.delete(key);
    else texts.set(key, text);
  };
  if (writable && from.path !== path) rewrite();

  return {
    get(key) {
      const text = texts.get(key);
      return text === undefined ? undefined : (JSON.parse(text) as Json);
    },
    set: (key, value) => write(key, JSON.stringify(value)),
    delete: (key) => write(key, null),
    keys: (prefix) => [...texts.keys()].filter((key) => key.startsWith(prefix)).sort(),
    flush: () => log.flush(),
    async close() {
      if (writable && (changed || (hasPlainLines && keyring.inUse))) rewrite();
      await log.flush();
    },
  };
}
