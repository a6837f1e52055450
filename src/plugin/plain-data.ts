import { formatPath, type Path } from '../core/path.js';
import { keysOf, mappingOf, Secret, type Value } from '../core/value.js';
import { recipeOf, type Recipe, type Snapshot } from './recipe.js';

/** Data from a plugin's code, with outputs at any depth. */
interface Folding<T> {
  readonly value: (value: Value) => T;
  readonly output: (recipe: Recipe) => T;
  readonly list: (items: T[]) => T;
  readonly mapping: (entries: [string, T][]) => T;
}

const DEEPEST = 200;

function describe(data: unknown): string {
  if (typeof data === 'number') return String(data);
  if (typeof data !== 'object' || data === null) return `a ${typeof data}`;
  return data instanceof Promise ? 'a promise (is an await missing?)' : `a ${data.constructor?.name ?? 'class'} object`;
}

export function isPlainObject(data: unknown): data is Record<string, unknown> {
  if (typeof data !== 'object' || data === null || recipeOf(data)) return false;
  const prototype: unknown = Object.getPrototypeOf(data);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Throws for what JSON cannot hold. A field that is `undefined` is left out, and such an item is null. */
function foldData<T>(data: unknown, folding: Folding<T>, path: Path = []): T {
  if (data === undefined || data === null) return folding.value(null);
  if (typeof data === 'string' || typeof data === 'boolean' || data instanceof Secret) return folding.value(data);
  if (typeof data === 'number' && Number.isFinite(data)) return folding.value(data);
  const recipe = recipeOf(data);
  if (recipe) return folding.output(recipe);
  if (path.length > DEEPEST) throw new TypeError(`a value holds itself, or is nested over ${DEEPEST} levels deep`);
  if (Array.isArray(data)) return folding.list(Array.from(data, (item, at) => foldData(item, folding, [...path, at])));
  if (isPlainObject(data)) {
    const keys = keysOf(data).filter((key) => data[key] !== undefined);
    return folding.mapping(keys.map((key) => [key, foldData(data[key], folding, [...path, key])]));
  }
  const where = path.length > 0 ? formatPath(path) : 'the value';
  throw new TypeError(
    `${where} is ${describe(data)}, and only text, numbers, booleans, lists and mappings can be used`,
  );
}

const AS_VALUE: Folding<Value> = {
  value: (value) => value,
  output: () => {
    throw new TypeError('an output cannot be used here: join outputs first, with all([a, b]).apply(([a, b]) => ...)');
  },
  list: (items) => items,
  mapping: mappingOf,
};

/** A copy that the plugin cannot change afterwards. It throws for an output, and for what JSON cannot hold. */
export function copyData(data: unknown): Value {
  return foldData(data, AS_VALUE);
}

const AS_SNAPSHOT: Folding<Snapshot> = {
  value: (value) => ({ kind: 'value', value }),
  output: (recipe) => ({ kind: 'output', recipe }),
  list: (items) => ({ kind: 'list', items }),
  mapping: (entries) => ({ kind: 'mapping', entries }),
};

export function snapshotOf(data: unknown): Snapshot {
  return foldData(data, AS_SNAPSHOT);
}
