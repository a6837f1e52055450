import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { invalid, Refusal, type Exchange } from './route.js';
import { isObject } from '../../is-object.js';

/** `output` is a field that only the server sets: a client may send it back, and it is ignored. */
export type Shape =
  | 'string'
  | 'boolean'
  | 'int32'
  | 'int64'
  | 'labels'
  | 'output'
  | RegExp
  | readonly [Shape]
  | (() => Shape)
  | { readonly [field: string]: Shape };

export function oneOf(...choices: readonly string[]): RegExp {
  return new RegExp(`^(${choices.join('|')})$`);
}

/** The request's body, checked against `shape`, with 64-bit numbers as text. Its nulls are kept for `merge`. */
export function readBody({ request }: Exchange, shape: Shape): JsonObject {
  if (!request.headers['content-type']?.startsWith('application/json')) {
    throw new Refusal(400, 'badContent', 'Unsupported content type: the body must be application/json.');
  }
  return conform(parseJson(Buffer.from(request.body).toString()), shape, 'resource') as JsonObject;
}

export function parseJson(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    throw new Refusal(400, 'parseError', 'Invalid JSON payload received.');
  }
}

export function conform(value: Json, shape: Shape, at: string): Json {
  const wrong = (): Refusal => invalid(`Invalid value at '${at}': ${JSON.stringify(value).slice(0, 200)}`);
  if (typeof shape === 'function') return conform(value, shape(), at);
  if (shape === 'int64') {
    const digits = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    if (!/^-?\d+$/.test(digits) || BigInt.asIntN(64, BigInt(digits)) !== BigInt(digits)) throw wrong();
    return String(BigInt(digits));
  }
  if (shape === 'labels') {
    if (!isObject(value) || Object.values(value).some((text) => text !== null && typeof text !== 'string'))
      throw wrong();
  } else if (shape === 'int32') {
    if (typeof value !== 'number' || (value | 0) !== value) throw wrong();
  } else if (typeof shape === 'string') {
    if (typeof value !== shape) throw wrong();
  } else if (shape instanceof RegExp) {
    if (typeof value !== 'string' || !shape.test(value)) throw wrong();
  } else if (Array.isArray(shape)) {
    if (!Array.isArray(value)) throw wrong();
    return value.map((item: Json, index) => conform(item, shape[0] as Shape, `${at}[${index}]`));
  } else {
    if (!isObject(value)) throw wrong();
    return conformFields(value, shape as Record<string, Shape>, at);
  }
  return value;
}

function conformFields(value: JsonObject, fields: Record<string, Shape>, at: string): JsonObject {
  const result: Record<string, Json> = {};
  for (const [name, inner] of Object.entries(value)) {
    const shape = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (!shape) throw invalid(`Invalid JSON payload received. Unknown name "${name}" at '${at}': Cannot find field.`);
    if (shape !== 'output') result[name] = inner === null ? null : conform(inner, shape, `${at}.${name}`);
  }
  return result;
}

/** Patch semantics: objects merge, null removes, and a list is replaced whole. Nothing empty is kept. */
export function merge(current: JsonObject, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(current));
  for (const [name, value] of Object.entries(patch)) {
    const old = merged.get(name);
    const next = Array.isArray(value)
      ? value.map((item: Json) => (isObject(item) ? merge({}, item) : item))
      : isObject(value)
        ? merge(isObject(old) ? old : {}, value)
        : value;
    if (next === null || (typeof next === 'object' && Object.keys(next).length === 0)) merged.delete(name);
    else merged.set(name, next);
  }
  return Object.fromEntries(merged);
}

export function checkLabels(labels: Readonly<Record<string, string>> = {}): void {
  const entries = Object.entries(labels);
  if (entries.length > 64) throw invalid('A resource can have at most 64 labels.');
  for (const [key, value] of entries) {
    if (!/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u.test(key))
      throw invalid(`Label key "${key}" has invalid characters.`);
    if (!/^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u.test(value)) throw invalid(`Label value "${value}" has invalid characters.`);
  }
}
