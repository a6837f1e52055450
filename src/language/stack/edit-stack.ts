/** Each edit gives the file's new bytes, or throws a `Failure`. `path` is only for messages. */
import { error, Failure } from '../../core/diagnostic.js';
import { decodeText, encodeText } from '../../core/text.js';
import type { Json } from '../../core/value.js';
import { editFile, escaped, withinLimit } from '../edit-file.js';
import type { KeyPath } from '../yaml/splice.js';
import type { Deployed } from './stack-file.js';

/** New config leaves this much free, for the note of a deployment and for the longer header of another key. */
const SPARE_BYTES = 64 * 1024;

function edit(path: string, bytes: Uint8Array, keys: KeyPath, value: Json | undefined): Uint8Array {
  return editFile(path, bytes, keys, value === undefined ? undefined : escaped(value));
}

/** A secret is given as `{ encrypted: envelope }`. */
export function setConfigValue(path: string, bytes: Uint8Array, name: string, value: Json): Uint8Array {
  return withinLimit(path, edit(path, bytes, ['config', name], value), SPARE_BYTES);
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

/** Undefined removes the setting. */
export function setStackSetting(
  path: string,
  bytes: Uint8Array,
  key: 'state' | 'secrets' | 'sandbox' | 'extends' | 'description',
  value: string | boolean | undefined,
): Uint8Array {
  return edit(path, bytes, [key], value);
}

/** Swaps the text of encrypted values where it stands, so that anchors and quotes stay. */
export function replaceEnvelopes(
  path: string,
  bytes: Uint8Array,
  replacements: ReadonlyMap<string, string>,
): Uint8Array {
  const { text, byteOrderMark } = decodeText(bytes);
  const unmet = new Set(replacements.keys());
  const result = text.replace(/[\w.~-]+/g, (word) => {
    unmet.delete(word);
    return replacements.get(word) ?? word;
  });
  if (unmet.size === 0) return withinLimit(path, encodeText(result, byteOrderMark));
  const hint = 'Write each encrypted value on one line, without backslashes.';
  throw new Failure(error('cannot-edit', `an encrypted value in ${path} cannot be replaced`, { hint }));
}
