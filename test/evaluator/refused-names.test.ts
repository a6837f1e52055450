import { expect, test } from 'vitest';
import { run } from './harness.js';

const RESERVED = 'config stack project each inputs component and or in true false null function'.split(' ');

test.each(RESERVED)('a resource called %s is one mistake, however it is used', async (name) => {
  const result = await run(`
resources:
  ${name}: { type: cloud:Box }
  reader: { type: cloud:Note, properties: { title: "of \${${name}.arn}" }, options: { dependsOn: ["${name}"] } }
  looped: { type: cloud:Box, forEach: [a], properties: { name: "\${${name}.name}" } }
variables:
  arn: \${${name}.arn}
outputs:
  arn: \${arn}`);
  expect(result.found).toEqual(['invalid-name drystone.yaml:3']);
});

test('a variable with a reserved name is not taken for what the word means', async () => {
  const result = await run(`
variables:
  stack: [a, b]
  copy: \${stack}
resources:
  boxes: { type: cloud:Box, forEach: "\${stack}", properties: { name: "\${copy[0]}" } }`);
  expect(result.found).toEqual(['invalid-name drystone.yaml:3']);
});

test('a policy that reads the name adds nothing', async () => {
  const policy = "export default { config: { arn: 'string' }, checkPlan() {} };";
  const result = await run(
    `
resources:
  function: { type: cloud:Box }
policies:
  rule: { require: "\${function.size > 1}" }
  plugin: { source: ./policy.js, config: { arn: "\${function.arn}" } }`,
    { files: { 'policy.js': policy } },
  );
  expect(result.found).toEqual(['invalid-name drystone.yaml:3']);
});

test('other mistakes are still found, and a component keeps its refused names to itself', async () => {
  const part = 'resources:\n  function: { type: cloud:Box }\noutputs:\n  arn: ${function.arn & nope}';
  const result = await run(
    `
resources:
  part: { type: ./part.yaml }
outputs:
  arn: \${function.arn}`,
    { files: { 'part.yaml': part } },
  );
  expect(result.found).toEqual([
    'invalid-name part.yaml:2 drystone.yaml:3',
    'unknown-name drystone.yaml:5',
    'unknown-name part.yaml:4 drystone.yaml:3',
  ]);
});
