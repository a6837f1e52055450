import { compilePattern } from '../core/conform-rules.js';
import { TYPE_NAMES } from '../core/declaration.js';
import { listWords, nearest } from '../core/spelling.js';

type Loose = Readonly<Record<string, unknown>>;

const PROVIDER_KEYS = ['description', 'version', 'config', 'resources', 'lookups', 'connect', 'sandbox'];
const HOOKS = ['create', 'read', 'update', 'delete', 'find', 'import', 'check', 'replaces', 'claim', 'parent'];
const RESOURCE_KEYS = [
  ...HOOKS,
  'description',
  'example',
  'inputs',
  'outputs',
  'naming',
  'holdsData',
  'deleteBeforeReplace',
  'stateOnly',
  'escapesSandbox',
  'derive',
  'predict',
  'resumable',
  'lookup',
];
const DECLARATION_KEYS = [
  'type',
  'items',
  'values',
  'fields',
  'default',
  'optional',
  'description',
  'secret',
  'allowed',
  'pattern',
  'min',
  'max',
  'message',
  'replaces',
  'reference',
  'canonical',
  'unordered',
  'stable',
  'from',
  'echoes',
];
const DEEPEST = 200;

function isObject(value: unknown): value is Loose {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Plugins are loaded without a type check, and a misspelt `delete` or `secret` would silently do nothing. */
function* misspeltKeys(object: Loose, known: readonly string[], where: string): Generator<string> {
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

/** A declaration may be used in many places, and may hold itself, so each is looked at once. */
function* declarationFaults(declared: unknown, where: string, seen: Set<object>, depth: number): Generator<string> {
  const type = isObject(declared) ? declared.type : (declared ?? null);
  if (type !== undefined && !TYPE_NAMES.some((name) => name === type)) {
    yield `the type of ${where} must be ${listWords([...TYPE_NAMES], 'or')}`;
  }
  if (!isObject(declared) || seen.has(declared)) return;
  if (depth > DEEPEST) return yield `${where.slice(0, 80)}... contains itself`;
  yield* misspeltKeys(declared, DECLARATION_KEYS, where);
  if (declared.allowed !== undefined && !Array.isArray(declared.allowed)) yield `${where}.allowed must be a list`;
  if (declared.pattern !== undefined && !isPattern(declared.pattern)) {
    yield `${where}.pattern must be a regular expression, given as text`;
  }
  for (const key of ['items', 'values']) {
    if (declared[key] !== undefined) yield* declarationFaults(declared[key], `${where}.${key}`, seen, depth + 1);
  }
  if (declared.fields !== undefined) yield* fieldFaults(declared.fields, `${where}.fields`, seen, depth + 1);
  seen.add(declared);
}

function* fieldFaults(fields: unknown, where: string, seen = new Set<object>(), depth = 0): Generator<string> {
  if (!isObject(fields)) return yield `${where} must be a mapping of names to declarations`;
  for (const [name, each] of Object.entries(fields)) yield* declarationFaults(each, `${where}.${name}`, seen, depth);
}

function* undeclared(names: unknown, among: unknown, where: string): Generator<string> {
  for (const name of [names ?? []].flat()) {
    const declared = typeof name === 'string' && isObject(among) && Object.hasOwn(among, name);
    if (!declared) yield `${where} names ${JSON.stringify(name)}, which is not declared`;
  }
}

function* resourceFaults(type: Loose, where: string): Generator<string> {
  const { inputs, outputs = {}, naming, lookup, derive = {}, predict = {} } = type;
  yield* misspeltKeys(type, RESOURCE_KEYS, where);
  yield* fieldFaults(inputs, `${where}.inputs`);
  yield* fieldFaults(outputs, `${where}.outputs`);
  for (const hook of HOOKS) {
    const wanted = hook === 'create' || type[hook] !== undefined;
    if (wanted && typeof type[hook] !== 'function') yield `${where}.${hook} must be a function`;
  }
  if (!isObject(inputs) || !isObject(outputs)) return;
  for (const [name, output] of Object.entries(outputs)) {
    if (!isObject(output)) continue;
    if (output.from !== undefined && !Array.isArray(output.from)) yield `${where}.outputs.${name}.from must be a list`;
    yield* undeclared(output.from, inputs, `${where}.outputs.${name}.from`);
    yield* undeclared(output.echoes, inputs, `${where}.outputs.${name}.echoes`);
  }
  for (const [key, hooks, among] of [
    ['derive', derive, inputs] as const,
    ['predict', predict, { id: 'string', ...outputs }] as const,
  ]) {
    if (isObject(hooks)) yield* undeclared(Object.keys(hooks), among, `${where}.${key}`);
    else yield `${where}.${key} must be a mapping of names to functions`;
  }
  if (naming !== undefined) {
    if (!isObject(naming) || typeof naming.maxLength !== 'number') yield `${where}.naming needs a maxLength`;
    else yield* undeclared(naming.input ?? 'name', inputs, `${where}.naming`);
  }
  if (lookup !== undefined) {
    const whole = isObject(lookup) && Array.isArray(lookup.by) && typeof lookup.id === 'function' && type.import;
    if (whole) yield* undeclared(lookup.by, inputs, `${where}.lookup.by`);
    else yield `${where}.lookup needs a list "by", a function "id", and "import" beside it`;
  }
  if (type.resumable && !type.update) yield `${where} is resumable, so it needs an update`;
}

function* lookupFaults(type: Loose, where: string): Generator<string> {
  yield* fieldFaults(type.inputs, `${where}.inputs`);
  yield* fieldFaults(type.outputs, `${where}.outputs`);
  if (typeof type.read !== 'function') yield `${where}.read must be a function`;
}

/** Everything that is wrong with the shape of a provider's definition. */
export function* definitionFaults(definition: unknown): Generator<string> {
  if (!isObject(definition) || !(definition.resources ?? definition.lookups)) {
    return yield 'its default export must be defineProvider({ ... }), with resources or lookups';
  }
  const { config = {}, connect, sandbox } = definition;
  yield* misspeltKeys(definition, PROVIDER_KEYS, 'it');
  yield* fieldFaults(config, 'config');
  if (connect !== undefined && typeof connect !== 'function') yield 'connect must be a function';
  if (sandbox !== undefined && sandbox !== 'not-needed' && typeof sandbox !== 'function') {
    yield 'sandbox must be a function or "not-needed"';
  }
  for (const [section, faults] of [['resources', resourceFaults] as const, ['lookups', lookupFaults] as const]) {
    const types = definition[section] ?? {};
    if (!isObject(types)) yield `${section} must be a mapping of type names to definitions`;
    for (const [name, type] of Object.entries(isObject(types) ? types : {})) {
      if (isObject(type)) yield* faults(type, name);
      else yield `${section}.${name} must be a definition`;
    }
  }
}
