import { codeOf, messageOf } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import { LockedSecret } from '../../core/locked-secret.js';
import {
  entriesOf,
  isList,
  isMapping,
  keysOf,
  mappingOf,
  Secret,
  secret,
  SECRET_TEXT,
  UNKNOWN,
  type Json,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { ProviderError } from '../../plugin/provider-error.js';
import { readCurrent } from '../pending-files.js';
import type { Fields } from './resource-type.js';

const DEEPEST = 200;

/** A copy without marks, so that nothing a plugin does to it can reach a plan or state. */
export function toPlugin(value: Mapping): Fields;
export function toPlugin(value: Value): Json;
export function toPlugin(value: Value): Json | Fields {
  if (value instanceof Secret) return toPlugin(value.reveal());
  if (value === UNKNOWN) throw new Error('A value that is not known yet was about to reach a provider');
  if (isList(value)) return value.map((item) => toPlugin(item));
  return isMapping(value) ? mappingOf(entriesOf(value).map(([key, item]) => [key, toPlugin(item)])) : (value as Json);
}

/** Also true for the secret of another installed copy of Drystone. */
function isSecret(value: object): value is Secret {
  const { reveal, toJSON } = value as Partial<Record<'reveal' | 'toJSON', unknown>>;
  return typeof reveal === 'function' && typeof toJSON === 'function' && toJSON.call(value) === SECRET_TEXT;
}

/** Copies what a plugin returned into a value. What JSON cannot hold is left out, and named to `refuse`. */
export function fromPlugin(returned: unknown, refuse: (what: string) => void): Value | undefined {
  const around = new Set<object>();
  const refused = (what: string): undefined => {
    refuse(what);
  };

  const copy = (value: unknown): Value | undefined => {
    if (value === undefined || value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : refused(`the number ${value}`);
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object') return refused(`a ${typeof value}`);
    if (around.has(value) || around.size > DEEPEST) return refused('data that contains itself or is nested too deeply');
    around.add(value);
    const result = copyObject(value);
    around.delete(value);
    return result;
  };

  const copyObject = (value: object): Value | undefined => {
    if (value instanceof LockedSecret) return value;
    if (isSecret(value)) {
      const inner = copy(value.reveal());
      return inner === undefined ? undefined : secret(inner);
    }
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item) ?? null);
    if (value instanceof Date || value instanceof URL) return value.toJSON();
    const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (kind !== 'Object') return refused(`a ${kind}`);
    const entries = keysOf(value).map((key) => [key, copy((value as Record<string, unknown>)[key])] as const);
    return mappingOf(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
  };

  return copy(returned);
}

/** A mapping of fields. A mark on the whole moves to each field. Undefined if the value is no mapping. */
export function asFields(value: Value | undefined): Mapping | undefined {
  if (!(value instanceof Secret)) return isMapping(value) ? value : undefined;
  const inner = value.reveal();
  return isMapping(inner) ? mappingOf(entriesOf(inner).map(([key, field]) => [key, secret(field)])) : undefined;
}

const FILE_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read',
  EFBIG: 'is too large',
  EPENDING: 'has yet to be written by another resource: name that one under dependsOn',
};

/** The `readFile` of a plugin. A failure points at the input that holds the path. */
export function fileReader(files: ProjectFiles, inputs: Mapping): (path: string) => Uint8Array {
  return (path) => {
    try {
      return readCurrent(files, path);
    } catch (thrown) {
      const input = keysOf(inputs).find((name) => inputs[name] === path);
      const fault = FILE_FAULTS[codeOf(thrown) ?? ''] ?? `cannot be read (${messageOf(thrown)})`;
      throw new ProviderError(`the file ${JSON.stringify(path)} ${fault}`, {
        code: 'invalid-value',
        hint: "Give the path of a file, starting from the project's folder.",
        path: input === undefined ? undefined : [input],
      });
    }
  };
}
