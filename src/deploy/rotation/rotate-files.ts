/** The new text of each file that a rotation changes. Nothing here writes. */
import { error, Failure, warning, type Diagnostic } from '../../core/diagnostic.js';
import { limiter } from '../../core/scheduler.js';
import { listWords } from '../../core/spelling.js';
import { replaceEnvelopes, setConfigValue, type StackFile } from '../../language/index.js';
import { envelopesIn } from '../../project/config-envelopes.js';
import type { Keyring } from '../../secrets/keyring.js';
import { formatLine, PARALLEL_REQUESTS, parseLine, unavailable, type StateStore } from '../../state/index.js';
import { STORED_SECRET } from '../storage/stored-envelopes.js';

export type Reseal = (envelope: string) => string;

export const isDraft = (path: string): boolean => path.endsWith('.tmp') && !path.startsWith('locks/');

export interface StoredSecrets {
  readonly paths: readonly string[];
  /** The text of each file that holds a secret. */
  readonly texts: ReadonlyMap<string, string>;
}

/** Looks in every folder, so that history, backups and the sandbox's data are all covered. */
export async function readStoredSecrets(store: StateStore): Promise<StoredSecrets> {
  try {
    const paths = (await store.paths()).filter((path) => !path.startsWith('locks/')).sort();
    const limit = limiter(PARALLEL_REQUESTS);
    const read = async (path: string): Promise<[string, string][]> => {
      const text = await store.read(path);
      return text?.match(STORED_SECRET) ? [[path, text]] : [];
    };
    const found = await Promise.all(paths.filter((path) => !isDraft(path)).map((path) => limit(() => read(path))));
    return { paths, texts: new Map(found.flat()) };
  } catch (thrown) {
    throw unavailable(store, 'read', thrown);
  }
}

/** Changes nothing but the envelopes. A line that is damaged stays so: a new checksum would hide that. */
export function resealFiles(
  store: StateStore,
  { texts }: StoredSecrets,
  reseal: Reseal,
  warnings: Diagnostic[],
): Map<string, string> {
  const resealed = new Map<string, string>();
  const left = new Set<string>();
  for (const [path, text] of texts) {
    const lines = text.split(/(?<=\n)/).map((line) => {
      if (!line.match(STORED_SECRET)) return line;
      try {
        const json = line.replace(/^\S+ \S+ /, '').trimEnd();
        if (parseLine(line, store) !== undefined) return formatLine(json.replace(STORED_SECRET, reseal));
      } catch (thrown) {
        // The current state has been opened, so this is an old copy. A key that may come back is worth waiting for.
        const code = thrown instanceof Failure ? thrown.diagnostics[0]?.code : undefined;
        if (code !== 'wrong-key' && code !== 'damaged-secret') throw thrown;
      }
      left.add(path);
      return line;
    });
    if (lines.join('') !== text) resealed.set(path, lines.join(''));
  }
  if (left.size > 0) {
    const message = `some old secrets in ${store.location} cannot be opened, and were left as they are: ${listWords([...left])}`;
    const hint =
      'They are damaged, or under a key that the stack no longer uses. The current state does not need them.';
    warnings.push(warning('wrong-key', message, { hint }));
  }
  return resealed;
}

/** Opens every value, so that a mistake has its line and comes before anything is made or written. */
export async function openConfig({ config, file }: StackFile, keyring: Keyring): Promise<void> {
  const mistakes = new Map<string, Diagnostic>();
  for (const { key, value } of config.values()) {
    for (const { text, node } of envelopesIn(value)) {
      const at = { span: node.span, concealed: true };
      if (node !== value && node.span.file.path !== file.path) {
        const hint = `That file is shared, so it is not changed. First give this stack the whole value with: drystone config set ${key} --secret`;
        const message = `a part of config "${key}" is encrypted in ${node.span.file.path}`;
        mistakes.set(message, error('cannot-edit', message, { ...at, hint }));
      }
      try {
        await keyring.unlock([text]);
        keyring.decrypt(text);
      } catch (thrown) {
        if (!(thrown instanceof Failure)) throw thrown;
        for (const one of thrown.diagnostics) mistakes.set(one.message, mistakes.get(one.message) ?? { ...one, ...at });
      }
    }
  }
  if (mistakes.size > 0) throw new Failure([...mistakes.values()]);
}

/** Other stacks need an extended file as it is, so this stack gets a copy of its own of the secrets there. */
export function resealConfig(
  { config, file: { path } }: StackFile,
  bytes: Uint8Array,
  reseal: Reseal,
  warnings: Diagnostic[],
): Uint8Array {
  const found = [...config.values()].flatMap(({ key, value }) => envelopesIn(value).map((one) => ({ key, ...one })));
  const own = found.filter(({ node }) => node.span.file.path === path);
  let result = replaceEnvelopes(path, bytes, new Map(own.map(({ text }) => [text, reseal(text)])));
  for (const { key, text, node } of found.filter((one) => one.node.span.file.path !== path)) {
    result = setConfigValue(path, result, key, { encrypted: reseal(text) });
    const shared = node.span.file.path;
    warnings.push(
      warning('wrong-key', `config "${key}" was copied into ${path}, and stays under the old key in ${shared}`, {
        hint: `Other stacks may need it there. Once they are rotated too, remove it from ${shared}.`,
      }),
    );
  }
  return result;
}
