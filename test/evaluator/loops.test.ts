import { expect, test } from 'vitest';
import { secret, UNKNOWN } from '../../src/core/value.js';
import { LATER, run } from './harness.js';

test('items are keyed by scalar, name, mapping key or "key", and judged one by one', async () => {
  const result = await run(`
resources:
  a: { type: cloud:Box, forEach: [x, 10, css/a.css, __proto__], when: "\${each.key != 'x'}" }
  b: { type: cloud:Box, forEach: [{ name: n, size: 2 }], properties: { size: "\${each.value.size}" } }
  c: { type: cloud:Box, forEach: { 10: a, 2: b } }
  d: { type: cloud:Box, forEach: [{ id: 1 }], key: "k\${each.value.id}" }
  off: { type: cloud:Box, when: no }
outputs: { keys: "\${$keys(a)}", x: "\${a.x.name ?? 'none'}", off: "\${$exists(off)}" }`);
  expect(result.found).toEqual([]);
  expect(result.addresses).toEqual(['a[10]', 'a["css/a.css"]', 'a["__proto__"]', 'b[n]', 'c[10]', 'c[2]', 'd[k1]']);
  expect(result.inputs('b[n]')).toEqual({ size: 2 });
  expect(result.outputs).toEqual({ keys: ['10', 'css/a.css', '__proto__'], x: 'none', off: false });
});

test.each([
  ['written out', '[a, b]'],
  ['from a lookup', '"${zones.names}"'],
])('a loop over a loop that is %s depends on one item each', async (_, items) => {
  const result = await run(`
lookups: { zones: { type: cloud:Zones } }
resources:
  tables: { type: cloud:Box, forEach: ${items} }
  copies: { type: cloud:Box, forEach: "\${tables}", properties: { name: "\${each.value.arn}" } }
  logs: { type: cloud:Box, forEach: [a, b], properties: { name: "\${$uppercase(tables[each.key].arn)}" } }
  one: { type: cloud:Box, properties: { name: "\${tables.b.arn}" } }
  every: { type: cloud:Box, properties: { zones: "\${tables.*.arn}" } }`);
  expect(result.found).toEqual([]);
  expect(['copies[a]', 'logs[a]', 'one', 'every'].map(result.needs)).toEqual([
    ['tables[a]'],
    ['tables[a]'],
    ['tables[b]'],
    ['tables[a]', 'tables[b]'],
  ]);
  expect(result.inputs('copies[a]')).toEqual({ name: LATER });
  const again = await result.walk(true);
  expect(again.addresses).toEqual(result.addresses);
  expect(again.inputs('logs[b]')).toEqual({ name: 'ARN-TABLES[B]' });
});

test('known keys may have unknown or secret values', async () => {
  const result = await run(`
resources:
  db: { type: cloud:Box }
  a: { type: cloud:Box, forEach: { x: "\${db.arn}", y: "\${$secret('s')}" }, properties: { name: "\${each.value}" } }`);
  expect(result.found).toEqual([]);
  expect([result.inputs('a[x]'), result.inputs('a[y]')]).toEqual([{ name: LATER }, { name: '[secret]' }]);
  expect(result.needs('a[x]')).toEqual(['db']);
});

const UNKNOWNS = `
config: { list: { type: list } }
resources:
  db: { type: cloud:Box }
  a: { type: cloud:Box, forEach: ["\${db.arn}"] }
  b: { type: cloud:Box, when: "\${db.arn = 'x'}" }
  c: { type: cloud:Box, options: { import: "\${db.arn}" } }
  d: { type: cloud:Box, forEach: "\${config.list}", properties: { name: "\${each.key}", size: "\${stack}" } }
  e: { type: cloud:Box, forEach: "\${a}" }`;

test('an unknown key, condition or option is an error, never an empty loop', async () => {
  const { found } = await run(UNKNOWNS, { config: { list: UNKNOWN } });
  expect(found).toEqual([
    ...[5, 6, 7, 8].map((line) => `not-known-yet drystone.yaml:${line}`),
    'wrong-type drystone.yaml:8',
  ]);
});

test('when validating it passes, and the body is still checked', async () => {
  const { found } = await run(UNKNOWNS, { config: { list: UNKNOWN }, validating: true });
  expect(found).toEqual(['wrong-type drystone.yaml:8']);
});

test('secret keys, conditions and options are refused without being quoted', async () => {
  const result = await run(
    `
config: { key: { type: string, secret: true } }
resources:
  a: { type: cloud:Box, forEach: ["\${config.key}"] }
  b: { type: cloud:Box, when: "\${config.key = 'x'}" }
  c: { type: cloud:Box, options: { aliases: "\${config.key}" } }
  d: { type: cloud:Box, forEach: "\${$split(config.key, 't')}" }`,
    { config: { key: secret('hunter2') } },
  );
  expect(result.found).toEqual([4, 5, 6, 7].map((line) => `secret-not-allowed drystone.yaml:${line}`));
  expect(JSON.stringify(result.diagnostics)).not.toContain('hunter2');
});

test('what cannot be looped over or judged is refused', async () => {
  const { found } = await run(`
resources:
  a:
    type: cloud:Box
    forEach:
      - x
      - x
  b: { type: cloud:Box, forEach: 3 }
  c: { type: cloud:Box, forEach: [{ id: 1 }] }
  d: { type: cloud:Box, when: stack = prod }
  e: { type: cloud:Box, forEach: "\${null}" }`);
  expect(found).toEqual([
    'duplicate-key drystone.yaml:7 drystone.yaml:6',
    'invalid-loop drystone.yaml:11',
    'invalid-loop drystone.yaml:8',
    'invalid-loop drystone.yaml:9',
    'wrong-type drystone.yaml:10',
  ]);
});

test('more than 100,000 resources are refused', async () => {
  const { found } = await run('\nresources:\n  a: { type: cloud:Box, forEach: "${[0..100000]}" }');
  expect(found).toEqual(['limit-exceeded drystone.yaml:3']);
});
