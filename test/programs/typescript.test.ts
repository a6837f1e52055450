import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  defineComponent,
  dependencyGraph,
  listProviders,
  openProject,
  openStack,
  runTests,
  writeSchemas,
} from '../../src/index.js';
import { renderComponent } from '../../src/testing/index.js';
import { gist, watching } from '../features/watch/watching.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, failure } from '../support/project.js';

const HEAD = 'name: shop\nprogram: ./main.ts\n';

/** The body starts on line 3. */
const main = (body: string) => `import { defineProgram, interpolate } from 'drystone';
export default defineProgram(({ config, stack, resource, lookup, forEach }) => {
${body}
});
`;

/** In this process, which is faster. The tests through the command and watch use a runner. */
async function project(body: string, yaml = '', files: Record<string, string> = {}) {
  const dir = tempFolder({
    'drystone.yaml': HEAD + yaml,
    'main.ts': main(body),
    'stacks/dev.yaml': 'sandbox: true',
    ...files,
  });
  const options = { dir, isolate: false };
  const validate = async () => (await (await openProject(options)).validate()).diagnostics;
  return { dir, options, validate, stack: await openStack(options) };
}

const USERS = {
  'users.json': JSON.stringify([
    { name: 'ana', admin: true },
    { name: 'ben', admin: false },
  ]),
};
const READ_USERS = "const users = lookup('list', 'local:File', { path: 'users.json' }).content.apply(JSON.parse);";

test('a move from YAML changes nothing, whether in one step or in two', async () => {
  const first = `
lookups:
  list: { type: local:File, properties: { path: users.json } }
resources:
  token: { type: random:String, properties: { length: 8 } }`;
  const rest = `
  fixed: { type: core:Value, forEach: [a, b c], properties: { input: "\${each.key}" } }
  users: { type: core:Value, forEach: "\${$fromJson(list.content)}", properties: { input: "\${each.value.admin}" } }
  note: { type: ./note.yaml, properties: { text: "\${token.result}" } }
outputs:
  note: \${note.text}
`;
  const note =
    'inputs: { text: string }\nresources: { it: { type: core:Value, properties: { input: "${inputs.text}" } } }\noutputs: { text: "${it.output}" }';
  const moved = `${READ_USERS}\nconst token = resource('token', 'random:String', { length: 8 });`;
  const { dir, stack } = await project(moved, '', { ...USERS, 'note.yaml': note });
  writeFiles(dir, { 'drystone.yaml': `name: shop${first}${rest}` });
  expect((await stack.up()).summary.create).toBe(6);

  writeFiles(dir, { 'drystone.yaml': `${HEAD}resources:${rest}` });
  expect(await stack.preview()).toMatchObject({ changes: [], outputChanges: [] });

  const whole = `${moved}
    for (const key of ['a', 'b c']) resource('fixed', 'core:Value', { input: key }, { key });
    forEach(users, (each) => resource('users', 'core:Value', { input: each.value.admin }));
    return { note: resource('note', './note.yaml', { text: token.result }).text };`;
  writeFiles(dir, { 'drystone.yaml': HEAD, 'main.ts': main(whole) });
  expect(await stack.preview()).toMatchObject({ changes: [], outputChanges: [] });

  writeFiles(dir, { 'main.ts': 'this does not compile' });
  expect((await failure(stack.up())).diagnostics).toMatchObject([{ code: 'plugin-error', file: 'main.ts' }]);
  expect((await stack.destroy()).summary.delete).toBe(6);
});

const LOOP = `${READ_USERS}
  const { tokens, ids } = forEach(users, (each) => {
    const token = resource('tokens', 'random:String', { length: 8 });
    const input = interpolate\`\${each.key} \${token.result}\`;
    resource('grants', 'core:Value', { input }, { when: each.value.admin, dependsOn: [token] });
    return { tokens: token, ids: token.result };
  }, { key: (each) => each.value.name.apply((name) => name.toUpperCase()) });
  return { ids, first: tokens.ANA.result };`;

test.each(['program', 'component'])("a %s loops over a lookup's result", async (kind) => {
  const component = `import { defineComponent, interpolate } from 'drystone';
    export default defineComponent({ build({ resource, lookup, forEach }) { ${LOOP} } });`;
  const use = "const { ids, first } = resource('team', './team.ts'); return { ids, first };";
  const { dir, stack, validate } = await project(kind === 'program' ? LOOP : use, '', {
    ...USERS,
    'team.ts': component,
  });
  const at = kind === 'program' ? '' : 'team/';
  expect(await validate()).toEqual([]);
  const report = await stack.up();
  expect(actionsOf(report).sort()).toEqual(
    ['grants[ANA]', 'tokens[ANA]', 'tokens[BEN]'].map((one) => `create ${at}${one}`),
  );
  const { ids, first } = report.outputs as { ids: object; first: string };
  expect(ids).toEqual({ ANA: first, BEN: expect.stringMatching(/^.{8}$/) });
  expect((await stack.state.show(`${at}grants[ANA]`))[0]!.inputs).toEqual({ input: `ANA ${first}` });

  writeFiles(dir, {
    'users.json': JSON.stringify([
      { name: 'cy', admin: false },
      { name: 'ana', admin: true },
    ]),
  });
  expect(actionsOf(await stack.preview()).sort()).toEqual([`create ${at}tokens[CY]`, `delete ${at}tokens[BEN]`]);
});

test('renderComponent expands a loop from the results that it is given', async () => {
  const component = defineComponent({
    build: ({ resource, lookup, forEach }) => ({
      ids: forEach(lookup('zones', 'zones').names, (each) => {
        const net = resource('nets', 'net', { zone: each.value });
        const when = each.key.apply((key) => key === 'a');
        resource('routes', 'route', { net: net.id }, { when, dependsOn: [net] });
        return net.id;
      }),
    }),
  });
  const results = { zones: { names: ['a', 'b'] }, 'nets[a]': { id: 'n-1' } };
  const { resources, outputs } = await renderComponent(component, { results });
  expect(Object.keys(resources)).toEqual(['nets[a]', 'nets[b]', 'routes[a]']);
  expect(resources['routes[a]']).toMatchObject({ properties: { net: 'n-1' }, options: { dependsOn: ['nets[a]'] } });
  expect(outputs.ids).toEqual({ a: 'n-1', b: expect.anything() });
  await expect(renderComponent(component)).rejects.toThrow('Give them under "results"');
});

const CONFIG =
  'config: { size: { default: 8 }, key: { type: string, secret: true, default: hunter22 } } # as written\n';
const RANDOM = "resource('a', 'random:String', { length: 8 })";

test.each([
  ['unknown-property', "resource('a', 'random:String', { length: 8, uper: true });"],
  ['unknown-type', "resource('a', 'random:Strng');"],
  ['unknown-field', `return { a: ${RANDOM}.reslt };`],
  ['unknown-field', 'if (config.sise) return;'],
  ['unknown-field', `return { a: forEach(['x'], () => ${RANDOM}.reslt) };`],
  ['unknown-field', `return { a: forEach(['x'], () => ${RANDOM}).x.reslt };`],
  ['plugin-error', "throw new Error('no');"],
  ['plugin-error', 'const = 1;'],
  ['plugin-error', 'return { a: `${config.key}` };'],
  ['plugin-error', "resource('a', 'core:Value', {}, { when: 'yes' });"],
  ['plugin-error', "forEach(['x'], () => forEach(['y'], () => {}));"],
  ['plugin-error', "forEach(['x'], async () => {});"],
  ['plugin-error', "forEach(['x'], () => resource('a', 'core:Value', {}, { key: 'k' }));"],
  ['invalid-loop', `let a; forEach(['x'], () => void (a = ${RANDOM})); resource('b', 'core:Value', { input: a.id });`],
  ['duplicate-key', `forEach(['x', 'x'], () => ${RANDOM});`],
  ['secret-not-allowed', `forEach([config.key], () => ${RANDOM});`],
  ['not-known-yet', `forEach([${RANDOM}.result], () => resource('b', 'core:Value', { input: 1 }));`],
  ['invalid-name', "resource('config', 'core:Value');"],
  ['duplicate-name', "resource('taken', 'core:Value');"],
])('%s names the line of: %s', async (code, body) => {
  const { stack } = await project(`\n${body}`, `${CONFIG}variables: { taken: 1 }`);
  const { diagnostics } = await failure(stack.preview());
  expect(diagnostics).toMatchObject([{ code, file: 'main.ts', line: 4 }]);
  expect(JSON.stringify(diagnostics)).not.toContain('hunter22');
});

test.each([
  ['main.ts', 'program: ./main.ts'],
  ['./main.py', 'Write a path'],
  ['./gone.ts', 'gone.ts'],
  ['./other.ts', 'defineProgram'],
  ['', 'names no file'],
  ['[./main.ts]', '"program"'],
])('"program: %s" is refused, and is never an empty program', async (written, words) => {
  const files = { 'drystone.yaml': `name: shop\nprogram: ${written}`, 'other.ts': 'export default () => {}' };
  const { diagnostics } = await failure((await project('', '', files)).stack.up());
  expect(diagnostics).toMatchObject([{ file: 'drystone.yaml', line: 2 }]);
  expect(`${diagnostics[0]!.message} ${diagnostics[0]!.hint}`).toContain(words);
});

test('config is typed data, and a secret stays one', async () => {
  const body = `const kept = resource('kept', 'core:Value', { input: interpolate\`key=\${config.key}\` });
    return { size: config.size + 1, extra: config.extra ?? 'none', key: kept.output };`;
  const yaml = 'config: { size: integer, key: { type: string, secret: true }, extra: { optional: true } }';
  const { dir, stack } = await project(body, yaml, { 'stacks/dev.yaml': 'sandbox: true\nconfig: { size: "2" }' });
  await stack.config.set('key', 'hunter22');
  expect(JSON.stringify([await stack.up(), readFiles(dir)])).not.toContain('hunter22');
  expect(await stack.outputs({ showSecrets: true })).toEqual({ size: 3, extra: 'none', key: 'key=hunter22' });
});

test('a program that reads missing config is never planned, even if it catches the error', async () => {
  const { stack, validate } = await project('try { config.size; } catch {}', 'config: { size: integer }');
  expect(await validate()).toContainEqual(expect.objectContaining({ severity: 'warning', file: 'main.ts', line: 3 }));
  const { diagnostics } = await failure(stack.up());
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toMatchObject([{ code: 'missing-config' }]);
});

test("providers, policies, tests and the graph see the program's resources", async () => {
  const body = `const region = resource('region', 'core:Value', { input: 'eu-west-2' });
    resource('files', 'aws:s3:Bucket', { versioning: config.keep });
    return { arn: resource('table', 'aws:dynamodb:Table', { partitionKey: { name: 'id', type: 'string' } }).arn };`;
  const yaml = `config: { keep: { default: true } }
providers: { aws: { config: { region: "\${region.input}" } } }
policies: { kept: { types: [aws:s3:Bucket], require: "\${files.versioning}" } }`;
  const tests = `tests:
  works: { run: up, expect: ["\${files.versioning}", "\${$contains(outputs.arn, 'eu-west-2')}"] }
  refused: { config: { keep: false }, expectError: policy-violation }`;
  const { options } = await project(body, yaml, { 'shop.test.yaml': tests });
  expect(await runTests(options)).toMatchObject({ summary: { passed: 2, failed: 0 } });
  expect((await dependencyGraph(options)).nodes).toMatchObject([
    { address: 'region' },
    { dependsOn: ['region'] },
    { address: 'table' },
  ]);
});

const IMPORTING = `import { defineProgram } from 'drystone';
import { name } from './lib/name.ts';
export default defineProgram(({ resource }) => void resource(name, 'core:Value', { input: 1 }));`;
const naming = (name: string) => ({ 'lib/name.ts': `export const name = '${name}';` });

test('watch follows edits to the program and to its imports', async () => {
  const { dir } = await project('', '', { 'main.ts': IMPORTING, ...naming('one') });
  const { first, next } = await watching(dir, { isolate: true });
  expect(gist(first)).toEqual(['create one']);
  writeFiles(dir, naming('two'));
  expect(gist(await next())).toEqual(['create two']);
  writeFiles(dir, { 'main.ts': main('process.exit(3);') });
  expect(gist(await next())).toEqual(['plugin-error']);
});

test('a saved plan is refused after an edit to an import', async () => {
  const { dir } = await project('', '', { 'main.ts': IMPORTING, ...naming('one') });
  expect(await runCli(dir, ['preview', '--out', 'plan.json'])).toMatchObject({ status: 0 });
  writeFiles(dir, naming('two'));
  const refused = await runCli(dir, ['up', '--plan', 'plan.json', '--yes']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('lib/name.ts') });
  writeFiles(dir, naming('one'));
  expect(actionsOf((await runCli(dir, ['up', '--plan', 'plan.json', '--yes', '--json'])).json)).toEqual(['create one']);
});

test('import gives code that adopts the object, and keeps its secret out of it', async () => {
  const made = `resource('old', 'aws:secretsmanager:Secret', { name: 'db', value: 'hunter22', description: '"\${x}"', tags: { 'a-b': 'c' } },
    { retainOnDelete: true });`;
  const { dir, stack } = await project(made, 'providers: { aws: { config: { region: eu-west-1 } } }\n');
  await stack.up();
  const request = { type: 'aws:secretsmanager:Secret', name: 'old', id: 'db' };
  expect((await failure(stack.import(request))).message).toContain('cannot be the name');
  writeFiles(dir, { 'main.ts': main('') });
  await stack.up();

  const { file, code = '', secrets } = await stack.import({ ...request, name: 'db' });
  expect({ file, secrets }).toEqual({ file: 'main.ts', secrets: ['db-value'] });
  expect(code).toContain('value: config["db-value"]');
  expect(readFileSync(join(dir, 'drystone.yaml'), 'utf8')).not.toContain('resources');
  writeFiles(dir, { 'main.ts': main(code) });
  expect(actionsOf(await stack.up())).toEqual(['import db']);
  expect((await stack.preview()).changes).toEqual([]);
});

test("schema writes no types for a project in YAML, and leaves a project's tsconfig.json alone", async () => {
  const dir = tempFolder({ 'drystone.yaml': 'name: shop' });
  expect((await writeSchemas({ dir })).files.join()).not.toContain('types.d.ts');
  writeFiles(dir, { 'tsconfig.json': '{}' });
  expect(await writeSchemas({ dir })).toMatchObject({ include: '.schemas/types.d.ts' });
  expect(readFiles(dir)['tsconfig.json']).toBe('{}');
});

test('a component with no outputs can be named in dependsOn and replaceWith', async () => {
  const body = (triggers: number) => `const c = resource('c', './part.yaml', { triggers: ${triggers} });
    const many = forEach(['x'], () => {
      const one = resource('many', './part.yaml', { triggers: 0 });
      resource('beside', 'core:Value', {}, { dependsOn: [one] });
      return one;
    });
    resource('after', 'core:Value', {}, { dependsOn: [c, many] });
    resource('with', 'core:Value', {}, { replaceWith: [c] });`;
  const part =
    'inputs: { triggers: integer }\nresources: { it: { type: core:Value, properties: { triggers: "${inputs.triggers}" } } }';
  const { dir, stack } = await project(body(1), '', { 'part.yaml': part });
  await stack.up();
  writeFiles(dir, { 'main.ts': main(body(2)) });
  expect(actionsOf(await stack.preview())).toEqual(['replace c/it', 'replace with']);
});

test('the providers that the components of a program bring are listed, with the versions of all', async () => {
  const needing = (version: string) => `providers: { acme: { source: terraform:acme/acme, version: "${version}" } }`;
  const files = { 'a.yaml': needing('~> 1.0'), 'b.yaml': needing('< 1.2') };
  const { options } = await project("resource('a', './a.yaml'); resource('b', './b.yaml');", '', files);
  expect(await listProviders(options)).toMatchObject([
    { name: 'acme', constraint: '~> 1.0, < 1.2', installed: false, brought: true },
  ]);
});
