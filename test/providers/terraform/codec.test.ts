import { decode, encode, ExtData } from '@msgpack/msgpack';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mappingOf, sameValue, UNKNOWN, type Value } from '../../../src/core/value.js';
import { decodeMessage, encodeMessage } from '../../../src/providers/terraform/protocol/messages.js';
import { declareType } from '../../../src/providers/terraform/schema/declare.js';
import { indexSchema } from '../../../src/providers/terraform/schema/provider-schema.js';
import { DYNAMIC, shapeOfType } from '../../../src/providers/terraform/schema/shape.js';
import { decodeValue, encodeValue } from '../../../src/providers/terraform/values/codec.js';
import { parseExactJson } from '../../../src/providers/terraform/values/exact-number.js';
import { followPath } from '../../../src/providers/terraform/values/follow-path.js';
import { toTyped } from '../../../src/providers/terraform/values/to-typed.js';
import { toView } from '../../../src/providers/terraform/values/to-view.js';
import { SERVER } from './shapes.js';

const NUMBER = shapeOfType('number');

test('any data survives the trip as a dynamic value', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (json) => {
      const value = JSON.parse(JSON.stringify(json)) as Value;
      const back = toView(DYNAMIC, decodeValue(DYNAMIC, encodeValue(DYNAMIC, toTyped(DYNAMIC, value))));
      // A whole number beyond 2^53 comes back as its exact digits.
      const rounded = JSON.parse(JSON.stringify(back), (_, part) => (/^-?\d{16,}$/.test(part) ? Number(part) : part));
      return sameValue(rounded, value);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('keys are any text', () => {
  const shape = shapeOfType(['map', 'string']);
  const tags = mappingOf(['__proto__', 'constructor', '10', ''].map((key) => [key, key]));
  expect(sameValue(decodeValue(shape, encodeValue(shape, tags)), tags)).toBe(true);
});

test.each([
  [5, 5],
  [2n ** 40n, 2 ** 40],
  [9007199254740993n, '9007199254740993'],
  ['0.1', 0.1],
  ['0.12345678901234567890123', '0.12345678901234567890123'],
  [Infinity, '+Inf'],
])('the number %s is read as %s', (sent, read) => {
  expect(decodeValue(NUMBER, { msgpack: encode(sent, { useBigInt64: true }) })).toBe(read);
});

test('a fraction is sent in decimals, and a large number in a state file keeps its digits', () => {
  expect(decode(encodeValue(NUMBER, 0.1).msgpack)).toBe('0.1');
  expect(parseExactJson('{"a": [9007199254740993, -1.5e3], "b\\"": "9007199254740993"}')).toEqual({
    a: ['9007199254740993', -1500],
    'b"': '9007199254740993',
  });
});

test('any extension is unknown, no bytes are null, and an unknown inside a dynamic value has a type', () => {
  expect([...encodeValue(NUMBER, UNKNOWN).msgpack]).toEqual([0xd4, 0, 0]);
  expect(decodeValue(NUMBER, { msgpack: encode(new ExtData(12, new Uint8Array([0x80]))) })).toBe(UNKNOWN);
  expect([decodeValue(SERVER, { msgpack: new Uint8Array() }), decodeValue(SERVER, null)]).toEqual([null, null]);
  const [type] = decode(encodeValue(DYNAMIC, toTyped(DYNAMIC, { a: UNKNOWN })).msgpack) as [Uint8Array];
  expect(Buffer.from(type).toString()).toBe('["object",{"a":"string"}]');
});

test('an object is sent with exactly the keys of its schema', () => {
  expect(Object.keys(decode(encodeValue(SERVER, { name: 'a', stale: 1 }).msgpack) as object)).toEqual([
    ...SERVER.fields.keys(),
  ]);
});

test('a path keeps the position 0, skips a single block, and stops at a set', () => {
  const follow = (...steps: object[]) =>
    followPath(SERVER, decodeMessage(5, 'AttributePath', encodeMessage(5, 'AttributePath', { steps }))).view;
  expect(follow({ name: 'nic' }, { index: 0 }, { name: 'subnet' })).toEqual(['nic', 0, 'subnet']);
  expect(follow({ key: 'disk' }, { index: 0 }, { name: 'gb' })).toEqual(['disk', 'gb']);
  expect(follow({ name: 'rule' }, { index: 1 }, { name: 'port' })).toEqual(['rule']);
});

test.each([5, 6] as const)('protocol %s has its own field for write-only', (protocol) => {
  const type = Buffer.from('"string"');
  const inner = { attributes: [{ name: 'gb', type, required: true }] };
  const block = {
    attributes: [
      { name: 'token', type, optional: true, writeOnly: true },
      { name: 'id', type, computed: true },
    ],
    blocks: [{ name: 'disk', nesting: 2, min: 1, max: 1, block: inner }],
  };
  const resources = [{ name: 'a_b', bytes: encodeMessage(protocol, 'Schema', { version: 2, block }) }];
  const schemas = encodeMessage(protocol, 'Schemas', { resources });
  const { inputs, outputs } = declareType(
    indexSchema({ protocol, schemas, identities: new Uint8Array() }).resources.get('a_b')!,
  );
  expect(inputs).toMatchObject({
    token: { secret: true },
    disk: { type: 'object', fields: { gb: { type: 'string' } } },
  });
  expect([Object.keys(inputs), Object.keys(outputs)]).toEqual([
    ['token', 'disk'],
    ['id', 'disk'],
  ]);
});
