import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const read = (dir: string, path: string) => readFileSync(join(dir, path), 'utf8');
const loop = (name: string, keys: string) =>
  `${name}: { type: "fake:Thing", forEach: ${keys}, properties: { name: "n-\${each.value}" } }`;
const single = (name: string, options = '') => `${name}: { type: "fake:Thing", properties: { name: n-1 }${options} }`;

test.each([
  [single('old'), single('new')],
  [single('old'), single('new', ', options: { aliases: older }')],
  [loop('old', '[1, 2]'), loop('new', '[1, 2]')],
  [loop('same', '{ a: 1, b: 2 }'), loop('same', '{ "it\'s": 1, b: 2 }')],
  [single('old'), loop('new', '[1]')],
  [loop('old', '[1]'), single('new')],
])('the alias for a likely rename is written into the program (%#)', async (before, after) => {
  const { cloud, dir, stack, deploy, write } = await fakeProject();
  await deploy([before]);
  write([`${after} # Ours`]);
  for (const { rename } of (await failure(stack.up())).diagnostics) await stack.addAlias(rename!.to, rename!.from);
  expect(new Set((await stack.up()).changes.map(({ action }) => action))).toEqual(new Set(['move']));
  expect([cloud.log, read(dir, 'drystone.yaml')]).toEqual([[], expect.stringContaining('} # Ours\n')]);
});

const CLOUDS = `name: shop # Ours\r
resources:\r
  table:\r
    type: aws:dynamodb:Table\r
    properties: { name: "012345", partitionKey: { name: id, type: string }, pointInTimeRecovery: true }\r
  secret:\r
    type: aws:secretsmanager:Secret\r
    properties: { name: db, value: hunter2-hunter2, description: "$\${not an expression}" }\r
  group:\r
    type: azure:resources:ResourceGroup\r
    properties: { name: files, location: West Europe }\r
  dataset:\r
    type: gcp:bigquery:Dataset\r
    properties: { name: sales, location: EU }\r
`;

test('import writes minimal YAML whose plan is that import and nothing else', async () => {
  const dir = tempFolder({ 'drystone.yaml': CLOUDS, 'stacks/dev.yaml': 'sandbox: true' });
  const stack = await openStack({ dir });
  await stack.up();
  const managed = await stack.state.list();
  expect(codesOf(await failure(stack.import({ type: 'aws:dynamodb:Table', name: 'again', id: '012345' })))).toEqual([
    'import-refused',
  ]);
  for (const { address } of managed) await stack.state.forget(address);
  writeFiles(dir, { 'drystone.yaml': 'name: shop # Ours\r\n' });

  for (const { address, type, id } of managed) {
    await stack.import({ type, name: address, id: id! });
    expect((await stack.up()).changes).toMatchObject([{ action: 'import', address, diff: [] }]);
  }
  const program = read(dir, 'drystone.yaml');
  expect(program.replaceAll('\r\n', '\n')).toContain(`
  table:
    type: aws:dynamodb:Table
    properties:
      name: "\${stack = 'dev' ? '012345' : null}"
      partitionKey:
        name: id
`);
  expect([/[^\r]\n/.test(program), program.includes('# Ours'), /billingMode|deletionProtection/.test(program)]).toEqual(
    [false, true, false],
  );
  expect(JSON.stringify([program, read(dir, 'stacks/dev.yaml')])).not.toContain('hunter2');

  for (const request of [{ name: 'table' }, { name: 'config' }, { id: 'missing' }, { type: 'aws:dynamodb:Tabel' }]) {
    await failure(stack.import({ type: 'aws:dynamodb:Table', name: 'other', id: 'missing', ...request }));
  }
  expect(read(dir, 'drystone.yaml')).toBe(program);
});

test('move and forget keep a backup that undoes them, and show in the history', async () => {
  const { cloud, stack, deploy, write, addresses } = await fakeProject();
  await deploy([loop('old', '[1, 2]'), thing('user', 'uses: "${old.*.id}"')]);
  expect(codesOf(await failure(stack.state.move('user', 'old[1]')))).toEqual(['name-taken']);
  expect(codesOf(await failure(stack.state.move('old', 'new[x]')))).toEqual(['usage']);
  await stack.state.move('old', 'new');
  const { backup } = await stack.state.forget('new');
  expect(await addresses()).toEqual(['user']);

  await stack.state.import(backup);
  write([loop('new', '[1, 2]'), thing('user', 'uses: "${new.*.id}"')]);
  expect([(await stack.preview()).changes, cloud.log]).toEqual([[], []]);
  expect(await stack.state.show('user')).toMatchObject([{ dependsOn: ['new[1]', 'new[2]'] }]);
  expect((await stack.history()).map(({ operation }) => operation)).toEqual([
    'state import',
    'state forget new',
    'state move old',
    'up',
  ]);
});

test('a value that becomes secret is scrubbed from the backups too', async () => {
  const { stack, deploy, stateFiles } = await fakeProject();
  await deploy([thing('a', 'value: hunter2-hunter2'), thing('b')]);
  await stack.state.forget('b');
  await deploy([thing('a', `value: "\${$secret('hunter2-hunter2')}"`)]);
  expect(JSON.stringify(stateFiles())).not.toContain('hunter2');
});

test('an export restores a lost state, and only a whole state of this stack is taken', async () => {
  const { dir, stack, deploy } = await fakeProject();
  await deploy([thing('a', `value: "\${$secret('hunter2-hunter2')}"`), thing('b', 'uses: ["${a.id}"]')]);
  const text = await stack.state.export();
  expect(text).not.toContain('hunter2');
  rmSync(join(dir, '.drystone'), { recursive: true });

  const edited = (edit: (state: any) => unknown) => {
    const stored = JSON.parse(text);
    edit(stored.state);
    return JSON.stringify(stored);
  };
  const bad = [
    text.slice(0, 200),
    '{}',
    edited((state) => state.objects.shift()),
    edited((state) => delete state.objects[0].id),
    edited((state) => (state.identity.lineage = 'x')),
  ];
  for (const content of bad) {
    writeFiles(dir, { 'state.json': content });
    expect(codesOf(await failure(stack.state.import('state.json')))).toEqual(['state-mismatch']);
  }
  writeFiles(dir, { 'state.json': text });
  await stack.state.import('state.json');
  expect((await stack.preview()).summary).toMatchObject({ unchanged: 2, create: 0 });
});

test('unlock frees a live lock, and its holder can then write nothing', async () => {
  const { cloud, stack, open, write } = await fakeProject();
  write([thing('a')]);
  const other = await open();
  cloud.intercept = async () => {
    cloud.intercept = () => undefined;
    expect(await other.state.unlock()).toMatchObject([{ holder: expect.stringContaining('"up"') }]);
    await other.up();
    return undefined;
  };
  expect(codesOf(await failure(stack.up()))).toEqual(['lock-lost']);
  expect([cloud.objects.size, (await stack.preview()).changes]).toEqual([1, []]);
});

test('migrate moves the state there and back, and the copy left behind cannot be used', async () => {
  const { dir, stack, deploy } = await fakeProject();
  await deploy([thing('a')]);
  const oldStackFile = read(dir, 'stacks/dev.yaml');
  const place = tempFolder();
  expect(await stack.state.migrate(place)).toEqual({ from: '.drystone/', to: place, resources: 1 });
  expect(actionsOf(await deploy([thing('a'), thing('b')]))).toEqual(['create b']);

  const newStackFile = read(dir, 'stacks/dev.yaml');
  writeFiles(dir, { 'stacks/dev.yaml': oldStackFile });
  expect((await failure(stack.up())).message).toContain(`has moved to ${place}`);
  writeFiles(dir, { 'stacks/dev.yaml': newStackFile });
  await stack.state.migrate('.drystone/');
  expect((await stack.preview()).summary.unchanged).toBe(2);
});

test('migrate never writes over another state', async () => {
  const place = tempFolder();
  const [first, second] = [await fakeProject({ stackFile: `state: ${place}` }), await fakeProject()];
  await Promise.all([first.deploy([thing('a')]), second.deploy([thing('a')])]);
  const before = [readFiles(place), read(second.dir, 'stacks/dev.yaml')];
  expect(codesOf(await failure(second.stack.state.migrate(place)))).toEqual(['state-mismatch']);
  expect([readFiles(place), read(second.dir, 'stacks/dev.yaml')]).toEqual(before);
});

test('the commands say how to undo them, and that works', async () => {
  const dir = tempFolder({ 'drystone.yaml': 'name: shop\n', 'stacks/dev.yaml': '', 'note.txt': 'by hand' });
  expect((await runCli(dir, ['import', 'local:File', 'note', 'note.txt'])).stdout).toContain(
    `import: "\${stack = 'dev' ? 'note.txt' : null}"`,
  );
  await runCli(dir, ['up', '--yes']);
  const undo = /To undo this: drystone (.*)/.exec((await runCli(dir, ['state', 'move', 'note', 'other'])).stdout)![1]!;
  expect((await runCli(dir, [...undo.split(' '), '--yes'])).status).toBe(0);
  expect((await runCli(dir, ['state', 'export'])).json.state.objects).toMatchObject([{ address: 'note' }]);
});
