// A provider that is written with pulumi-go-provider, used from YAML.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { openStack, type DrystoneError, type Report, type StackEvent } from '../../src/index.js';
import { conformanceCases } from '../../src/testing/index.js';
import { runCli, spawnCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { startEditor } from '../support/lsp-client.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { acmeFolder, acmeProvider } from '../support/pulumi-acme.js';
import { linkPulumiSdks } from '../support/pulumi.js';

const binary = await acmeProvider();
const [PASSWORD, TOKEN] = ['correct-horse-battery', 'token-of-the-provider'];

/** It does not know previews, so every Create that it gets is a real one. */
const NODE_PROVIDER = `#!/usr/bin/env node
const pulumi = { ...require('@pulumi/pulumi/resource'), ...require('@pulumi/pulumi/provider/server') };
const [a, b] = [{ type: 'string' }, { type: 'string' }];
const resources = {
  'node:index:Thing': { inputProperties: { a }, properties: { a, b } },
  'node:index:Pair': { isComponent: true, inputProperties: { a } },
};
pulumi.main({
  version: '1.0.0',
  schema: JSON.stringify({ name: 'node', resources }),
  async create(urn, { a }) {
    require('node:fs').appendFileSync('created', a + ';');
    return { id: a, outs: { a, b: 'from ' + a } };
  },
  async construct(name, type, { a }, options) {
    const parent = new pulumi.ComponentResource(type, name, {}, options);
    const thing = (end, a) => new pulumi.CustomResource('node:index:Thing', name + end, { a, b: undefined }, { parent });
    thing('-first', a).b.apply((b) => thing('-late', b));
    return { urn: parent.urn, state: {} };
  },
}, process.argv.slice(2));`;

async function project({ stackFile = '', files = {} } = {}) {
  const cloud = acmeFolder();
  const dir = tempFolder({ ...files, 'drystone.yaml': 'name: shop', 'stacks/dev.yaml': stackFile });
  mkdirSync(join(dir, 'bin'));
  symlinkSync(binary, join(dir, 'bin/pulumi-resource-acme'));
  /** The first resource is on line 3. */
  const write = (resources: string[], rest = '') =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop
resources:
${resources.map((line) => `  ${line}\n`).join('')}
config: { password: { secret: true }, token: { secret: true } }
providers:
  acme: { source: "pulumi:./bin", config: { folder: ${cloud.folder}, token: "\${config.token}", limits: [1, 2] } }
${rest}`,
    });
  write(['a: { type: acme:Note, properties: { topic: a } }']);
  const events: StackEvent[] = [];
  const stack = await openStack({ dir, host: { tell: (event) => void events.push(event) } });
  onTestFinished(() => stack.close());
  await stack.config.set('password', PASSWORD, { secret: true });
  await stack.config.set('token', TOKEN, { secret: true });
  const expectNoLeak = (...shown: unknown[]) =>
    expect(JSON.stringify([shown, events, readFiles(join(dir, '.drystone'))])).not.toMatch(
      /correct-horse|token-of|key-[A-Z2-7]{9}/,
    );
  return { cloud, dir, stack, events, write, expectNoLeak };
}

describe('conformance', () => {
  const folder = mkdtempSync(join(tmpdir(), 'drystone-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const samples = [
    {
      type: 'index:Note',
      inputs: { topic: 'a' },
      changes: [
        { set: { text: 'b', size: 3, tags: { 'a.b': 'c' }, password: PASSWORD }, action: 'update' },
        { set: { sections: [{ heading: 'a', sections: [{ heading: 'b' }] }] }, action: 'update' },
        { from: { attachment: { text: 'a' } }, set: { attachment: { text: 'b' } }, action: 'update' },
        { set: { topic: 'b' }, action: 'replace' },
        { from: { name: 'a' }, set: { name: 'b' }, action: 'replace' },
      ],
    },
    {
      type: 'index:Slot',
      inputs: { name: 'a', holds: 'a' },
      changes: [
        { set: { name: 'b' }, action: 'replace' },
        { set: { holds: 'b' }, action: 'replace' },
      ],
    },
  ] as const;
  for (const { name, run } of conformanceCases(`pulumi:${binary}`, samples, { config: { folder } })) test(name, run);
});

test('resources and a function deploy, change, drift, import and go, and no secret shows', async () => {
  const { cloud, dir, stack, write, expectNoLeak } = await project({
    files: { 'a.txt': 'one', 'site/.env': '', 'site/a/b': '' },
  });
  const program = (topic: string, ...more: string[]) =>
    write(
      [
        `note: { type: acme:index:Note, properties: { topic: ${topic}, text: "\${shout.loud}", password: "\${config.password}", attachment: a.txt } }`,
        'slot: { type: acme:index/slot:Slot, properties: { name: s, holds: "${note.id}" } }',
        'site: { type: acme:Note, properties: { topic: site, attachment: { archive: site } } }',
        ...more,
      ],
      `lookups: { shout: { type: acme:index:shout, properties: { text: hi } } }
outputs: { key: "\${note.key}", name: "\${note.name}", limits: "\${shout.limits}", seen: ["\${note.attached}", "\${site.attached}"] }`,
    );
  program('a');
  const plan = join(tempFolder(), 'plan');
  const previewed = await stack.preview({ saveTo: plan });
  expect(previewed.outputs).toMatchObject({
    key: '[known after apply]',
    name: expect.stringMatching(/^note-[\da-f]{8}$/),
  });
  expect(cloud.ids()).toEqual([]);
  const first = await stack.up({ plan });
  expect(first.outputs).toEqual({
    key: '[secret]',
    name: previewed.outputs?.['name'],
    limits: [1, 2],
    seen: ['one', '.env;a/b;'],
  });
  const id = (await stack.evaluate('note.id')) as string;
  expect(cloud.read(id)).toMatchObject({ Text: 'HI', Size: 10, Password: PASSWORD });
  expect(actionsOf(await stack.preview())).toEqual([]);
  cloud.takeCalls();

  writeFiles(dir, { 'a.txt': 'two', 'site/.env': 'x' });
  expect((await stack.up()).outputs).toMatchObject({ name: first.outputs?.['name'], seen: ['two', '.env;a/b;'] });
  expect(cloud.takeCalls().sort()).toEqual(['update a', 'update site']);

  cloud.write(id, { ...cloud.read(id), Text: 'edited' });
  const drifted = await stack.up();
  expect(drifted.drift).toMatchObject([{ address: 'note', diff: [{ path: 'text', before: 'HI', after: 'edited' }] }]);
  expect([cloud.read(id).Text, ...cloud.takeCalls()]).toEqual(['HI', 'update a']);

  cloud.write('slot-old', { Name: 'old', Holds: 'X' });
  program('b', 'old: { type: acme:Slot, properties: { name: old, holds: x }, options: { import: slot-old } }');
  const replaced = await stack.up();
  expect(replaced.changes).toMatchObject([
    { address: 'note', action: 'replace', possibleDataLoss: true },
    { address: 'slot', action: 'replace', deleteFirst: true },
    { address: 'old', action: 'import' },
  ]);
  expect(cloud.takeCalls()).toEqual(['create b', 'delete s', 'create s', 'delete a']);

  const destroyed = await stack.destroy();
  expect(cloud.ids()).toEqual([]);
  expectNoLeak(previewed, first, drifted, replaced, destroyed, readFileSync(plan, 'utf8'));
});

test('mistakes point at their lines, whether the schema or the provider finds them', async () => {
  const { stack, write, cloud } = await project();
  const linesOf = async (...resources: string[]) => {
    write(resources.map((properties, index) => `n${index}: { type: acme:Note, properties: { ${properties} } }`));
    return (await failure(stack.up())).diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ line, message }) => `${line} ${message}`);
  };
  expect(await linesOf('topic: a, txet: b', 'topic: a, size: many')).toEqual([
    '3 acme:Note has no property "txet"',
    '4 size of acme:Note must be a whole number, but it is "many"',
  ]);
  expect(
    await linesOf('topic: a, size: -1', 'topic: a, attachment: gone.txt', 'topic: a, attachment: { path: a }'),
  ).toEqual([
    '3 size of acme:Note is not valid: it cannot be negative',
    '4 the file "gone.txt" does not exist',
    '5 attachment must be a path, or a mapping with one of file, text, url, archive, archiveUrl or files',
  ]);
  expect(await linesOf('topic: forbidden')).toEqual(['3 the Pulumi provider ./bin failed: that topic is forbidden']);
  expect([await stack.state.list(), cloud.ids()]).toEqual([[], []]);
});

test('a create that fails halfway is finished, and one that crashes or times out is never repeated', async () => {
  const { cloud, stack, events, write, expectNoLeak } = await project();
  const note = (name: string, options = '') =>
    `${name}: { type: acme:Note, properties: { topic: ${name}, password: "\${config.password}" }, options: { ${options} } }`;
  write([note('a')]);
  cloud.fault('halfway');
  const halfway = await failure(stack.up());
  expect(JSON.stringify(halfway.diagnostics)).toContain('never became ready with [\\"[secret]\\",\\"[secret]\\"]');
  expect(await stack.state.list()).toMatchObject([{ address: 'a', status: 'incomplete' }]);
  cloud.fault('none');
  await stack.up();
  expect([...cloud.takeCalls(), ...(actionsOf(await stack.preview()) ?? [])]).toEqual(['create a', 'update a']);

  for (const [fault, options, said] of [
    ['crash', '', /It said: panic: lost hold of \["\[secret\]"/],
    ['hang', 'timeouts: { create: 1s }', /It may still finish/],
  ] as const) {
    write([note('b', options), note('a')]);
    cloud.fault(fault);
    const before = cloud.ids();
    const { diagnostics } = await failure(stack.up());
    expect(diagnostics[0]?.hint).toMatch(said);
    expectNoLeak(diagnostics);
    cloud.fault('none');
    expect(codesOf(await failure(stack.up()))).toEqual(['outcome-unknown']);
    await stack.state.adopt('b', cloud.ids().find((id) => !before.includes(id)) ?? '');
    await stack.up();
    write([note('a')]);
    await stack.up();
    expect(cloud.takeCalls()).toEqual(['create b', 'update b', 'delete b']);
  }
  expect(events).toContainEqual(
    expect.objectContaining({ message: expect.stringMatching(/waits with \["\[secret\]"/) }),
  );
});

test("a component's children are resources of their own, with every guard", async () => {
  const { cloud, stack, write, expectNoLeak } = await project();
  const program = ({ name = 'shelf', slots = '[a, b]', options = '', base = 'base', more = '[]' }) =>
    write(
      [
        `base: { type: acme:Note, properties: { topic: ${base} } }`,
        `${name}: { type: acme:index:Shelf, properties: { topic: "\${base.id}", slots: ${slots} }, options: { ${options} } }`,
        `user: { type: acme:Slot, properties: { name: user, holds: "\${${name}.noteId}" } }`,
        `more: { type: acme:Shelf, forEach: ${more}, properties: { topic: "\${each.key}" } }`,
      ],
      `outputs: { key: "\${${name}.key}", id: "\${${name}.noteId}" }`,
    );
  const sorted = (report: Report | undefined) => actionsOf(report)?.sort();
  program({ more: '[x, y]' });
  const first = await stack.up();
  expect(sorted(first)).toEqual([
    'create base',
    'create more[x]/acme-Note[more-x-note]',
    'create more[y]/acme-Note[more-y-note]',
    'create shelf/acme-Note[shelf-note]',
    'create shelf/acme-Slot[shelf-a]',
    'create shelf/acme-Slot[shelf-b]',
    'create user',
  ]);
  const id = cloud.read('slot-a').Holds;
  expect([first.outputs, cloud.read('slot-user').Holds]).toEqual([{ key: '[secret]', id }, id]);
  expect(cloud.read(id).Topic).toBe(await stack.evaluate('base.id'));
  expect(sorted(await stack.preview())).toEqual([]);

  program({ base: 'other', slots: '[a]' });
  const replaced = await stack.up();
  expect(sorted(replaced)).toEqual([
    'delete more[x]/acme-Note[more-x-note]',
    'delete more[y]/acme-Note[more-y-note]',
    'delete shelf/acme-Slot[shelf-b]',
    'replace base',
    'replace shelf/acme-Note[shelf-note]',
    'replace shelf/acme-Slot[shelf-a]',
    'replace user',
  ]);
  expect([cloud.ids().length, cloud.read('slot-user').Holds]).toEqual([4, cloud.read('slot-a').Holds]);
  cloud.takeCalls();

  // The list decides which children there are, and is not known while `base` is being replaced.
  program({ base: 'third', slots: '"${base.id ? [\'a\'] : []}"' });
  const doubtful = await stack.preview().catch((thrown: DrystoneError) => thrown.report);
  expect(sorted(doubtful) ?? []).not.toContain('delete shelf/acme-Slot[shelf-a]');

  const renamed = { name: 'rack', base: 'other', options: 'aliases: [shelf], protect: true' };
  program({ ...renamed, slots: '[a]' });
  expect(sorted(await stack.up())).toEqual(['move rack/acme-Note[rack-note]', 'move rack/acme-Slot[rack-a]']);
  program({ ...renamed, slots: '[]' });
  expect(codesOf(await failure(stack.up()))).toContain('protected');
  program({ ...renamed, slots: '[""]' });
  const failed = await failure(stack.up());
  expect(failed.diagnostics).toContainEqual(
    expect.objectContaining({ line: 4, message: expect.stringContaining('a slot needs a name') }),
  );
  program({ ...renamed, options: 'import: a' });
  expect(codesOf(await failure(stack.up()))).toContain('invalid-option');
  expect(cloud.takeCalls()).toEqual([]);
  expectNoLeak(first, replaced);
});

test("a component is built only once its provider's settings are known, and keeps its children until then", async () => {
  const { cloud, stack, write } = await project();
  const program = (topic: string) =>
    write(
      [
        `base: { type: acme:Note, properties: { topic: ${topic} } }`,
        'shelf: { type: late:Shelf, properties: { topic: s } }',
      ],
      `  late: { source: "pulumi:./bin", config: { folder: ${cloud.folder}, token: "\${base.key}" } }`,
    );
  program('a');
  const first = await stack.up();
  expect([actionsOf(first), first.diagnostics[0]?.code]).toEqual([['create base'], 'another-up-needed']);
  expect(actionsOf(await stack.up())).toEqual(['create shelf/acme-Note[shelf-note]']);
  program('b');
  expect(actionsOf(await stack.up())).toEqual(['replace base']);
  expect(cloud.takeCalls()).toEqual(['create a', 'create s', 'create b', 'delete a']);
});

test("a provider on Pulumi's Node SDK gets no preview, and a child made inside apply() is kept", async () => {
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'drystone.yaml':
      'name: shop\nproviders: { mine: { source: "pulumi:./plugin" } }\nresources: { pair: { type: mine:Pair, properties: { a: one } } }',
  });
  writeFileSync(join(dir, 'plugin'), NODE_PROVIDER, { mode: 0o755 });
  await linkPulumiSdks(dir);
  const stack = await openStack({ dir });
  onTestFinished(() => stack.close());
  expect((await stack.up()).diagnostics).toMatchObject([
    { message: expect.stringContaining('declares pair/node-Thing[pair-late] only now') },
  ]);
  expect(actionsOf(await stack.up())).toEqual(['create pair/node-Thing[pair-late]']);
  expect(actionsOf(await stack.preview({ replace: ['pair/node-Thing[pair-first]'] }))).toEqual([
    'replace pair/node-Thing[pair-first]',
  ]);
  expect(readFileSync(join(dir, 'created'), 'utf8')).toBe('one;from one;');
});

test('the provider does not outlive Drystone', async () => {
  const { cloud, dir } = await project();
  cloud.fault('hang');
  const { child, waitFor, result } = spawnCli(dir, ['up', '--yes', '--events']);
  await waitFor(/process \d+ waits/);
  child.kill('SIGKILL');
  const pid = /process (\d+)/.exec((await result).stdout)?.[1];
  const isRunning = () => {
    try {
      return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
    } catch {
      return false;
    }
  };
  await expect.poll(isRunning, { timeout: 60_000 }).toBe(false);
});

test('a sandbox simulates it, and the provider touches nothing', async () => {
  const { cloud, stack, write } = await project({ stackFile: 'sandbox: true' });
  const program = (properties: string) =>
    write([
      `note: { type: acme:Note, properties: { ${properties} } }`,
      'slot: { type: acme:Slot, properties: { name: s, holds: "${note.id}" } }',
      'shelf: { type: acme:Shelf, properties: { topic: a } }',
    ]);
  program('topic: a');
  expect(actionsOf(await stack.up())).toEqual(['create note', 'create slot', 'create shelf/acme-Note[shelf-note]']);
  expect(actionsOf(await stack.preview())).toEqual([]);
  program('topic: a, text: b');
  expect(actionsOf(await stack.up())).toEqual(['update note']);
  program('topic: b');
  expect(actionsOf(await stack.up())).toContain('replace note');
  await stack.destroy();
  expect(readFiles(cloud.folder)).toEqual({});
});

test('an installed plugin is found by its version, explained, and known to an editor that may run nothing', async () => {
  const [home, cache, bin] = [tempFolder(), tempFolder(), tempFolder()];
  const env = { PULUMI_HOME: home, XDG_CACHE_HOME: cache };
  for (const version of ['1.2.0', '1.3.0', '2.0.0']) {
    mkdirSync(join(home, `plugins/resource-acme-v${version}`), { recursive: true });
    symlinkSync(binary, join(home, `plugins/resource-acme-v${version}/pulumi-resource-acme`));
  }
  writeFiles(home, { 'plugins/resource-acme-v1.3.0.partial': '' });
  const program = (version: string, properties = 'topic: a') =>
    `name: shop\nproviders: { acme: { source: "pulumi:acme", version: "${version}", config: { folder: x } } }\n` +
    `resources:\n  a: { type: acme:index:Note, properties: { ${properties} } }\n`;
  const dir = tempFolder({ 'drystone.yaml': program('~> 1.0'), 'stacks/dev.yaml': '' });

  const editor = await startEditor([], env);
  onTestFinished(() => editor.close().then(() => undefined));
  const edited = editor.project(dir);
  edited.type('drystone.yaml');
  expect((await edited.diagnostics('drystone.yaml'))[0]?.message).toMatch(/pulumi:acme is not checked/);
  expect(readFiles(cache)).toEqual({});

  const { stdout } = await runCli(dir, ['explain', 'acme:index:Note'], { env });
  expect(stdout).toMatch(/A note in a folder\.\n\nRequired properties:\n +topic +text; required; a change replaces/);
  expect(stdout).toMatch(/password +text; secret\n[^]*size +whole number; default 10/);
  const items = await edited.ask('completion', 'drystone.yaml', program('~> 1.0', 'topic: a, ‸'));
  expect((items.items ?? items).map(({ label }: { label: string }) => label)).toContain('attachment');
  expect((await runCli(dir, ['provider', 'list', '--json'], { env })).json).toEqual([
    { name: 'acme', source: 'pulumi:acme', constraint: '~> 1.0', version: '1.2.0', installed: true },
  ]);

  writeFiles(dir, { 'drystone.yaml': program('3.0.0') });
  expect((await runCli(dir, ['validate'], { env })).stderr).toMatch(
    /acme 3\.0\.0 is not installed[^]*has 2\.0\.0 and 1\.2\.0[^]*pulumi plugin install resource acme 3\.0\.0/,
  );
  symlinkSync(binary, join(bin, 'pulumi-resource-acme'));
  expect((await runCli(dir, ['validate'], { env: { ...env, PATH: bin } })).stderr).toContain(
    'has the version 1.2.0, and the program asks for 3.0.0',
  );
});
