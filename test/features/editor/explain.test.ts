import { expect, test, vi } from 'vitest';
import { explain } from '../../../src/index.js';
import type { Provider } from '../../../src/plugin/provider-contract.js';
import { Catalog, emptyProject } from '../../../src/features/editor/catalog.js';
import { gatherVocabulary } from '../../../src/features/editor/schema/gather-vocabulary.js';
import { explainWord } from '../../../src/features/editor/explain.js';
import { programOf } from '../../../src/project/load-stack.js';
import { Workspace } from '../../../src/project/workspace.js';
import { tempFolder } from '../../support/folder.js';
import { codesOf, failure } from '../../support/project.js';
import { OWN_TYPES } from './own-types.js';

test('a type in any letter case, a code, a word and a misspelling, outside any project', async () => {
  const options = { dir: tempFolder() };
  expect(await explain('AWS:dynamodb:table', options)).toMatchObject({
    name: 'aws:dynamodb:Table',
    sections: ['resources', 'lookups'],
  });
  expect(await explain('unknown-key', options)).toMatchObject({
    kind: 'code',
    description: expect.stringContaining('a key'),
    remedy: expect.stringContaining('spelling'),
  });
  expect(await explain('queue', options)).toMatchObject({
    matches: expect.arrayContaining([expect.objectContaining({ name: 'azure:storage:Queue' })]),
  });
  expect((await failure(explain('local:Fiel', options))).diagnostics[0]?.hint).toContain('local:File');
});

test('the standard library: a YAML component, a TypeScript one and a policy', async () => {
  const options = { dir: tempFolder() };
  for (const name of ['std:SecureBucket', 'std:StaticSite']) {
    expect(await explain(name, options)).toMatchObject({
      name,
      sections: ['resources'],
      example: expect.stringContaining(`type: ${name}`),
    });
  }
  expect(await explain('std:requiredtags', options)).toMatchObject({
    sections: ['policies'],
    inputs: expect.arrayContaining([expect.objectContaining({ name: 'tags' })]),
  });
});

test("the project's own components, policies and types", async () => {
  const dir = tempFolder(OWN_TYPES);
  const site = {
    name: './components/site.yaml',
    description: 'A site.',
    inputs: [{ name: 'title', type: 'text', required: true, description: 'Its heading.' }],
    outputs: [{ name: 'url' }],
    example: 'resources:\n  my-site:\n    type: ./components/site.yaml\n    properties:\n      title: change-me\n',
  };
  expect(await explain('components/site.yaml', { dir })).toMatchObject(site);
  expect(await explain('site.yaml', { dir: `${dir}/components` })).toMatchObject(site);
  expect(await explain('./components/unused.ts', { dir })).toMatchObject({ inputs: [{ name: 'owner' }] });
  expect(await explain('rule.ts', { dir })).toMatchObject({
    sections: ['policies'],
    example: 'policies:\n  my-rule:\n    source: ./rule.ts\n',
  });
  expect(await explain('acme:Note', { dir })).toMatchObject({ inputs: [{ name: 'body' }] });
  expect(codesOf(await failure(explain('./acme.ts', { dir })))).toEqual(['not-found']);
  expect((await failure(explain('./gone.yaml', { dir }))).message).toContain('gone.yaml');
});

test('of thousands of types, only those that are asked for or used are read', async () => {
  const resourceSchema = vi.fn((_type: string) => ({ inputs: { cidr_block: 'string' }, outputs: {} }));
  const resourceTypes = Array.from({ length: 3000 }, (_, index) => `big_thing_${index}`);
  const provider = {
    settings: {},
    resourceTypes,
    lookupTypes: [],
    traits: {},
    resourceSchema,
    lookupSchema() {},
  } as unknown as Provider;
  const program = {
    name: 'a',
    providers: { big: { source: 'terraform:acme/big', version: '2.0.0' } },
    resources: { a: { type: 'big_thing_7' } },
  };
  const workspace = new Workspace({ ...emptyProject({ dir: tempFolder() }), program });
  const load = workspace.plugins.provider.bind(workspace.plugins);
  const loader = vi
    .spyOn(workspace.plugins, 'provider')
    .mockImplementation(async (source, ...rest) =>
      source.startsWith('terraform:') ? { ok: true, value: provider } : load(source, ...rest),
    );

  await explainWord(workspace, 'local:File');
  expect(loader.mock.calls.flat()).not.toContain('terraform:acme/big');
  expect(JSON.stringify(await explainWord(workspace, ''))).toContain('3000 types from terraform:acme/big');
  expect(await explainWord(workspace, 'thing_2999')).toMatchObject({ matches: [{ name: 'big_thing_2999' }] });
  expect(await explainWord(workspace, 'big_thing_5')).toMatchObject({ inputs: [{ name: 'cidr_block' }] });
  const { inPrograms } = await gatherVocabulary(new Catalog(workspace), programOf(workspace).value);
  expect([...inPrograms.keys()].filter((name) => name.startsWith('big'))).toEqual(['big_thing_7']);
  expect(loader).toHaveBeenCalledWith('terraform:acme/big', { constraint: '2.0.0' });
  expect(resourceSchema.mock.calls.flat()).toEqual(['big_thing_5', 'big_thing_7']);
});

test.each([
  ['std:AwsContainerService', 'std:AwsNetwork'],
  ['std:AzureDatabase', 'std:AzureNetwork'],
  ['std:GoogleDatabase', 'std:GoogleNetwork'],
])('the example of %s refers to a %s', async (type, network) => {
  const { example } = (await explain(type, { dir: tempFolder() })) as { example: string };
  expect(example).toContain(`resources:\n  network:\n    type: ${network}\n`);
  expect(example).toMatch(/^ {6}network: "?\$\{network\}"?$/m);
});
