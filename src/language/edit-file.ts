/** Edits of a YAML file, from bytes to bytes. They keep comments, order, indentation, line ends and encoding. */
import { error, Failure } from '../core/diagnostic.js';
import { encodeText } from '../core/text.js';
import {
  entriesOf,
  fieldOf,
  isMapping,
  mapChildren,
  mappingOf,
  sameValue,
  type Json,
  type Mapping,
  type Value,
} from '../core/value.js';
import { decodeYaml, notText } from './load-file.js';
import { escapeText, readEntries } from './shape.js';
import { toValue } from './to-value.js';
import { MAX_FILE_BYTES } from './yaml/limits.js';
import { parseYaml } from './yaml/parse-yaml.js';
import { removeEntry, setEntry, type KeyPath } from './yaml/splice.js';

/** The value with each `${` written so that it stays text. */
export function escaped<T extends Value>(value: T): T {
  return (typeof value === 'string' ? escapeText(value) : mapChildren(value, escaped)) as T;
}

/** The data with one key set, or removed if `value` is undefined. An empty section counts as none. */
function changed(data: Value | undefined, [key = '', ...rest]: readonly string[], value: Value | undefined): Mapping {
  const mapping = isMapping(data) ? data : {};
  const others = entriesOf(mapping).filter(([each]) => each !== key);
  if (rest.length === 0) return mappingOf(value === undefined ? others : [...others, [key, value]]);
  const section = changed(fieldOf(mapping, key), rest, value);
  return mappingOf(Object.keys(section).length === 0 ? others : [...others, [key, section]]);
}

function valueAtKeys(data: Value, keys: KeyPath): Value | undefined {
  return keys.reduce<Value | undefined>((inner, key) => (isMapping(inner) ? fieldOf(inner, key) : undefined), data);
}

/** Refuses what could not be read back. `spare` bytes have to stay free. */
export function withinLimit(path: string, bytes: Uint8Array, spare = 0): Uint8Array {
  if (bytes.length + spare <= MAX_FILE_BYTES) return bytes;
  const hint = 'The file has not been changed. Keep large content in a file of its own, and read it with $file.';
  throw new Failure(error('limit-exceeded', `${path} would reach the limit of 32 MB for one file`, { hint }));
}

/** Sets an entry, or removes it if `value` is undefined. Text is written as it is, so a `${` in it starts an expression. */
export function editFile(
  path: string,
  bytes: Uint8Array,
  keys: KeyPath,
  value: Json | undefined,
  spread = false,
): Uint8Array {
  const { text, byteOrderMark, damagedAt } = decodeYaml(bytes);
  const file = { path, text, sensitive: true };
  if (damagedAt !== undefined) throw new Failure(notText(file, damagedAt));
  const { root, syntax, diagnostics } = parseYaml(file);
  const found = [...diagnostics];
  const entries = readEntries(root, path, found);
  if (keys.length > 1) readEntries(entries?.find(({ key }) => key === keys[0])?.value, `"${keys[0]}"`, found);
  if (!root || found.length > 0) throw new Failure(found.map((diagnostic) => ({ ...diagnostic, concealed: true })));

  const result = value === undefined ? removeEntry(text, syntax, keys) : setEntry(text, syntax, keys, value, spread);

  // The result is read back, so that an edit which would change anything else is refused rather than written.
  const after = parseYaml({ ...file, text: result });
  const data = after.root && after.diagnostics.length === 0 ? toValue(after.root) : undefined;
  const rest = (whole: Value): Mapping => changed(whole, keys, undefined);
  if (data !== undefined && sameValue(valueAtKeys(data, keys), value) && sameValue(rest(data), rest(toValue(root)))) {
    return withinLimit(path, encodeText(result, byteOrderMark));
  }
  throw new Failure(
    error('cannot-edit', `${keys.join('.')} in ${path} cannot be changed without changing something else`, {
      hint: 'It may be shared through an anchor (&name) or an alias (*name). Write it out in the file, and try again.',
    }),
  );
}

/** A mapping is written as a block, as people write programs. */
export function setProgramEntry(path: string, bytes: Uint8Array, keys: KeyPath, value: Json): Uint8Array {
  return editFile(path, bytes, keys, value, isMapping(value));
}
