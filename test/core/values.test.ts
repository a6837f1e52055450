import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalAddress, formatAddress, isWithin, parseAddress } from '../../src/core/address.js';
import { EVERY, formatPath, parsePathPattern, valueAt } from '../../src/core/path.js';
import { positionOf } from '../../src/core/source.js';
import { didYouMean } from '../../src/core/spelling.js';
import { display, identical, keysOf, mappingOf, reveal, sameValue, secret, UNKNOWN } from '../../src/core/value.js';

const SEEDED = { seed: 1, numRuns: 500 };
const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'a1.*[]"\'\\/ -'.split('')) }),
);

test('a secret does not show when it is printed by accident', () => {
  const value = { password: secret('hunter2') };
  expect([JSON.stringify(value), inspect(value), String(value.password)].join()).not.toContain('hunter2');
  expect([display(value), display(value, true)]).toEqual([{ password: '[secret]' }, { password: 'hunter2' }]);
});

test('unknown differs from null and absent, and equals nothing', () => {
  expect([null, undefined, UNKNOWN, {}].map((other) => sameValue(UNKNOWN, other))).toEqual([
    false,
    false,
    false,
    false,
  ]);
  expect(display({ a: secret(UNKNOWN) })).toEqual({ a: '[known after apply]' });
});

test('marks count for identical, and not for sameValue', () => {
  expect([sameValue({ a: secret(1) }, { a: 1 }), identical({ a: secret(1) }, { a: 1 })]).toEqual([true, false]);
});

test('a mapping takes any key and keeps the written order', () => {
  const mapping = mappingOf<any>([
    ['b', secret(1)],
    ['10', 2],
    ['__proto__', 3],
    ['2', 4],
  ] as const);
  expect(keysOf(reveal(mapping) as object)).toEqual(['b', '10', '__proto__', '2']);
  expect([valueAt(mapping, ['__proto__']), valueAt(mapping, ['constructor'])]).toEqual([3, undefined]);
});

test('an address reads back as it was written, whatever its keys', () => {
  const part = fc.record(
    { name: fc.constantFrom('a', 'my-db'), key: anyText },
    { requiredKeys: ['name'], noNullPrototype: true },
  );
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 1 }),
      (parts) => void expect(parseAddress(formatAddress(parts))).toEqual(parts),
    ),
    SEEDED,
  );
});

test('any text is either no address or has one canonical form', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const address = canonicalAddress(`a${text}`);
      expect(address && canonicalAddress(address)).toBe(address);
    }),
    SEEDED,
  );
  expect(["pages['css/site.css']", 'tables["carts"]', 'a/', 'a[', ''].map(canonicalAddress)).toEqual([
    'pages["css/site.css"]',
    'tables[carts]',
    undefined,
    undefined,
    undefined,
  ]);
  expect(['a', 'a[x]', 'a/b', 'ab'].map((address) => isWithin(address, 'a'))).toEqual([true, true, true, false]);
});

test('a path reads back as it was written', () => {
  fc.assert(
    fc.property(
      fc.array(fc.oneof(anyText, fc.nat()), { minLength: 1 }),
      (path) => void expect(parsePathPattern(formatPath(path))).toEqual(path),
    ),
    SEEDED,
  );
  expect(['a[*].b', 'a.*', 'a..b', 'a[', '.a'].map(parsePathPattern)).toEqual([
    ['a', EVERY, 'b'],
    ['a', EVERY],
    undefined,
    undefined,
    undefined,
  ]);
});

test('positions count lines of any ending', () => {
  const file = { path: 'a', text: 'a\r\nbc\nd' };
  expect([0, 4, 6].map((offset) => positionOf(file, offset))).toEqual([
    { line: 1, column: 1 },
    { line: 2, column: 2 },
    { line: 3, column: 1 },
  ]);
});

test('a word with something added is suggested too', () => {
  expect(didYouMean('resourceGroupName', ['name', 'resourceGroup'])).toBe('Did you mean "resourceGroup"?');
  expect(didYouMean('azure:storage:FileShare', ['azure:storage:Share'])).toBe('Did you mean "azure:storage:Share"?');
});

test('only a close spelling is suggested', () => {
  const names = ['partitionKey', 'sortKey', 'name'];
  expect(['partitonKey', 'Name', 'colour'].map((word) => didYouMean(word, names))).toEqual([
    'Did you mean "partitionKey"?',
    'Did you mean "name"? Upper and lower case matter.',
    undefined,
  ]);
});
