import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv, type ValidateFunction } from 'ajv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject, explain, writeSchemas, type ExplainedType } from '../../../src/index.js';
import { ValueSchemas } from '../../../src/features/editor/schema/value-schemas.js';
import { readFiles, tempFolder } from '../../support/folder.js';
import { OWN_TYPES } from './own-types.js';

const compiled = new Map<string, ValidateFunction>();

function accepts(kind: string, yaml: string, folder = 'schema') {
  const path = join(folder, `${kind}.schema.json`);
  const options = { strict: false, inlineRefs: false, code: { optimize: false } };
  const validate = compiled.get(path) ?? new Ajv(options).compile(JSON.parse(readFileSync(path, 'utf8')));
  compiled.set(path, validate);
  return validate(parse(yaml));
}

const resource = (type: string, properties: string) =>
  `resources: { a: { type: "${type}", properties: ${properties} } }`;
const table = (properties: string) => resource('aws:dynamodb:Table', `{ ${properties} }`);
const columns = (name: string) =>
  resource('gcp:bigquery:Table', `{ schema: [{ fields: [{ fields: [{ ${name}: a }] }] }] }`);

describe('the built-in schemas', () => {
  test.each([
    table('pointInTimeRecovery: Yes, partitionKey: { name: 5, type: STRING }'),
    table('name: "${a}", partitionKey: "${key}", pointInTimeRecovery: "${on}", tags: { year: 2026, gone: null }'),
    table('"<<": "${shared}", name: null'),
    resource('random:String', '{ length: "5" }'),
    resource('random:String', '"${all}"'),
    resource('./components/new.yaml', '{ anything: 1 }'),
    columns('name'),
    'x-anchors: [1]\nresources:\nconfig: { a: String, b: { items: { fields: { c: number } } }, d: }',
    'resources: { a: { type: core:Value, when: no, options: { dependsOn: "${b}", aliases: [old], timeouts: { create: 5m } } } }',
    'providers: { aws: { source: "terraform:hashicorp/aws", version: 6.46, config: { max_retries: 1 } } }',
  ])('accept %s', (yaml) => expect(accepts('program', yaml)).toBe(true));

  test.each([
    table('partitonKey: {}'),
    table('partitionKey: { type: words }'),
    table('partitionKey: id'),
    table('pointInTimeRecovery: maybe'),
    table('name: [a]'),
    table('name: "no spaces"'),
    resource('random:String', '{ length: five }'),
    resource('aws:dynamodb:Tabel', '{}'),
    columns('nmae'),
    'resource: {}',
    'resources: { a: { properties: {} } }',
    'lookups: { a: { type: core:Stack, options: { protect: true } } }',
    'config: { a: { items: { defualt: 1 } } }',
    'providers: { aws: { config: { regoin: a } } }',
    'providers: { us: { source: aws, config: { regoin: a } } }',
  ])('refuse %s', (yaml) => expect(accepts('program', yaml)).toBe(false));

  test.each([
    ['component', 'inputs: { a: { deferred: true } }', 'config: {}'],
    ['stack', 'extends: _a.yaml\nsandbox: on\nconfig: { any: 1 }', 'region: a'],
    ['test', 'tests: { a b: { run: Up, expect: ["${a}"] } }', 'tests: { a: { expects: [] } }'],
  ])('tell a good %s file from a bad one', (kind, good, bad) => {
    expect([accepts(kind, good), accepts(kind, bad)]).toEqual([true, false]);
  });

  test('accept the example of every type', async () => {
    const dir = tempFolder();
    const list = await explain(undefined, { dir });
    const names = list.kind === 'list' ? list.matches.map(({ name }) => name) : [];
    expect(names).toContain('aws:dynamodb:Table');
    for (const name of names.filter((one) => !one.endsWith('*'))) {
      const { example = '' } = (await explain(name, { dir })) as ExplainedType;
      expect(accepts('program', example), example).toBe(true);
    }
  });

  test('stay small', () => {
    expect(readFileSync('schema/program.schema.json').length).toBeLessThan(220_000);
  });
});

test('a new project points at schemas of its own, outside the folder that git ignores', async () => {
  const dir = tempFolder({ '.vscode/settings.json': '// mine' });
  const { files } = await createProject({ dir });
  const written = readFiles(dir);
  for (const file of files) {
    const schema = join(dirname(file), /^# yaml-language-server: \$schema=(.*)/.exec(written[file]!)![1]!);
    expect(schema).toBe(`.schemas/${file === 'drystone.yaml' ? 'program' : 'stack'}.schema.json`);
    expect(JSON.parse(written[schema]!)).toHaveProperty('properties.config');
  }
  expect(written['.vscode/settings.json']).toBe('// mine');
});

test("a project's schemas know its config, components, providers and policies", async () => {
  const dir = tempFolder(OWN_TYPES);
  const { diagnostics, comment } = await writeSchemas({ dir });
  expect(diagnostics).toEqual([]);
  expect(comment).toBe('# yaml-language-server: $schema=./.schemas/program.schema.json');
  const cases = (kind: string, make: (key: string) => string, key: string) =>
    [key, `${key}x`].map((one) => accepts(kind, make(one), `${dir}/.schemas`));
  const uses = (type: string) => (key: string) => resource(type, `{ ${key}: a }`);

  expect(cases('program', uses('./components/site.yaml'), 'title')).toEqual([true, false]);
  expect(cases('program', uses('./components/unused.ts'), 'owner')).toEqual([true, false]);
  expect(cases('program', uses('acme:Note'), 'body')).toEqual([true, false]);
  expect(cases('component', uses('../parts/page.yaml'), 'text')).toEqual([true, false]);
  expect(cases('program', (key) => `providers: { b: { source: ./acme.ts, config: { ${key}: a } } }`, 'url')).toEqual([
    true,
    false,
  ]);
  expect(cases('program', (key) => `policies: { a: { source: ./rule.ts, config: { ${key}: 1 } } }`, 'most')).toEqual([
    true,
    false,
  ]);
  expect(cases('stack', (key) => `config: { ${key}: { encrypted: abc } }`, 'apiKey')).toEqual([true, false]);
  expect(cases('stack', (value) => `config: { size: ${value} }`, 'Large')).toEqual([true, false]);
  expect(JSON.stringify(readFiles(`${dir}/.schemas`))).not.toContain('hunter2');
});

test('what cannot be read is left out with a warning', async () => {
  const dir = tempFolder({
    'drystone.yaml': `name: shop\n${resource('./gone.yaml', '{}')}\nproviders: { a: { source: ./gone.ts } }`,
  });
  const { files, diagnostics } = await writeSchemas({ dir });
  expect(files).toContain('.schemas/program.schema.json');
  expect(diagnostics.map(({ severity, line }) => `${severity} ${line}`).sort()).toEqual(['warning 2', 'warning 3']);
});

test.each([
  ['{ one: { a: 1 }, many: [{ a: 1 }, { a: 2 }] }', true, true],
  ['{ one: [{ a: 1 }] }', true, false],
  ['{ many: { a: 1 } }', true, false],
  ['{ one: [{ b: 1 }] }', false, false],
  ['{ one: [{ a: 1 }, { a: 2 }] }', false, false],
  ['{ many: { b: 1 } }', false, false],
])('the blocks %s suit a Terraform type: %s, and any other: %s', (yaml, ...expected) => {
  const block = { fields: { a: 'number' } } as const;
  const verdicts = [true, false].map((terraform) => {
    const values = new ValueSchemas();
    const schema = {
      ...values.fields({ one: block, many: { items: block } }, terraform),
      definitions: values.definitions,
    };
    return new Ajv({ strict: false }).validate(schema, parse(yaml));
  });
  expect(verdicts).toEqual(expected);
});
