import { expect, test } from 'vitest';
import { secret } from '../../src/core/value.js';
import { run } from './harness.js';

const APPS = '[{ name: a, env: dev }, { name: b, env: prod }, { name: c, env: prod }]';
const files = {
  'pass.yaml': `
inputs: { given: any }
resources: { inner: { type: cloud:Box, forEach: "\${inputs.given}" } }
outputs: { same: "\${inputs.given}", names: "\${inputs.given.name}" }`,
};
const STACKS: [string, string[]][] = [
  ['none', []],
  ['dev', ['a']],
  ['prod', ['b', 'c']],
];

test.each(STACKS.flatMap(([stack, names]) => ['apps', 'held.data'].map((from) => ({ stack, names, from }))))(
  'matches in $from stay a list wherever one is wanted: $names',
  async ({ stack, names, from }) => {
    const result = await run(
      `
variables:
  apps: ${APPS}
  mine: \${${from}[env = stack]}
  again: \${mine}
  names: \${again.name}
  nested: { apps: "\${mine}" }
  merged: { <<: "\${nested}" }
  settings: { zones: "\${names}" }
resources:
  held: { type: cloud:Box, properties: { data: "\${apps}" } }
  chain: { type: cloud:Box, forEach: "\${again}" }
  field: { type: cloud:Box, forEach: "\${merged.apps}" }
  pass: { type: ./pass.yaml, properties: { given: "\${mine}" } }
  out: { type: cloud:Box, forEach: "\${pass.same}" }
  one: { type: cloud:Box, properties: { zones: "\${pass.names}", size: "\${$count(mine)}" } }
  two: { type: cloud:Box, properties: "\${settings}" }
  three: { type: cloud:Box, forEach: { x: "\${mine.name}" }, properties: { zones: "\${each.value}" } }`,
      { stack, files },
    );
    expect(result.found).toEqual([]);
    for (const loop of ['chain', 'field', 'pass/inner', 'out']) {
      expect(result.addresses.filter((id) => id.startsWith(loop))).toEqual(names.map((name) => `${loop}[${name}]`));
    }
    expect(['one', 'two', 'three[x]'].map(result.inputs)).toEqual([
      { zones: names, size: names.length },
      { zones: names },
      { zones: names },
    ]);
  },
);

test.each(['apps', 'held.data'])('one match in %s is still that item where no list is wanted', async (from) => {
  const result = await run(
    `
variables:
  apps: ${APPS}
  first: \${${from}[name = 'a']}
  env: \${first.env}
  tags: { env: "\${env}" }
  none: \${${from}[name = 'z']}
  picked: ["\${first}"]
resources:
  held: { type: cloud:Box, properties: { data: "\${apps}" } }
  box: { type: cloud:Box, properties: { name: "in-\${first.env}", tags: { <<: "\${first}" }, data: "\${tags}" } }
  loop: { type: cloud:Box, forEach: "\${picked}" }
  pass: { type: ./pass.yaml, properties: { given: "\${first}" } }
outputs:
  env: \${env}
  tags: \${tags}
  json: \${$toJson(tags)}
  joined: \${$join(tags.*, ',')}
  other: \${none.env ?? 'nothing'}
  names: \${pass.names}
  whole: \${pass}`,
    { files },
  );
  const first = { name: 'a', env: 'dev' };
  expect(result.found).toEqual([]);
  expect(result.addresses).toContain('loop[a]');
  expect(result.inputs('box')).toEqual({ name: 'in-dev', tags: first, data: { env: 'dev' } });
  expect(result.outputs).toEqual({
    env: 'dev',
    tags: { env: 'dev' },
    json: '{"env":"dev"}',
    joined: 'dev',
    other: 'nothing',
    names: 'a',
    whole: { same: first, names: 'a' },
  });
});

test('no match is reported where one item is needed', async () => {
  const result = await run(`
variables: { apps: ${APPS}, none: "\${apps[name = 'z']}", tags: { env: "\${none.env}" } }
outputs:
  text: in-\${none.env}
  part: \${tags}`);
  expect(result.found).toEqual(
    ['missing-value drystone.yaml:4', 'missing-value drystone.yaml:5'].map((start) => expect.stringContaining(start)),
  );
});

test('secret matches stay secret, as a list and as an item', async () => {
  const result = await run(
    `
config: { apps: any }
variables: { mine: "\${config.apps[env = stack].name}" }
resources: { box: { type: cloud:Box, properties: { name: "\${mine}", zones: "\${mine}" } } }`,
    { config: { apps: secret([{ name: 'a', env: 'dev' }]) } },
  );
  expect(result.found).toEqual([]);
  expect(result.inputs('box')).toEqual({ name: '[secret]', zones: '[secret]' });
});
