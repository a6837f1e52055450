import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import type { Exchange } from './exchange.js';
import { Refusal } from './replies.js';
import { isObject } from '../../is-object.js';

/** A definition from the specs. A set is an enumeration, and `object` is a part that is stored unchecked. */
export type Shape =
  'string' | 'boolean' | 'integer' | 'labels' | 'object' | ReadonlySet<string> | readonly [Shape] | Fields;
export interface Fields {
  readonly [field: string]: Shape;
}

export const oneOf = (...choices: string[]): ReadonlySet<string> => new Set(choices);

function invalid(detail: string): Refusal {
  const message = `The request content was invalid and could not be deserialized: ${detail}.`;
  return new Refusal(400, 'InvalidRequestContent', message);
}

function check(value: Json, shape: Shape, path: string, isOpen: boolean): void {
  const expect = (fits: boolean): void => {
    if (!fits) throw invalid(`the value at '${path}' is of the wrong type`);
  };
  if (shape === 'string' || shape === 'boolean') return expect(typeof value === shape);
  if (shape === 'integer') return expect(Number.isInteger(value));
  if (shape === 'object') return expect(isObject(value));
  if (shape === 'labels')
    return expect(isObject(value) && Object.values(value).every((item) => typeof item === 'string'));
  if (shape instanceof Set) {
    if (shape.has(value)) return;
    throw new Refusal(400, 'InvalidValuesForRequestParameters', `Values for request parameters are invalid: ${path}.`);
  }
  if (Array.isArray(shape)) {
    expect(Array.isArray(value));
    for (const item of value as Json[]) check(item, shape[0] as Shape, `${path}[*]`, isOpen);
    return;
  }
  expect(isObject(value));
  for (const [field, item] of Object.entries(value as JsonObject)) {
    const inner = Object.hasOwn(shape, field) ? (shape as Fields)[field] : undefined;
    if (inner === undefined && isOpen) continue;
    if (inner === undefined) throw invalid(`could not find member '${field}' at '${path}'`);
    check(item, inner, path === '' ? field : `${path}.${field}`, isOpen);
  }
}

/** The request's JSON, once it is known to have no field or value that `shape` lacks. */
export function readBody<Body>({ request, isOtherVersion = false }: Exchange, shape: Shape): Body {
  const type = request.headers['content-type'] ?? '';
  if (!/^application\/json\b/i.test(type)) {
    const message = `The content media type '${type}' is not supported. Only 'application/json' is supported.`;
    throw new Refusal(415, 'UnsupportedMediaType', message);
  }
  let body: Json;
  try {
    body = JSON.parse(new TextDecoder().decode(request.body)) as Json;
  } catch {
    throw invalid('it is not JSON');
  }
  check(body, shape, '', isOtherVersion);
  return body as Body;
}
