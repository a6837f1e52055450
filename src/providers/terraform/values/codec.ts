/** Typed values to and from the MessagePack that providers speak. */
import { Decoder, Encoder, ExtData } from '@msgpack/msgpack';
import { fieldOf, isList, isMapping, mappingOf, UNKNOWN, type Json, type Value } from '../../../core/value.js';
import type { Message } from '../protocol/messages.js';
import { childShape, openDynamic, shapeOfType, type Shape } from '../schema/shape.js';
import { exactNumber, numberText, parseExactJson } from './exact-number.js';

const WIRE_UNKNOWN = new ExtData(0, new Uint8Array(1));
/** The library refuses the key `__proto__`, so every key is read with this in front. */
const KEY_PREFIX = ':';

const encoder = new Encoder({ maxDepth: 1000 });
const decoder = new Decoder({
  useBigInt64: true,
  keyDecoder: {
    canBeCached: () => true,
    decode: (bytes, start, length) => KEY_PREFIX + (bytes as Buffer).toString('utf8', start, start + length),
  },
});

function toWire(shape: Shape, value: Value): unknown {
  if (value === null) return null;
  if (value === UNKNOWN) return WIRE_UNKNOWN;
  if (shape.kind === 'dynamic') {
    const inner = openDynamic(value);
    return [Buffer.from(JSON.stringify(inner.type)), toWire(inner.shape, inner.value)];
  }
  // Providers use exact decimals, so a fraction is sent as text. As a float, 0.1 would not equal their 0.1.
  if (typeof value === 'number') return Number.isSafeInteger(value) ? value : numberText(value);
  if (isList(value)) return value.map((item, index) => toWire(childShape(shape, index), item));
  if (!isMapping(value)) return value;
  const keys = shape.kind === 'object' ? [...shape.fields.keys()] : Object.keys(value);
  return mappingOf(keys.map((key) => [key, toWire(childShape(shape, key), fieldOf(value, key) ?? null)]));
}

export function encodeValue(shape: Shape, value: Value): { readonly msgpack: Uint8Array } {
  return { msgpack: encoder.encode(toWire(shape, value)) };
}

function readNumber(data: unknown): Value {
  if (typeof data !== 'number') return exactNumber(String(data));
  return Number.isFinite(data) ? data : `${data < 0 ? '-' : '+'}Inf`;
}

/** Reads decoded MessagePack, whose keys have `prefix`, or JSON. An object gets exactly the keys of its shape. */
function fromWire(shape: Shape, data: unknown, prefix: string): Value {
  if (data === null || data === undefined) return null;
  if (data instanceof ExtData) return UNKNOWN;
  if (shape.kind === 'number') return readNumber(data);
  if (typeof data !== 'object') return data as Value;
  const record = data as Record<string, unknown>;
  if (shape.kind === 'dynamic') {
    const pair = Array.isArray(data);
    const type = (pair ? JSON.parse(Buffer.from(data[0] as Uint8Array).toString()) : record['type']) as Json;
    const value = fromWire(shapeOfType(type), pair ? data[1] : record['value'], prefix);
    return value === null || value === UNKNOWN ? value : { type, value };
  }
  if (Array.isArray(data)) return data.map((item, index) => fromWire(childShape(shape, index), item, prefix));
  const keys =
    shape.kind === 'object'
      ? [...shape.fields.keys()]
      : Object.keys(record)
          .map((key) => key.slice(prefix.length))
          .sort();
  return mappingOf(keys.map((key) => [key, fromWire(childShape(shape, key), fieldOf(record, prefix + key), prefix)]));
}

/** The typed value of attributes as a state file has them. */
export function fromStateJson(shape: Shape, json: Json): Value {
  return fromWire(shape, json, '');
}

/** A value that is missing or has no bytes is null. */
export function decodeValue(shape: Shape, wire: Message<'Dynamic'> | null | undefined): Value {
  if (wire?.msgpack?.length) return fromWire(shape, decoder.decode(Buffer.from(wire.msgpack)), KEY_PREFIX);
  return wire?.json?.length ? fromStateJson(shape, parseExactJson(Buffer.from(wire.json).toString())) : null;
}
