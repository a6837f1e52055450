/** Edits of a stack file, from bytes to bytes. They keep comments, order, indentation, line ends and encoding. */
import { error, Failure } from '../../core/diagnostic.js';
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
} from '../../core/value.js';
import { notText } from '../load-file.js';
import { escapeText, readEntries } from '../shape.js';
import { toValue } from '../to-value.js';
import { decode, encode } from '../yaml/encoding.js';
import { parseYaml } from '../yaml/parse-yaml.js';
import { removeEntry, setEntry, type KeyPath } from '../yaml/splice.js';
import type { Deployed } from './stack-file.js';

function escaped(value: Value): Value {
  return typeof value === 'string' ? escapeText(value) : mapChildren(value, escaped);
}

/** The data with one key set, or removed if `value` is undefined. An empty section counts as none. */
function changed(data: Value | undefined, [key, innerKey]: KeyPath, value: Value | undefined): Mapping {
  const mapping = isMapping(data) ? data : {};
  const others = entriesOf(mapping).filter(([each]) => each !== key);
  if (innerKey === undefined) return mappingOf(value === undefined ? others : [...others, [key, value]]);
  const section = changed(fieldOf(mapping, key), [innerKey], value);
  return mappingOf(Object.keys(section).length === 0 ? others : [...others, [key, section]]);
}

function valueAtKeys(data: Value, keys: KeyPath): Value | undefined {
  return keys.reduce<Value | undefined>((inner, key) => (isMapping(inner) ? fieldOf(inner, key) : undefined), data);
}

function edit(path: string, bytes: Uint8Array, keys: KeyPath, given: Json | undefined): Uint8Array {
  const { text, encoding, damagedAt } = decode(bytes);
  const file = { path, text, sensitive: true };
  if (damagedAt !== undefined) throw new Failure(notText(file, damagedAt));
  const { root, syntax, diagnostics } = parseYaml(file);
  const found = [...diagnostics];
  const entries = readEntries(root, path, found);
  if (keys.length > 1) readEntries(entries?.find(({ key }) => key === keys[0])?.value, `"${keys[0]}"`, found);
  if (!root || found.length > 0) throw new Failure(found.map((diagnostic) => ({ ...diagnostic, concealed: true })));

  const value = given === undefined ? undefined : (escaped(given) as Json);
  const result = value === undefined ? removeEntry(text, syntax, keys) : setEntry(text, syntax, keys, value);

  // The result is read back, so that an edit which would change anything else is refused rather than written.
  const after = parseYaml({ ...file, text: result });
  const data = after.root && after.diagnostics.length === 0 ? toValue(after.root) : undefined;
  const rest = (whole: Value): Mapping => changed(whole, keys, undefined);
  if (data !== undefined && sameValue(valueAtKeys(data, keys), value) && sameValue(rest(data), rest(toValue(root)))) {
    return encode(result, encoding);
  }
  throw new Failure(
    error('cannot-edit', `${keys.join('.')} in ${path} cannot be changed without changing something else`, {
      hint: 'It may be shared through an anchor (&name) or an alias (*name). Write it out in the file, and try again.',
    }),
  );
}

/** A secret is given as `{ encrypted: envelope }`. `path` is only for messages. */
export function setConfigValue(path: string, bytes: Uint8Array, name: string, value: Json): Uint8Array {
  return edit(path, bytes, ['config', name], value);
}

/** A name that this file does not set leaves it as it is. */
export function removeConfigValue(path: string, bytes: Uint8Array, name: string): Uint8Array {
  return edit(path, bytes, ['config', name], undefined);
}

export function setDeployed(path: string, bytes: Uint8Array, { id, state }: Deployed): Uint8Array {
  return edit(path, bytes, ['deployed'], { id, state });
}

export function removeDeployed(path: string, bytes: Uint8Array): Uint8Array {
  return edit(path, bytes, ['deployed'], undefined);
}

export function setStackSetting(path: string, bytes: Uint8Array, key: 'state' | 'secrets', text: string): Uint8Array {
  return edit(path, bytes, [key], text);
}

/** Swaps the text of encrypted values where it stands, so that anchors and quotes stay. */
export function replaceEnvelopes(
  path: string,
  bytes: Uint8Array,
  replacements: ReadonlyMap<string, string>,
): Uint8Array {
  const { text, encoding } = decode(bytes);
  const unmet = new Set(replacements.keys());
  const result = text.replace(/[\w.~-]+/g, (word) => {
    unmet.delete(word);
    return replacements.get(word) ?? word;
  });
  if (unmet.size === 0) return encode(result, encoding);
  const hint = 'Write each encrypted value on one line, without backslashes.';
  throw new Failure(error('cannot-edit', `an encrypted value in ${path} cannot be replaced`, { hint }));
}
