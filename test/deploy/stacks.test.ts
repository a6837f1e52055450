import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, listTemplates, openProject, openStack } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';
import { templateUsesTerraform } from '../support/templates.js';

const PROGRAM =
  'name: shop\nresources:\n  a: { type: "core:Value", properties: { input: "${stack}" } }\noutputs:\n  where: ${a.output}\n';
const project = (files: Record<string, string> = {}) =>
  tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/prod.yaml': '# Ours\r\n', ...files });
const up = async (dir: string, stack?: string) => (await openStack({ dir, stack })).up();
const read = (dir: string, path: string) => readFileSync(join(dir, path), 'utf8');

test.each(listTemplates().filter(({ name }) => !templateUsesTerraform(name)))(
  'the template $name validates, deploys to its sandbox and is destroyed',
  async ({ name }) => {
    const dir = join(tempFolder(), '1 My Shöp');
    expect(await createProject({ dir, template: name })).toMatchObject({ name: 'my-shop' });
    expect(await (await openProject({ dir })).validate()).toEqual({
      valid: true,
      stacks: ['dev', 'prod', 'staging'],
      diagnostics: [],
    });
    const stack = await openStack({ dir });
    const { sandbox, summary } = await stack.up();
    expect([sandbox, summary.create > 1, (await stack.preview()).changes]).toEqual([true, true, []]);
    expect((await stack.destroy()).summary.delete).toBe(summary.create);
    expect(codesOf(await failure(createProject({ dir })))).toEqual(['project-exists']);
  },
);

test("a template's other files are copied, and never over the user's own", async () => {
  const dir = tempFolder();
  expect((await createProject({ dir, template: 'aws-job' })).files).toContain('job/index.mjs');
  expect(read(dir, 'job/index.mjs')).toContain('export async function handler');

  const taken = tempFolder({ 'job/index.mjs': 'Mine' });
  expect(codesOf(await failure(createProject({ dir: taken, template: 'aws-job' })))).toEqual(['project-exists']);
  expect(readFiles(taken)).toEqual({ [join('job', 'index.mjs')]: 'Mine' });
});

test('the stack is the one given, else from the environment, else the selected, else the only one', async () => {
  const dir = project({ 'stacks/_shared.yaml': '', 'deep/er/note.txt': '' });
  expect((await openStack({ dir: join(dir, 'deep/er') })).name).toBe('prod');
  const opened = await openProject({ dir });
  await Promise.all(['dev', 'qa'].map((name) => opened.initStack(name)));
  expect(codesOf(await failure(openStack({ dir })))).toEqual(['no-stack']);
  await opened.selectStack('qa');
  const env = { DRYSTONE_STACK: 'dev' };
  const stacks = await Promise.all(
    [{}, { env }, { env, stack: 'prod' }].map((options) => openStack({ dir, ...options })),
  );
  expect(stacks.map(({ name }) => name)).toEqual(['qa', 'dev', 'prod']);
  expect((await failure(openStack({ dir, stack: 'prodd' }))).diagnostics[0]?.hint).toBe('Did you mean "prod"?');
  expect(codesOf(await failure(opened.initStack('../up')))).toEqual(['no-stack']);
});

test('stacks share no state, and one that holds resources cannot be removed', async () => {
  const dir = project({ 'stacks/dev.yaml': '' });
  const [dev, prod] = await Promise.all([up(dir, 'dev'), up(dir, 'prod')]);
  expect([dev.outputs, prod.outputs]).toEqual([{ where: 'dev' }, { where: 'prod' }]);
  const opened = await openProject({ dir });
  expect(codesOf(await failure(opened.removeStack('dev')))).toEqual(['stack-not-empty']);
  await (await opened.openStack({ stack: 'dev' })).destroy();
  await opened.removeStack('dev');
  expect(await opened.listStacks()).toEqual([{ name: 'prod', selected: false, sandbox: false, resources: 1 }]);
});

test('a preview writes nothing at all', async () => {
  const dir = project();
  const before = readFiles(dir);
  await (await openStack({ dir })).preview();
  expect(readFiles(dir)).toEqual(before);
});

test('the first up notes the state in the stack file, and destroy removes the note', async () => {
  const dir = project();
  await up(dir);
  expect(read(dir, 'stacks/prod.yaml')).toMatch(/^# Ours\r\n[^]*deployed:/);
  expect(read(dir, '.drystone/.gitignore')).toBe('*\n');
  await (await openStack({ dir })).destroy();
  expect(read(dir, 'stacks/prod.yaml')).toBe('# Ours\r\n');
});

test('missing state never looks like a new stack', async () => {
  const dir = project();
  await up(dir);
  const stack = await openStack({ dir });
  renameSync(join(dir, '.drystone'), join(dir, 'aside'));
  for (const run of [
    () => stack.up(),
    () => stack.preview(),
    () => stack.destroy(),
    () => stack.state.list(),
    () => stack.outputs(),
  ]) {
    expect((await failure(run())).diagnostics).toMatchObject([{ code: 'state-missing', file: 'stacks/prod.yaml' }]);
  }

  writeFiles(dir, { 'drystone.yaml': `${PROGRAM}state: elsewhere\n` });
  expect((await failure(stack.up())).diagnostics[0]?.hint).toContain('It was kept in .drystone/');
  cpSync(join(dir, 'aside/stacks'), join(dir, 'elsewhere'), { recursive: true });
  expect((await stack.up()).summary.unchanged).toBe(1);
  expect(read(dir, 'stacks/prod.yaml')).toContain('state: elsewhere');

  writeFiles(dir, { 'drystone.yaml': 'name: [broken' });
  expect((await stack.destroy()).summary.delete).toBe(1);
});

test.each([true, false])('a place changed by hand is mended as the hint says (note kept: %s)', async (noted) => {
  const dir = project();
  const stack = await openStack({ dir });
  await stack.up();
  const before = noted ? read(dir, 'stacks/prod.yaml') : '';
  writeFiles(dir, { 'stacks/prod.yaml': `${before}state: elsewhere\n` });
  expect((await failure(stack.up())).diagnostics).toMatchObject([
    { code: 'state-missing', hint: expect.stringContaining('drystone state migrate') },
  ]);
  writeFiles(dir, { 'stacks/prod.yaml': before });
  await stack.state.migrate('elsewhere');
  expect([(await stack.up()).summary.unchanged, existsSync(join(dir, 'elsewhere/prod/snapshots'))]).toEqual([1, true]);
});

test('two projects cannot share one place by accident, but a project may be renamed', async () => {
  const state = `state: ${tempFolder()}\n`;
  const dir = project({ 'stacks/prod.yaml': state });
  await up(dir);
  const other = project({ 'drystone.yaml': 'name: other\n', 'stacks/prod.yaml': state });
  expect(codesOf(await failure(up(other)))).toEqual(['state-mismatch']);

  // A copy of the project has the note too, so it takes a command to say that it is the same one.
  const stack = await openStack({ dir });
  writeFiles(dir, { 'state.json': await stack.state.export(), 'drystone.yaml': PROGRAM.replace('shop', 'store') });
  expect(codesOf(await failure(up(dir)))).toEqual(['state-mismatch']);
  await stack.state.import('state.json');
  expect((await up(dir)).summary.unchanged).toBe(1);
});

test.each([
  ['sandbox: true\n', () => ''],
  ['sandbox: true\n', () => 'state: elsewhere\n'],
  ['', (text: string) => `${text}sandbox: true\n`],
  ['', () => 'sandbox: true\n'],
])('a stack with resources cannot change sides of the sandbox (%#)', async (before, edit) => {
  const dir = project({ 'stacks/prod.yaml': before });
  await up(dir);
  writeFiles(dir, { 'stacks/prod.yaml': edit(read(dir, 'stacks/prod.yaml')) });
  expect(codesOf(await failure(up(dir)))).toEqual(['sandbox-switched']);
});

test('a sandbox keeps its state and key local, and refuses what acts on the world', async () => {
  const command = `  run: { type: "local:Command", properties: { create: [${JSON.stringify(process.execPath)}, -e, "fs.writeFileSync('ran', '')"] } }\n`;
  const program = `name: shop\nstate: s3://acme/shop\nresources:\n  p: { type: "random:Password" }\n${command}`;
  const dir = project({
    'drystone.yaml': program,
    'stacks/prod.yaml': 'sandbox: true\nsecrets: awskms://alias/shop\n',
  });
  expect((await failure(up(dir))).diagnostics).toMatchObject([{ code: 'sandbox-refused', line: 5 }]);
  expect(existsSync(join(dir, 'ran'))).toBe(false);
  writeFiles(dir, { 'drystone.yaml': `${program}providers: { local: { allowInSandbox: true } }\n` });
  expect([(await up(dir)).summary.create, existsSync(join(dir, 'ran'))]).toEqual([2, true]);
});

test('up applies exactly the plan that it is given, and only on the state that it was made from', async () => {
  const program =
    'name: shop\nresources:\n  copy: { type: "local:File", properties: { path: out.txt, source: in.txt } }\n';
  const dir = project({ 'drystone.yaml': program, 'in.txt': 'approved' });
  const stack = await openStack({ dir });
  const plan = await stack.preview();
  writeFiles(dir, { 'in.txt': 'changed since' });
  rmSync(join(dir, 'drystone.yaml'));
  await stack.up({ plan });
  expect(read(dir, 'out.txt')).toBe('approved');
  expect(codesOf(await failure(stack.up({ plan })))).toEqual(['plan-outdated']);
  expect(codesOf(await failure(stack.up({ plan: { ...plan } })))).toEqual(['plan-outdated']);
});

test('a no leaves everything as it was, and a broken display stops nothing', async () => {
  const dir = project();
  const tell = () => {
    throw new Error('broken');
  };
  const declining = await openStack({ dir, host: { tell, ask: async () => false } });
  expect([(await declining.up()).status, await declining.state.list(), read(dir, 'stacks/prod.yaml')]).toEqual([
    'declined',
    [],
    '# Ours\r\n',
  ]);
  expect((await (await openStack({ dir, host: { tell, ask: async () => true } })).up()).status).toBe('done');
});

test('an inline program needs no files', async () => {
  const dir = tempFolder();
  const program = {
    name: 'inline',
    config: { n: { default: 1 } },
    resources: { a: { type: 'core:Value', properties: { input: '${config.n + 1}' } } },
    outputs: { n: '${a.output}' },
  };
  const stack = await openStack({ dir, stack: 'dev', program, config: { n: 4 } });
  expect([stack.project, (await stack.up()).outputs]).toEqual(['inline', { n: 5 }]);
  expect(codesOf(await failure((await openStack({ dir, stack: 'dev', program: { name: 'other' } })).up()))).toEqual([
    'state-mismatch',
  ]);
  await stack.destroy();
  await stack.close();
});

test('eval needs state only for what reads a resource', async () => {
  const dir = project({
    'drystone.yaml': 'name: shop\nconfig:\n  unset: { type: string }\nresources:\n  r: { type: "random:String" }\n',
  });
  expect(await (await openStack({ dir })).evaluate('${stack}-${1 + 1}')).toBe('prod-2');
  expect(codesOf(await failure((await openStack({ dir })).evaluate('config.unset')))).toEqual(['missing-config']);
  const stack = await openStack({ dir, config: { unset: 'set' } });
  expect(await stack.evaluate('r.result')).toBe('[known after apply]');
  await stack.up();
  expect(await stack.evaluate('r.result')).toBe((await stack.state.show('r'))[0]?.outputs.result);
  expect((await failure(stack.evaluate('r.reslt'))).diagnostics).toMatchObject([
    { column: 3, hint: expect.stringContaining('result') },
  ]);
});

test('validate checks every stack offline, and reports each independent mistake once', async () => {
  const dir = project({
    'stacks/dev.yaml': 'config: { size: 1 }',
    'drystone.yaml': [
      'name: shop',
      'config:\n  size: { type: number }',
      'resources:',
      '  a: { type: "random:String", properties: { lenght: 8 } }',
      '  b: { type: "core:Value", properties: { input: "${a.result}-${nothing}" } }',
      `  c: { type: "aws:dynamodb:Table", properties: { name: "\${stack = 'prod' ? 'a!' : 'fine'}", partitionKey: { name: id, type: string } } }`,
    ].join('\n'),
  });
  const { valid, diagnostics } = await (await openProject({ dir })).validate();
  expect([valid, diagnostics.map(({ severity, code, line }) => `${severity} ${code} ${line}`)]).toEqual([
    false,
    ['warning missing-config 3', 'error unknown-property 5', 'error unknown-name 6', 'error invalid-value 7'],
  ]);
  expect(diagnostics.at(-1)?.hint).toContain('This happens in the stack prod.');
});

test('a new name stops every run until a command says whether it is a rename or a copy', async () => {
  const dir = project();
  await up(dir);
  const [copy, renamed] = [tempFolder(), tempFolder()];
  for (const to of [copy, renamed]) {
    cpSync(dir, to, { recursive: true });
    writeFiles(to, { 'drystone.yaml': PROGRAM.replace('shop', 'store') });
    expect(codesOf(await failure((await openStack({ dir: to })).destroy()))).toEqual(['state-mismatch']);
  }
  expect(codesOf(await failure((await openStack({ dir })).state.detach()))).toEqual(['usage']);

  expect((await runCli(renamed, ['state', 'rename', '--yes'])).status).toBe(0);
  expect((await up(renamed)).summary.unchanged).toBe(1);

  expect((await runCli(copy, ['state', 'detach', '--yes'])).status).toBe(0);
  const detached = await openStack({ dir: copy });
  expect([(await detached.destroy()).changes, (await detached.preview()).summary.create]).toEqual([[], 1]);
  await detached.state.import('backups/000000000001.log');
  expect((await up(copy)).summary.unchanged).toBe(1);
});

test.each([
  ['My Copy', ''],
  ['store', 'sandbox: true\n'],
])('a copy called %s with %j cannot destroy', async (name, settings) => {
  const dir = project({ 'stacks/prod.yaml': settings });
  await up(dir);
  writeFiles(dir, { 'drystone.yaml': PROGRAM.replace('shop', name) });
  expect(codesOf(await failure((await openStack({ dir })).destroy()))).toEqual(['state-mismatch']);
});

test('a stack that is copied with its state cannot delete what the original made', async () => {
  const dir = project();
  await up(dir);
  cpSync(join(dir, '.drystone/stacks/prod'), join(dir, '.drystone/stacks/qa'), { recursive: true });
  cpSync(join(dir, 'stacks/prod.yaml'), join(dir, 'stacks/qa.yaml'));
  expect(codesOf(await failure((await openStack({ dir, stack: 'qa' })).destroy()))).toEqual(['state-mismatch']);
});

test('a namesake with the same place deletes nothing, and cannot detach the state', async () => {
  const state = `state: ${tempFolder()}\n`;
  const dir = project({ 'stacks/prod.yaml': state });
  await up(dir);
  const namesake = project({ 'drystone.yaml': 'name: shop\n', 'stacks/prod.yaml': state });
  const stack = await openStack({ dir: namesake });
  expect(codesOf(await failure(stack.up()))).toEqual(['state-mismatch']);
  writeFiles(namesake, { 'drystone.yaml': PROGRAM });
  expect([codesOf(await failure(stack.up())), read(namesake, 'stacks/prod.yaml')]).toEqual([['state-mismatch'], state]);
  const [refusal] = (await failure(stack.destroy())).diagnostics;
  writeFiles(namesake, { 'drystone.yaml': 'name: other\n' });
  expect(codesOf(await failure(stack.state.detach()))).toEqual(['usage']);

  writeFiles(dir, { 'stacks/prod.yaml': state + refusal!.hint!.split('\n').at(-1) });
  expect((await (await openStack({ dir })).destroy()).summary.delete).toBe(1);
});

test('a forgotten override is named, and passwords are guarded, also those recorded as holding nothing', async () => {
  const program = `name: shop
config: { users: { type: list, default: [] } }
resources: { p: { type: "random:Password", forEach: "\${config.users}" } }`;
  const dir = project({ 'drystone.yaml': program });
  await (await openStack({ dir, config: { users: ['ann'] } })).up();
  const stack = await openStack({ dir });
  const exported = JSON.parse(await stack.state.export());
  expect(exported.state.objects[0].holdsData).toBe(true);
  delete exported.state.objects[0].holdsData;
  writeFiles(dir, { 'state.json': JSON.stringify(exported) });
  await stack.state.import('state.json');
  const { diagnostics } = await failure(stack.up());
  expect(diagnostics.map(({ code }) => code).sort()).toEqual(['data-loss', 'override-dropped']);
  expect((await (await openStack({ dir, config: { users: ['ann', 'bo'] } })).up()).diagnostics).toEqual([]);
});
