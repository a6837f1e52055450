import { expect, test } from 'vitest';
import { LATER, run } from './harness.js';

const SITE = `inputs:
  title: string
  peer: { type: string, optional: true }
resources:
  bucket: { type: cloud:Box, properties: { name: "\${inputs.title}", data: "\${$file(component.dir & '/a.txt')}" } }
  policy: { type: cloud:Box, properties: { name: "\${inputs.peer ?? 'none'}" }, options: { aliases: [rule, /top] } }
outputs:
  arn: \${bucket.arn}`;
const files = { 'parts/site.yaml': SITE, 'parts/a.txt': 'own file' };

test('a YAML component loops, and passes its options down', async () => {
  const result = await run(
    `
providers: { far: { source: cloud } }
resources:
  db: { type: cloud:Box }
  sites:
    type: ./parts/site.yaml
    forEach: [eu]
    properties: { title: 1.10 }
    options: { protect: true, dependsOn: [db], provider: [random, far], aliases: [old] }
  after: { type: cloud:Box, options: { dependsOn: ["\${sites}"] } }
  one: { type: cloud:Box, options: { dependsOn: ["sites[eu]/policy"] } }
outputs: { arns: "\${sites.*.arn}" }`,
    { files, applied: true },
  );
  expect(result.found).toEqual([]);
  expect(result.addresses).toEqual(['db', 'sites[eu]/bucket', 'sites[eu]/policy', 'after', 'one']);
  expect(result.inputs('sites[eu]/bucket')).toEqual({ name: '1.10', data: 'own file' });
  expect(result.node('sites[eu]/policy')).toMatchObject({
    provider: 'provider:far',
    options: { protect: true, aliases: ['sites[eu]/rule', 'old[eu]/policy', 'old[eu]/rule', 'top'] },
  });
  expect(['sites[eu]/bucket', 'after', 'one'].map(result.needs)).toEqual([
    ['db'],
    ['sites[eu]/bucket', 'sites[eu]/policy'],
    ['sites[eu]/policy'],
  ]);
  expect(result.outputs).toEqual({ arns: ['arn-sites[eu]/bucket'] });
});

test('unrelated inputs and outputs make no cycle, and related ones do', async () => {
  const program = (input: string) => `
resources:
  site: { type: ./parts/site.yaml, properties: { ${input}: "\${cdn.arn}" } }
  cdn: { type: cloud:Box, properties: { name: "\${site.arn}" } }`;
  const fine = await run(program('title: t, peer'), { files });
  expect(fine.found).toEqual([]);
  expect(['site/bucket', 'cdn', 'site/policy'].map(fine.needs)).toEqual([[], ['site/bucket'], ['cdn']]);
  expect((await run(program('title'), { files })).found).toEqual([
    'dependency-cycle drystone.yaml:3 drystone.yaml:4 parts/site.yaml:8 parts/site.yaml:5',
  ]);
});

test('a mistake inside points at its own line and at the use', async () => {
  const shared = 'resources:\n  a: { type: cloud:Box, properties: { name: "${config.x}" } }';
  const result = await run(
    `
resources:
  a: { type: std:Shared, when: false }
  b: { type: ./parts/site.yaml, properties: { titel: x }, options: { import: x } }
outputs: { x: "\${b.anr}" }`,
    { files: { ...files, 'std/shared.yaml': shared } },
  );
  expect(result.found).toEqual([
    'invalid-option drystone.yaml:4',
    'unknown-field drystone.yaml:5',
    'unknown-name std/shared.yaml:2 drystone.yaml:3',
    'unknown-property drystone.yaml:4',
  ]);
});

test('a component may use itself, up to 32 deep', async () => {
  const self = `inputs: { n: integer }
resources:
  box: { type: cloud:Box }
  next: { type: ./self.yaml, when: "\${inputs.n > 1}", properties: { n: "\${inputs.n - 1}" } }`;
  const nest = (n: number) =>
    run(`\nresources:\n  a: { type: ./self.yaml, properties: { n: ${n} } }`, { files: { 'self.yaml': self } });
  expect((await nest(32)).addresses).toHaveLength(32);
  expect((await nest(33)).found).toEqual(['limit-exceeded self.yaml:4 drystone.yaml:3']);
});

const code = (inputs: string, body: string) => ({
  'c.ts': `import { all, defineComponent, interpolate } from 'drystone';
export default defineComponent({ inputs: ${inputs}, build({ inputs, resource }) {
${body}
} });`,
});

test('a TypeScript component gives the same nodes, with outputs in and out', async () => {
  const result = await run(
    `
resources:
  notes: { type: ./c.ts, properties: { names: [a, b] } }
outputs: { all: "\${notes}" }`,
    {
      files: code(
        `{ names: { type: 'list', items: 'string' } }`,
        `const token = resource('token', 'random:String', { length: 8 });
        const files = inputs.names.map((name) =>
          resource(name, 'local:File', { path: \`out/\${name}.txt\`, content: interpolate\`\${name}: \${token.result}\` }));
        resource('page', 'cloud:Box', {}, { key: 'a.css', dependsOn: [files[0]], protect: true });
        return { paths: files.map((file) => file.path), loud: token.result.apply((text) => text.toUpperCase()) };`,
      ),
    },
  );
  expect(result.found).toEqual([]);
  expect(result.addresses).toEqual(['notes/token', 'notes/a', 'notes/b', 'notes/page["a.css"]']);
  expect(['notes/a', 'notes/page["a.css"]'].map(result.needs)).toEqual([['notes/token'], ['notes/a']]);
  expect(result.outputs).toEqual({ all: { paths: ['out/a.txt', 'out/b.txt'], loud: LATER } });
  const applied = await result.walk(true);
  expect(applied.inputs('notes/a')).toMatchObject({ content: 'a: token' });
  expect(applied.outputs).toMatchObject({ all: { loud: 'TOKEN' } });
});

test('deferred and secret inputs flow through, into a nested YAML component too', async () => {
  const result = await run(
    `
resources:
  db: { type: cloud:Box, properties: { name: main } }
  c: { type: ./c.ts, properties: { plain: "\${db.name}", late: "\${cdn.arn}", key: hunter2 } }
  cdn: { type: cloud:Box, properties: { name: "\${c.arn}" } }`,
    {
      applied: true,
      files: {
        ...files,
        ...code(
          `{ plain: 'string', late: { type: 'string', deferred: true }, key: { type: 'string', secret: true } }`,
          `const title = all([inputs.key, inputs.plain]).apply((parts) => parts.join());
          return { arn: resource('site', './parts/site.yaml', { title, peer: inputs.late }).arn };`,
        ),
      },
    },
  );
  expect(result.found).toEqual([]);
  expect(result.inputs('c/site/bucket')).toMatchObject({ name: '[secret]' });
  expect(result.inputs('c/site/policy')).toEqual({ name: 'arn-cdn' });
  expect(result.needs('c/site/bucket')).toEqual(['db']);
});

test.each([
  ['${db.arn}', 'not-known-yet', 'deferred: true'],
  ["${$secret('x')}", 'secret-not-allowed', 'secret: true'],
])('a plain input refuses %s', async (value, errorCode, hint) => {
  const program = `\nresources:\n  db: { type: cloud:Box }\n  c: { type: ./c.ts, properties: { plain: "${value}" } }`;
  const result = await run(program, { files: code(`{ plain: 'string' }`, '') });
  expect(result.found).toEqual([`${errorCode} drystone.yaml:4`]);
  expect(result.diagnostics[0]?.hint).toContain(hint);
});

test.each([
  [`throw new Error('no');`, 'plugin-error'],
  [`resource('a', 'cloud:Box', { nmae: 'x' });`, 'unknown-property'],
  [`resource('a', 'cloud:Bx');`, 'unknown-type'],
  [`resource('a', 'cloud:Box', {}, { protcet: true });`, 'invalid-option'],
  [`return { x: resource('a', 'cloud:Box').anr };`, 'unknown-field'],
  [`return { x: 'at ' + resource('a', 'cloud:Box').arn };`, 'plugin-error'],
  [`return { x: resource('a', 'cloud:Box').arn.apply(() => resource('b', 'cloud:Box')) };`, 'plugin-error'],
])('%s points at the plugin and at the use', async (body, errorCode) => {
  const result = await run('\nresources:\n  c: { type: ./c.ts }', { files: code('{}', body), applied: true });
  expect(result.found).toEqual([`${errorCode} c.ts:3 drystone.yaml:3`]);
});

test('a misspelt output of a TypeScript component is not excused by ??', async () => {
  const program = '\nresources:\n  c: { type: ./c.ts }\noutputs:\n  a: ${c.ulr ?? 1}\n  b: ${c.other}';
  const { found } = await run(program, { files: code('{}', `return { url: 'x' };`) });
  expect(found).toEqual(['unknown-field drystone.yaml:5', 'unknown-field drystone.yaml:6']);
});

const IGNORING = {
  'outer.yaml': `resources:
  note: { type: 'cloud:Note', properties: { title: a } }
  inner: { type: ./inner.ts }`,
  'inner.ts': `export default { build: ({ resource }) => void resource('box', 'cloud:Box', {}, { ignoreChanges: ['size'] }) };`,
  'plain.yaml': "resources:\n  box: { type: 'cloud:Box' }",
};

test('ignoreChanges reaches the resources that have the property, at any depth', async () => {
  const program = '\nresources:\n  it: { type: ./outer.yaml, options: { ignoreChanges: [tags.team, title] } }';
  const { found, node } = await run(program, { files: IGNORING });
  expect(found).toEqual([]);
  expect(node('it/note').options.ignoreChanges).toEqual([['title']]);
  expect(node('it/inner/box').options.ignoreChanges).toEqual([['size'], ['tags', 'team']]);
});

test.each([
  ['plain.yaml', 'error'],
  ['inner.ts', 'warning'],
])('ignoreChanges that fits nothing in %s is reported', async (file, severity) => {
  const program = `\nresources:\n  it: { type: ./${file}, options: { ignoreChanges: [tagz] } }`;
  const { diagnostics } = await run(program, { files: IGNORING });
  expect(diagnostics).toMatchObject([{ code: 'invalid-option', severity, hint: 'Did you mean "tags"?' }]);
});
