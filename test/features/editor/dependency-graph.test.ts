import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dependencyGraph } from '../../../src/index.js';
import { tempFolder } from '../../support/folder.js';
import { codesOf, failure } from '../../support/project.js';

const project = (program: string, files = {}) =>
  tempFolder({ 'drystone.yaml': `name: shop\n${program}`, 'stacks/prod.yaml': '', ...files });

test('edges pass through variables and inputs, and loops and components are groups', async () => {
  const site =
    'inputs: { text: { type: string, deferred: true } }\nresources:\n  page: { type: core:Value, properties: { input: "${inputs.text}" } }';
  const dir = project(
    `variables: { greeting: "Hello \${token.result}" }
lookups:
  me: { type: aws:sts:CallerIdentity }
resources:
  token: { type: random:String, properties: { triggers: "\${me}" } }
  sites: { type: ./site.yaml, forEach: [eu, "a/b"], properties: { text: "\${greeting}" } }
  off: { type: core:Value, when: "\${stack != 'prod'}" }`,
    { 'site.yaml': site },
  );
  const { nodes, groups, diagnostics } = await dependencyGraph({ dir });
  expect(diagnostics).toEqual([]);
  expect(nodes).toEqual([
    { address: 'me', kind: 'lookup', type: 'aws:sts:CallerIdentity', dependsOn: [] },
    { address: 'token', kind: 'resource', type: 'random:String', dependsOn: ['me'] },
    { address: 'sites[eu]/page', kind: 'resource', type: 'core:Value', group: 'sites[eu]', dependsOn: ['token'] },
    { address: 'sites["a/b"]/page', kind: 'resource', type: 'core:Value', group: 'sites["a/b"]', dependsOn: ['token'] },
  ]);
  expect(groups).toEqual([
    { address: 'sites', kind: 'loop' },
    { address: 'sites[eu]', kind: 'component', group: 'sites' },
    { address: 'sites["a/b"]', kind: 'component', group: 'sites' },
  ]);
  expect(existsSync(`${dir}/.drystone`)).toBe(false);
});

test('a loop over what is planned is drawn, and one over a lookup is warned of', async () => {
  const dir = project(`lookups:
  other: { type: core:Stack, properties: { stack: prod } }
resources:
  file: { type: local:File, properties: { path: a.txt, content: a } }
  known: { type: core:Value, forEach: ["\${file.path}"] }
  unknown: { type: core:Value, forEach: "\${other.outputs.names}" }`);
  const { nodes, diagnostics } = await dependencyGraph({ dir });
  expect(nodes.map(({ address }) => address)).toEqual(['other', 'file', 'known["a.txt"]']);
  expect(diagnostics).toMatchObject([{ severity: 'warning', code: 'not-known-yet', line: 7 }]);
});

test('a mistake gives no graph', async () => {
  const dir = project('resources:\n  a: { type: core:Value, properties: { input: "${nothing}" } }');
  expect(codesOf(await failure(dependencyGraph({ dir })))).toEqual(['unknown-name']);
});
