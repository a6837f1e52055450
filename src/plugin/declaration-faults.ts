/** Plugins are loaded without a type check, so their declarations may hold anything. */
import { compilePattern } from '../core/compile-pattern.js';
import { DECLARATION_KEYS, TYPE_NAMES, type Declaration } from '../core/declaration.js';
import { listWords, nearest } from '../core/spelling.js';

export type Loose = Readonly<Record<string, unknown>>;

const PLUGIN_KEYS = [
  ...DECLARATION_KEYS,
  'oneOf',
  'ref',
  'writeOnly',
  'deferred',
  'replaces',
  'reference',
  'canonical',
  'secretKeys',
  'unordered',
  'identifiedBy',
  'stable',
  'from',
  'echoes',
  'filledIn',
] satisfies (keyof Declaration)[];
const DEEPEST = 200;

export function isObject(value: unknown): value is Loose {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A misspelt `delete` or `secret` would silently do nothing. */
export function* misspeltKeys(object: Loose, known: readonly string[], where: string): Generator<string> {
  for (const key of Object.keys(object)) {
    const meant = known.includes(key) ? undefined : nearest(key, known);
    if (meant !== undefined && !(meant in object)) yield `${where} has "${key}", which should probably be "${meant}"`;
  }
}

function isPattern(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && Boolean(compilePattern(pattern));
  } catch {
    return false;
  }
}

/** A declaration may be used in many places, so those that have been `seen` to their end are passed over. */
export function* declarationFaults(
  declared: unknown,
  where: string,
  seen = new Set<object>(),
  depth = 0,
): Generator<string> {
  const type = isObject(declared) ? declared.type : (declared ?? null);
  if (type !== undefined && !TYPE_NAMES.some((name) => name === type)) {
    yield `the type of ${where} must be ${listWords([...TYPE_NAMES], 'or')}`;
  }
  if (!isObject(declared) || seen.has(declared)) return;
  if (declared.ref !== undefined) seen.add(declared);
  if (depth > DEEPEST) return yield `${where.slice(0, 80)}... contains itself`;
  yield* misspeltKeys(declared, PLUGIN_KEYS, where);
  if (declared.allowed !== undefined && !Array.isArray(declared.allowed)) yield `${where}.allowed must be a list`;
  if (declared.pattern !== undefined && !isPattern(declared.pattern)) {
    yield `${where}.pattern must be a regular expression, given as text`;
  }
  for (const key of ['items', 'values']) {
    if (declared[key] !== undefined) yield* declarationFaults(declared[key], `${where}.${key}`, seen, depth + 1);
  }
  if (declared.oneOf !== undefined && !Array.isArray(declared.oneOf)) yield `${where}.oneOf must be a list`;
  else for (const form of declared.oneOf ?? []) yield* declarationFaults(form, `${where}.oneOf`, seen, depth + 1);
  if (declared.fields !== undefined) yield* fieldFaults(declared.fields, `${where}.fields`, seen, depth + 1);
  seen.add(declared);
}

export function* fieldFaults(fields: unknown, where: string, seen = new Set<object>(), depth = 0): Generator<string> {
  if (!isObject(fields)) return yield `${where} must be a mapping of names to declarations`;
  for (const [name, each] of Object.entries(fields)) yield* declarationFaults(each, `${where}.${name}`, seen, depth);
}
