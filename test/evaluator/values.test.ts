import { expect, test } from 'vitest';
import { secret } from '../../src/core/value.js';
import { LATER, run } from './harness.js';

test('names work in any order, and a graph can be walked again with more known', async () => {
  const result = await run(`
outputs: { arn: "\${b.tags.of}" }
resources:
  b: { type: cloud:Box, properties: { tags: { of: "\${via}", who: "\${prefix}" } } }
  a: { type: cloud:Box }
variables:
  via: \${a.arn}
  prefix: \${project}-\${stack}`);
  expect(result.found).toEqual([]);
  expect(result.addresses).toEqual(['b', 'a']);
  expect(result.needs('b')).toEqual(['a']);
  expect(result.inputs('b')).toEqual({ tags: { of: LATER, who: 'shop-dev' } });
  expect((await result.walk(true)).outputs).toEqual({ arn: 'arn-a' });
});

test('declarations guide text, lists and nulls, and a secret leaves its neighbours readable', async () => {
  const result = await run(
    `
config: { key: { type: string, secret: true } }
variables: { apps: [{ zone: x }], base: { team: a, env: b } }
resources:
  box:
    type: cloud:Box
    properties:
      name: 1.10
      size: \${null}
      zones: \${apps.zone}
      data: $\${kept}
      tags:
        <<: \${base}
        env: NO
        key: \${config.key}
        "\${stack}-id": 007`,
    { config: { key: secret('hunter2') } },
  );
  expect(result.found).toEqual([]);
  const tags = { team: 'a', env: 'NO', key: '[secret]', 'dev-id': '007' };
  expect(result.inputs('box')).toEqual({ name: '1.10', zones: ['x'], data: '${kept}', tags });
});

test('a merge may supply a required property, and must be a mapping', async () => {
  const result = await run(`
variables: { common: { title: hi } }
resources:
  a: { type: cloud:Note, properties: { <<: "\${common}" } }
  b: { type: cloud:Note, properties: "\${common}" }
  c: { type: cloud:Note, properties: { <<: "\${stack}" } }
  d: { type: cloud:Box, properties: { tags: { dev: a, "\${stack}": b } } }`);
  expect([result.inputs('a'), result.inputs('b')]).toEqual([{ title: 'hi' }, { title: 'hi' }]);
  expect(result.found).toEqual(['duplicate-key drystone.yaml:7', 'wrong-type drystone.yaml:6']);
});

test('every independent mistake is reported once, also where nothing is switched on', async () => {
  const result = await run(`
variables: { bad: "\${nope}", uses: "\${bad}-x" }
resources:
  off: { type: cloud:Note, when: false, properties: { titel: x } }
  none: { type: cloud:Note, forEach: [] }
  many: { type: cloud:Box, forEach: [a, b, c], properties: { size: "\${stack}" } }
  typo: { type: cloud:Bx, properties: { name: "\${many.a.arnn}" } }
  after: { type: cloud:Box, when: "\${typo.x = uses}" }
  late: { type: cloud:Box, when: "\${many.a.size = 1}" }`);
  expect(result.found).toEqual([
    'missing-property drystone.yaml:5',
    'unknown-field drystone.yaml:7',
    'unknown-name drystone.yaml:2',
    'unknown-property drystone.yaml:4',
    'unknown-type drystone.yaml:7',
    'wrong-type drystone.yaml:6',
  ]);
  expect(result.diagnostics.find(({ code }) => code === 'unknown-type')?.hint).toContain('"cloud:Box"');
});

test('a mistake on the line of a secret property conceals that line', async () => {
  const { diagnostics } = await run('\nresources:\n  a: { type: cloud:Box, properties: { password: "hunter2${" } }');
  expect(diagnostics).toMatchObject([{ concealed: true }]);
});

test('a cycle is shown whole, with each line', async () => {
  const result = await run(`
variables:
  v: x\${b.arn}
resources:
  a: { type: cloud:Box, forEach: [x, y], properties: { name: "\${v}" } }
  b: { type: cloud:Box, options: { dependsOn: [a] } }
  c: { type: cloud:Box, properties: { name: "\${b.arn}" } }
  self: { type: cloud:Box, properties: { name: "\${self.arn}" } }`);
  expect(result.found).toEqual([
    'dependency-cycle drystone.yaml:3 drystone.yaml:6 drystone.yaml:5',
    'dependency-cycle drystone.yaml:8',
  ]);
  expect(result.diagnostics.map(({ message }) => message)).toContain(
    'these need each other in a circle: v -> b -> a -> v',
  );
});

test("a name that may be an item's field makes no cycle", async () => {
  const result = await run(`
variables:
  apps: [{ env: dev, n: 1 }, { env: prod, n: 2 }]
  env: \${mine}
  mine: \${$sum(apps[env = stack].n)}
outputs: { env: "\${env}" }`);
  expect(result.found).toEqual([]);
  expect(result.outputs).toEqual({ env: 1 });
});

test('chains of 10,000 resources and variables work, and need no node but their own', async () => {
  const chain = (line: (at: number) => string) => Array.from({ length: 10_000 }, (_, at) => line(at)).join('\n');
  const result = await run(`
variables:
${chain((at) => `  v${at}: \${v${at + 1}}`)}
  v10000: end
resources:
${chain((at) => `  r${at}: { type: cloud:Box, properties: { name: "\${r${at + 1}.name}" } }`)}
  r10000: { type: cloud:Box, properties: { name: "\${v0}" } }`);
  expect(result.found).toEqual([]);
  expect(result.inputs('r0')).toEqual({ name: 'end' });
  expect(result.compiled.graph.nodes).toHaveLength(10_002);
});

test('functions read files and YAML, and a plugin function is checked both ways', async () => {
  const slug = `import { defineFunction } from 'drystone';
    export default defineFunction({ inputs: { text: 'string' }, returns: { type: 'string', min: 1 },
      run: ({ inputs }) => inputs.text.toLowerCase().replaceAll(' ', '-') });`;
  const result = await run(
    `
functions: { slug: ./slug.ts, gone: ./gone.ts }
outputs:
  data: \${$fromYaml($file('data/a.yaml')).n}
  found: \${$files('data/*')}
  text: "\${$toYaml({'a': 'NO'})}"
  slug: \${$slug('Big Box')}
  list: \${$slug([1])}
  empty: \${$slug('')}
  missing: \${$file('nope')}
  silent: \${$gone()}`,
    { files: { 'data/a.yaml': 'n: 5', 'slug.ts': slug } },
  );
  expect(result.outputs).toMatchObject({ data: 5, found: ['data/a.yaml'], text: 'a: "NO"\n', slug: 'big-box' });
  expect(result.found).toEqual([
    'function-failed drystone.yaml:8',
    'plugin-error drystone.yaml:9',
    'plugin-not-found drystone.yaml:2',
    'unreadable-file drystone.yaml:10',
  ]);
});

test('an extra expression sees the program and further names, and has its own file', async () => {
  const result = await run('\nresources:\n  a: { type: cloud:Box, properties: { size: 2 } }', {
    expressions: [
      { source: { path: 'one', text: 'a.size + plan.n' }, names: { plan: { n: 1 } } },
      { source: { path: 'two', text: '${a.sise}' } },
    ],
  });
  expect(result.compiled.expressions.map(result.shown)).toEqual([3, LATER]);
  expect(result.found).toEqual(['unknown-field two:1']);
});
