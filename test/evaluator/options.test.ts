import { expect, test } from 'vitest';
import { EVERY } from '../../src/core/path.js';
import { run } from './harness.js';

test('options are converted, and may be expressions', async () => {
  const result = await run(`
resources:
  a:
    type: cloud:Box
    options:
      protect: \${stack = 'dev'}
      retainOnDelete: yes
      deleteBeforeReplace: \${null}
      import: 0123
      ignoreChanges: [tags.*, "zones[0]"]
      replaceOnChanges: size
      additionalSecretOutputs: [arn]
      timeouts: { create: 1h30m, delete: 90s }
  b: { type: cloud:Box, forEach: [x], options: { aliases: [old, "\${each.key}"] } }`);
  expect(result.found).toEqual([]);
  expect(result.node('a').options).toEqual({
    protect: true,
    retainOnDelete: true,
    import: '0123',
    ignoreChanges: [
      ['tags', EVERY],
      ['zones', 0],
    ],
    replaceOnChanges: [['size']],
    additionalSecretOutputs: ['arn'],
    timeouts: { create: 5_400_000, delete: 90_000 },
  });
  expect(result.node('b[x]').options.aliases).toEqual(['old[x]', 'x']);
});

test.each([
  ['ignoreChanges: [tgas]', 'invalid-option', '"tags"'],
  ['additionalSecretOutputs: [anr]', 'invalid-option', '"arn"'],
  ['timeouts: { create: 10 }', 'invalid-option', '10m'],
  ['aliases: [a b]', 'invalid-option', 'earlier name'],
  ['protect: maybe', 'wrong-type', 'true or false'],
  ['dependsOn: [boxse]', 'invalid-option', '"boxes"'],
  ['dependsOn: ["boxes[onee]"]', 'invalid-option', '"one"'],
  ['provider: clod', 'unknown-provider', '"cloud"'],
  ['provider: random', 'unknown-provider', 'cloud'],
])('%s is refused', async (option, code, hint) => {
  const result = await run(`
resources:
  boxes: { type: cloud:Box, forEach: [one] }
  a: { type: cloud:Box, options: { ${option} } }`);
  expect(result.found).toEqual([`${code} drystone.yaml:4`]);
  expect(result.diagnostics[0]?.hint).toContain(hint);
});

test.each([
  ['db', ['db']],
  ['[loop, off]', ['loop[x]', 'loop[y]']],
  ['["loop[x]", "${db}", "${off}"]', ['db', 'loop[x]']],
  ['"${loop.y}"', ['loop[y]']],
  ['"${both}"', ['db', 'loop[x]']],
  [`"\${stack = 'dev' ? ['db'] : []}"`, ['db']],
  ['"${[db]}"', ['db']],
])('dependsOn: %s', async (written, expected) => {
  const result = await run(`
variables: { both: ["\${db}", "\${loop.x}"] }
resources:
  a: { type: cloud:Box, options: { dependsOn: ${written} } }
  db: { type: cloud:Box }
  loop: { type: cloud:Box, forEach: [x, y] }
  off: { type: cloud:Box, when: false }`);
  expect(result.found).toEqual([]);
  expect(result.needs('a')).toEqual(expected);
});

test('a provider is the one picked, else the namesake, and passes on what its settings read', async () => {
  const result = await run(`
providers:
  far: { source: cloud, config: { region: "\${a.arn}" } }
resources:
  a: { type: cloud:Box }
  b: { type: cloud:Box, options: { provider: far } }`);
  expect(result.found).toEqual([]);
  expect(result.node('a')).toMatchObject({ provider: 'provider:cloud', providerType: 'Box' });
  expect(result.node('b').provider).toBe('provider:far');
  expect(result.needs('b')).toEqual(['a']);
  expect(result.compiled.graph.nodes.filter(({ kind }) => kind === 'provider')).toHaveLength(2);
});

test('with no namesake it is the only one that offers the type, with a path from the project', async () => {
  const acme = `import { defineProvider } from 'drystone';
    export default defineProvider({ resources: { Note: { inputs: {}, create: () => ({ id: '1' }) } } });`;
  const program = '\ninclude: [more/p.yaml]\nresources:\n  a: { type: acme:Note }';
  const files = { 'more/acme.js': acme, 'more/p.yaml': 'providers: { eu: { source: ./acme.js } }' };
  const result = await run(program, { files });
  expect(result.node(result.node('a').provider)).toMatchObject({ name: 'eu', source: './more/acme.js' });
  const two = await run(`${program}\nproviders: { us: { source: ./more/acme.js } }`, { files });
  expect(two.found).toEqual(['ambiguous-provider drystone.yaml:4']);
});

test.each([
  ['main', ''],
  ['cloud', ', b: { type: cloud:Box, options: { provider: main } }'],
])('an instance under another name is the default unless something picks it (%s)', async (name, more) => {
  const result = await run(`\nproviders: { main: { source: cloud } }\nresources: { a: { type: cloud:Box }${more} }`);
  expect(result.node(result.node('a').provider)).toMatchObject({ name });
});
