import { expect, test } from 'vitest';
import type { PluginLoader } from '../../src/plugin/plugin-loader.js';
import type { Provider } from '../../src/plugin/provider-contract.js';
import { run } from './harness.js';

const warned = (code: string, hint: string) => ({ severity: 'warning', code, hint: expect.stringContaining(hint) });

test('a function with an unknown key still runs, with one warning', async () => {
  const files = { 'one.js': "export default { retruns: 'string', cache: {}, run: () => 1 };" };
  const result = await run(
    '\nfunctions: { one: ./one.js }\npolicies: { rule: { require: true } }\noutputs: { a: "${$one()}", b: "${$one()}" }',
    { files },
  );
  expect(result.outputs).toEqual({ a: 1, b: 1 });
  expect(result.compiled.diagnostics).toMatchObject([
    warned('unknown-key', 'Did you mean "returns"?'),
    warned('unknown-key', 'It takes description, inputs, returns and run.'),
  ]);
  expect(result.found).toEqual(['unknown-key drystone.yaml:2', 'unknown-key drystone.yaml:2']);
});

test('a component with an unknown key still builds, with one warning', async () => {
  const files = { 'box.js': "export default { input: {}, build({ resource }) { resource('box', 'cloud:Box'); } };" };
  const result = await run('\nresources:\n  a: { type: ./box.js }\n  b: { type: ./box.js }', { files });
  expect(result.addresses).toEqual(['a/box', 'b/box']);
  expect(result.compiled.diagnostics).toMatchObject([warned('unknown-key', 'Did you mean "inputs"?')]);
});

const withTypes = (types: string[], more = '') =>
  run(`\npolicies: { mine: { source: ./policy.js } }${more}`, {
    files: {
      'policy.js': `export default { types: ${JSON.stringify(types)}, checkResource() {} };`,
      'acme.js': "export default { resources: { Widget: { inputs: {}, create: () => ({ id: 'a' }) } } };",
    },
  });
const ACME = '\nproviders: { main: { source: ./acme.js } }';

test.each([
  ['cloud:Bxo', '', 'Did you mean "cloud:Box"?'],
  ['cloud:box', '', 'Upper and lower case matter'],
  ['cloud:Database', '', 'drystone explain'],
  ['cloud:disk:*', '', 'drystone explain'],
  ['main:Wigdet', ACME, '"main:Widget"'],
  ['acme:Wigdet', ACME, '"acme:Widget"'],
])('a policy in code that is for %s gets a warning, and stays in force', async (type, more, hint) => {
  const { compiled, found } = await withTypes([type, 'cloud:Note'], more);
  expect(compiled.diagnostics).toMatchObject([warned('unknown-type', hint)]);
  expect(found).toEqual(['unknown-type drystone.yaml:2']);
  expect(compiled.policies[0]?.covers('cloud:Note')).toBe(true);
});

test('a policy in code may name the types of providers that the project lacks', async () => {
  const types = ['cloud:Box', 'cloud:*', '*:Box', '*', 'acme:Widget', 'main:Widget', 'other:Thing', 'aws_vpc'];
  expect((await withTypes(types, ACME)).found).toEqual([]);
});

test('the types of a Terraform provider are checked too', async () => {
  const provider = { traits: {}, settings: {}, resourceTypes: ['aws_vpc'] } as unknown as Provider;
  const value = { types: ['aws_vcp', 'aws_vpc', 'aws_*', 'google_project', 'aws:s3:Bucket'], checkPlan() {} };
  const plugins: PluginLoader = {
    builtInProviders: [],
    provider: async () => ({ ok: true, value: provider }),
    module: async () => ({ ok: true, value: { kind: 'code', file: 'policy.js', value } }),
  };
  const program =
    '\npolicies: { mine: { source: ./policy.js } }\nproviders: { aws: { source: "terraform:hashicorp/aws" } }';
  expect((await run(program, { plugins })).diagnostics).toMatchObject([warned('unknown-type', '"aws_vpc"')]);
});

test('a pattern in a rule that matches nothing gets the same warning', async () => {
  const { diagnostics } = await run(
    '\npolicies: { mine: { types: ["cloud:B*", "cloud:X*", "other:*"], require: true } }',
  );
  expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('"cloud:X*"') }]);
});
