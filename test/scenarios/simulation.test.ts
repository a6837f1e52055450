// A provider without an emulator, in a sandbox stack.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStack, runTests } from '../../src/index.js';
import { gist, watching } from '../features/watch/watching.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const REAL = { providers: 'fake: { source: ./fake.js, allowInSandbox: true }' };

async function sandbox() {
  const project = await fakeProject({ stackFile: 'sandbox: true' });
  const calls: string[] = [];
  project.cloud.intercept = (kind, label) => void calls.push(`${kind} ${label}`);
  return { ...project, calls };
}

/** Every hook that could reach a service throws. */
const PROVIDER = `import { defineLookup, defineProvider, defineResource } from 'drystone';
const never = () => { throw new Error('reached the service'); };
export default defineProvider({
  connect: never,
  resources: {
    Server: defineResource({
      inputs: { name: 'string', password: { type: 'string', optional: true, secret: true }, home: { type: 'string', optional: true, replaces: true } },
      outputs: {
        url: { type: 'string', stable: true },
        ipAddress: { type: 'string', stable: true },
        state: { allowed: ['running', 'stopped'], stable: true },
        token: { type: 'string', secret: true, stable: true },
        disks: { items: { fields: { uuid: 'string', size: 'integer' } }, stable: true },
      },
      derive: { home: ({ place }) => place.region },
      create: never, read: never, update: never, delete: never,
    }),
  },
  lookups: {
    Server: defineLookup({ inputs: { name: 'string' }, outputs: { url: 'string', load: 'number' }, read: never }),
  },
});`;

function ownProject(body: string, files = {}) {
  const dir = tempFolder({ 'own.js': PROVIDER, 'stacks/dev.yaml': 'sandbox: true', ...files });
  const write = (text: string) =>
    writeFiles(dir, { 'drystone.yaml': `name: shop\nproviders: { own: { source: ./own.js } }\n${text}` });
  write(body);
  return { dir, write, open: () => openStack({ dir, stack: 'dev' }) };
}

test('creates, updates, replaces and destroys with no call to the service', async () => {
  const { stack, write, deploy, calls, addresses } = await sandbox();
  const program = (fixed: string, value: string) => [
    thing('a', `fixed: ${fixed}`),
    thing('b', `uses: ["\${a.id}"], value: ${value}`),
  ];
  const created = await deploy(program('x', 'one'));
  expect(created).toMatchObject({ sandbox: true, simulated: [{ name: 'fake', approximate: true }] });
  expect(created.real).toBeUndefined();
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  expect(actionsOf(await deploy(program('x', 'two')))).toEqual(['update b']);
  expect(actionsOf(await deploy(program('y', 'two')))).toEqual(['replace a', 'update b']);
  write(program('y', 'two'));
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  await stack.destroy();
  expect({ calls, left: await addresses() }).toEqual({ calls: [], left: [] });
});

test('invents well-formed values, which are the same in another folder and after a destroy', async () => {
  const body = 'resources: { web: { type: "own:Server", properties: { name: web } } }\noutputs: { web: "${web}" }';
  const [one, other] = await Promise.all([ownProject(body).open(), ownProject(body).open()]);
  const { outputs } = await one.up();
  expect(outputs.web).toMatchObject({
    url: expect.stringMatching(/^https:\/\/\w+\.sandbox\.invalid$/),
    ipAddress: expect.stringMatching(/^192\.0\.2\.\d+$/),
    state: 'running',
    token: '[secret]',
    disks: [{ uuid: expect.stringMatching(/^\w{8}-\w{4}-4\w{3}-8\w{3}-\w{12}$/), size: 1 }],
  });
  expect(await one.preview()).toMatchObject({ changes: [], drift: [] });
  expect((await other.up()).outputs).toEqual(outputs);
  await one.destroy();
  expect((await one.up()).outputs).toEqual(outputs);
});

test('a replacement that deletes first gets a new id', async () => {
  const { deploy, stack } = await sandbox();
  const before = await deploy([thing('a', 'name: one')], { rest: 'outputs: { id: "${a.id}" }' });
  const after = await stack.up({ replace: ['a'] });
  expect(after.changes).toMatchObject([{ action: 'replace', deleteFirst: true }]);
  expect(after.outputs.id).not.toBe(before.outputs.id);
});

test("keeps a secret out of the sandbox's files, and secret in what is read back", async () => {
  const { dir, open } = ownProject(`resources:
  word: { type: "random:Password" }
  web: { type: "own:Server", properties: { name: web, password: "\${word.result}" } }
outputs: { word: "\${web.password}" }`);
  const stack = await open();
  const { word } = (await stack.up({ showSecrets: true })).outputs;
  expect(word).toMatch(/^.{12,}$/);
  const files = readFiles(`${dir}/.drystone`);
  expect(Object.keys(files).filter((path) => path.includes('simulated-'))).toHaveLength(1);
  expect(JSON.stringify(files)).not.toContain(JSON.stringify(word).slice(1, -1));
  expect(await stack.preview()).toMatchObject({ changes: [], outputs: { word: '[secret]' } });
});

test('finds drift, existing objects and imports in the storage', async () => {
  const { stack, write, deploy, dir } = await sandbox();
  const { outputs } = await deploy([thing('a', 'name: one'), thing('b')], { rest: 'outputs: { id: "${a.id}" }' });
  await stack.state.forget('a');
  expect(codesOf(await failure(stack.preview()))).toEqual(['already-exists']);
  write([thing('a', 'name: one', 'import: other'), thing('b')]);
  expect(codesOf(await failure(stack.preview()))).toEqual(['not-found']);
  expect(actionsOf(await deploy([thing('a', 'name: one', `import: ${outputs.id as string}`), thing('b')]))).toEqual([
    'import a',
  ]);
  expect(await stack.drift()).toMatchObject({ drift: [] });
  rmSync(`${dir}/.drystone/stacks/dev/sandbox`, { recursive: true });
  expect((await stack.refresh()).drift).toMatchObject([{ kind: 'deleted' }, { kind: 'deleted' }]);
});

test('a lookup answers from sandboxOutputs, else from the resource of that name, else with invented values', async () => {
  const { open } = ownProject(`resources: { web: { type: "own:Server", properties: { name: web } } }
lookups:
  same: { type: "own:Server", properties: { name: "\${web.name}" } }
  other: { type: "own:Server", properties: { name: other } }
  given: { type: "own:Server", properties: { name: "\${web.name}" }, options: { sandboxOutputs: { url: mine, load: "7" } } }
  bucket: { type: "aws:s3:Bucket", properties: { name: theirs }, options: { sandboxOutputs: { arn: "arn:aws:s3:::theirs" } } }
outputs: { urls: "\${[web.url, same.url, other.url]}", given: "\${given}", arn: "\${bucket.arn}" }`);
  const stack = await open();
  const { outputs } = await stack.up();
  const [web, same, other] = outputs.urls as string[];
  expect([same, other]).toEqual([web, expect.stringMatching(/\.invalid$/)]);
  expect(other).not.toBe(web);
  expect(outputs).toMatchObject({ given: { name: 'web', url: 'mine', load: 7 }, arn: 'arn:aws:s3:::theirs' });
  expect(await stack.preview()).toMatchObject({ changes: [], outputChanges: [] });
});

test('sandboxOutputs can be set, changed and removed', async () => {
  const program = (options: string) => `resources:
  web: { type: "own:Server", properties: { name: web }, options: { ${options} } }
outputs: { web: "\${[web.id, web.url, web.token]}" }`;
  const { open, write } = ownProject(program(''));
  const stack = await open();
  const invented = (await stack.up()).outputs;
  for (const url of ['one', 'two']) {
    write(program(`sandboxOutputs: { id: web-1, url: ${url}, token: plain }`));
    const { changes, outputs } = await stack.up();
    expect(changes).toMatchObject([{ action: 'update', reasons: ['its sandboxOutputs have changed'] }]);
    expect(outputs.web).toEqual(['web-1', url, '[secret]']);
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  }
  write(program(''));
  expect((await stack.up()).outputs).toEqual(invented);

  write(program('sandboxOutputs: { ulr: x }'));
  expect((await failure(stack.preview())).diagnostics).toMatchObject([
    { message: 'own:Server has no output "ulr"', hint: expect.stringContaining('"url"'), line: 4 },
  ]);
});

test('sandboxOutputs does nothing in a real stack, and is warned about on an emulated resource', async () => {
  const real = await fakeProject();
  const rest = 'outputs: { link: "${a.link}" }';
  expect((await real.deploy([thing('a', '', 'sandboxOutputs: { link: mine }')], { rest })).outputs).toEqual({
    link: 'link/id-1',
  });
  const { deploy } = await sandbox();
  const report = await deploy(['files: { type: "aws:s3:Bucket", options: { sandboxOutputs: { arn: x } } }']);
  expect(report.diagnostics).toMatchObject([{ severity: 'warning', code: 'invalid-option', line: 3 }]);
});

test('a test simulates, and gives outputs by address', async () => {
  const { dir } = ownProject(
    `resources: { web: { type: "own:Server", forEach: [a, b], properties: { name: "\${each.key}" } } }
lookups: { old: { type: "own:Server", properties: { name: old } } }`,
    {
      'a.test.yaml': `tests:
  deployed: { run: up, sandboxOutputs: { "web[a]": { url: mine } }, expect: ["\${web.a.url = 'mine'}", "\${web.b.url != 'mine'}"] }
  planned: { sandboxOutputs: { old: { load: 9 }, web: { url: all } }, expect: ["\${old.load = 9}", "\${web.b.url = 'all'}"] }
  address: { sandboxOutputs: { olt: { load: 9 } } }
  output: { sandboxOutputs: { old: { lod: 9 } } }`,
    },
  );
  const { tests } = await runTests({ dir });
  expect(tests.map(({ diagnostics }) => diagnostics.map(({ message, line }) => `${line} ${message}`))).toEqual([
    [],
    [],
    ['4 the program has no resource or lookup "olt"'],
    ['5 own:Server has no output "lod"'],
  ]);
});

test.each([
  ['is removed', 'fake: { source: ./fake.js }'],
  ['is removed with a new name for the provider', 'other: { source: ./fake.js }'],
])('real objects stop every run if allowInSandbox %s', async (_, providers) => {
  const { stack, write, deploy, cloud, calls } = await sandbox();
  expect(await deploy([thing('a')], REAL)).toMatchObject({ real: true });
  calls.length = 0;
  write([thing('a')], { providers });
  for (const run of [
    () => stack.preview(),
    () => stack.up({ refresh: false }),
    () => stack.destroy(),
    () => stack.refresh(),
  ]) {
    expect(codesOf(await failure(run()))).toEqual(['sandbox-refused']);
  }
  expect({ calls, objects: cloud.objects.size }).toEqual({ calls: [], objects: 1 });

  write([thing('a')], REAL);
  await stack.destroy();
  expect((await deploy([thing('a')], { providers })).real).toBeUndefined();
  expect(cloud.objects.size).toBe(0);
});

test('a real object is not replaced by a simulated one of another provider', async () => {
  const { stack, write, deploy, cloud, dir } = await sandbox();
  await deploy([thing('a')], REAL);
  writeFiles(dir, { 'moved.js': readFiles(dir)['fake.js']! });
  write([thing('a').replace('fake:', 'moved:')], { providers: 'moved: { source: ./moved.js }' });
  expect(codesOf(await failure(stack.up()))).toEqual(['sandbox-refused']);
  expect(cloud.objects.size).toBe(1);
});

test('simulated objects follow their plugin when its file moves, and moves back', async () => {
  const { stack, deploy, write, dir } = await sandbox();
  await deploy([thing('a'), thing('b')]);
  const text = readFiles(dir)['fake.js']!;
  const move = (from: string, to: string) => {
    rmSync(`${dir}/${from}`);
    writeFiles(dir, { [to]: text });
    return { providers: `fake: { source: ./${to} }` };
  };
  const moved = move('fake.js', 'lib/moved.js');
  write([thing('a'), thing('b')], moved);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  await stack.up();
  expect(actionsOf(await deploy([thing('a'), thing('c')], moved))).toEqual(['create c', 'delete b']);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  const back = move('lib/moved.js', 'fake.js');
  expect(actionsOf(await deploy([thing('a'), thing('b'), thing('c')], back))).toEqual(['create b']);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
});

test('real objects are not sent to an emulator that their provider has gained', async () => {
  const { stack, deploy, dir, addresses } = await sandbox();
  await deploy([thing('a')], REAL);
  const provider = /globalThis\[.*\]/.exec(readFiles(dir)['fake.js']!)![0];
  writeFiles(dir, {
    'fake.js': `export default { ...${provider}, sandbox: async () => ({ handle: () => ({ status: 404 }) }) };`,
  });
  expect(codesOf(await failure(stack.destroy()))).toEqual(['sandbox-refused']);
  expect(await addresses()).toEqual(['a']);
});

test('adding allowInSandbox replaces simulated objects, and the service never hears of those', async () => {
  const { deploy, calls, cloud, stack } = await sandbox();
  await deploy([thing('a', 'name: one'), thing('gone')]);
  const { changes } = await deploy([thing('a', 'name: one')], REAL);
  expect(changes).toMatchObject([{ action: 'replace', real: true }, { action: 'delete' }]);
  expect(changes[1]!.real).toBeUndefined();
  expect({ calls, objects: cloud.objects.size }).toEqual({ calls: ['create a'], objects: 1 });
  expect((await stack.preview()).changes).toEqual([]);
});

test('a saved rehearsal is not applied for real', async () => {
  const { stack, write, dir, calls } = await sandbox();
  write([thing('a')]);
  await stack.preview({ saveTo: `${dir}/plan` });
  write([thing('a')], REAL);
  expect(codesOf(await failure(stack.up({ plan: `${dir}/plan` })))).toContain('plan-outdated');
  expect(calls).toEqual([]);
});

test('the state of a simulation has a format that 0.1.0 refuses, since it would take the objects for real', async () => {
  const { deploy, stateFiles } = await sandbox();
  await deploy([thing('a')]);
  const lines = Object.values(stateFiles()).flatMap((text) =>
    text.split('\n').filter((line) => line.includes('"simulated":true')),
  );
  expect(new Set(lines.map((line) => line.slice(0, 2)))).toEqual(new Set(['v2']));
});

test('watch plans in the simulation', async () => {
  const { dir, write, open } = ownProject('resources: { web: { type: "own:Server", properties: { name: web } } }');
  await (await open()).up();
  const { first, next } = await watching(dir);
  expect(gist(first)).toEqual([]);
  write('resources: { web: { type: "own:Server", properties: { name: other } } }');
  expect(gist(await next())).toEqual(['update web']);
  write('resources: { web: { type: "own:Server", properties: { name: web } } }');
  expect(gist(await next())).toEqual([]);
  write(
    'resources: { web: { type: "own:Server", properties: { name: web }, options: { sandboxOutputs: { url: a } } } }',
  );
  expect(gist(await next())).toEqual(['update web']);
});

test('the plan says what a rehearsal proves', async () => {
  const { dir } = ownProject('resources: { web: { type: "own:Server", properties: { name: web } } }');
  for (const flags of [[], ['--markdown']]) {
    const { stdout } = await runCli(dir, ['preview', ...flags]);
    expect(stdout).toMatch(/Simulated from the schema alone: `?own`?\. This plan is approximate/);
    expect(stdout).toContain('Permissions, quotas and taken names are not checked.');
  }
});
