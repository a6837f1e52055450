// Situations in which users of other infrastructure tools have lost resources, data or time.
import { expect, test } from 'vitest';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const USES = 'uses: ["${a.id}"]';
const PROTECT = 'protect: true';
const loop = (items: string) =>
  `each-one: { type: "fake:Thing", forEach: ${items}, properties: { label: "\${each.key}" } }`;

test('removing a resource and pointing its user elsewhere takes one run', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a'), thing('other'), thing('b', USES)]);
  write([thing('other'), thing('b', 'uses: ["${other.id}"]')]);
  await stack.up();
  expect(cloud.takeLog()).toEqual(['update b', 'delete a']);
});

test('the old object of a replacement that failed halfway stays tracked, and goes after its user has moved', async () => {
  const { cloud, stack, deploy, write, addresses } = await fakeProject();
  await deploy([thing('a'), thing('b', USES)]);
  write([thing('a', 'fixed: x'), thing('b', USES)]);
  cloud.intercept = (kind) => (kind === 'update' ? 'before' : undefined);
  await failure(stack.up());
  expect((await addresses()).sort()).toEqual(['a', 'a retired', 'b']);

  cloud.intercept = () => undefined;
  expect(actionsOf(await stack.up())).toEqual(['update b', 'delete a']);
  expect(cloud.takeLog()).toEqual(['create a', 'update b', 'delete a']);
});

test('a delete-first takes down first what it replaces, and updates the rest afterwards', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  const users = [thing('b', 'fixed: "${a.id}"'), thing('c', USES)];
  await deploy([thing('a'), ...users]);
  write([thing('a', 'fixed: x', 'deleteBeforeReplace: true'), ...users]);
  cloud.mayBreak = ({ inputs }) => inputs.label === 'c';
  await stack.up();
  expect([cloud.log.slice(0, 3), cloud.log.slice(3).sort()]).toEqual([
    ['delete b', 'delete a', 'create a'],
    ['create b', 'update c'],
  ]);
});

test('a new region replaces, and deletes in the old region', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a', 'name: a')]);
  write([thing('a', 'name: a')], { providers: 'fake: { source: ./fake.js, config: { region: west } }' });
  const { changes } = await stack.up();
  expect(changes).toMatchObject([
    { action: 'replace', reasons: [expect.stringMatching(/region east to .*region west/)] },
  ]);
  expect(cloud.takeLog()).toEqual(['create a', 'delete a']);
  expect([...cloud.objects.values()].map(({ region }) => region)).toEqual(['west']);
});

test.each([false, true])('a renamed provider and a new token change nothing (no place: %s)', async (placeless) => {
  const { cloud, stack, deploy, write } = await fakeProject({ placeless });
  await deploy([thing('a')]);
  write([thing('a').replace('fake:', 'renamed:')], {
    providers: 'renamed: { source: ./fake.js, config: { token: new } }',
  });
  expect((await stack.up()).changes).toEqual([]);
  expect(cloud.takeLog()).toEqual([]);
  expect(await stack.state.show('a')).toMatchObject([{ provider: 'renamed' }]);
});

test('a change that would replace protected resources shows its cause and all that are blocked', async () => {
  const { cloud, stack, deploy, write, stateFiles } = await fakeProject();
  const b = thing('b', 'fixed: "${a.id}"', PROTECT);
  await deploy([thing('a', '', PROTECT), b]);
  const before = stateFiles();
  write([thing('a', 'fixed: x', PROTECT), b, thing('c')]);
  const { diagnostics, report } = await failure(stack.up());
  expect(diagnostics).toMatchObject([
    { code: 'protected', address: 'a', line: 3, message: expect.stringContaining('fixed cannot be changed in place') },
    { code: 'protected', address: 'b', line: 4 },
  ]);
  expect(actionsOf(report)).toEqual(['replace a', 'replace b', 'create c']);
  expect([cloud.log, stateFiles()]).toEqual([[], before]);
});

test('commenting out a protected resource does not delete it', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a', '', PROTECT)]);
  write([`# ${thing('a', '', PROTECT)}`]);
  expect(codesOf(await failure(stack.up()))).toEqual(['protected']);
  expect(codesOf(await failure(stack.destroy()))).toEqual(['protected']);
  expect(cloud.objects.size).toBe(1);
});

test('a rename that keeps the real name stops, and the suggested alias makes it a move', async () => {
  const { cloud, stack, deploy, write, addresses } = await fakeProject();
  await deploy(['old: { type: "fake:Thing", properties: { name: kept } }']);
  write(['new: { type: "fake:Thing", properties: { name: kept } }']);
  expect((await failure(stack.up())).diagnostics).toMatchObject([
    { code: 'likely-rename', hint: expect.stringContaining('aliases: ["old"]') },
  ]);
  write(['new: { type: "fake:Thing", properties: { name: kept }, options: { aliases: ["old"] } }']);
  expect((await stack.up()).changes).toMatchObject([{ action: 'move', address: 'new', movedFrom: 'old' }]);
  expect([cloud.log, await addresses(), (await stack.preview()).changes]).toEqual([[], ['new'], []]);
});

test('an alias of a resource that is still declared gives both places', async () => {
  const { stack, write } = await fakeProject();
  write([thing('a'), thing('b', '', 'aliases: [a]')]);
  expect((await failure(stack.preview())).diagnostics).toMatchObject([
    { code: 'alias-conflict', line: 4, related: [{ line: 3 }] },
  ]);
});

test('an alias and a replacing change at once make one replacement', async () => {
  const { cloud, stack, deploy, write, addresses } = await fakeProject();
  await deploy([thing('a')]);
  write([thing('b', 'fixed: x', 'aliases: [a]')]);
  expect(actionsOf(await stack.up())).toEqual(['replace b']);
  expect([cloud.log, await addresses()]).toEqual([['create b', 'delete a'], ['b']]);
});

test('removing the middle item of a loop and reordering the rest is one delete', async () => {
  const { stack, deploy, write } = await fakeProject();
  await deploy([loop('[x, y, z]')]);
  write([loop('[z, x]')]);
  expect(actionsOf(await stack.up())).toEqual(['delete each-one[y]']);
});

test('a loop needs known keys, but not known values', async () => {
  const { stack, write } = await fakeProject();
  write([thing('a'), loop('{ x: "${a.id}" }')]);
  expect(actionsOf(await stack.preview())).toEqual(['create a', 'create each-one[x]']);
  write([thing('a'), loop('["${a.id}"]')]);
  expect((await failure(stack.preview())).diagnostics).toMatchObject([{ code: 'not-known-yet', line: 4 }]);
});

test('destroying a target that others depend on is refused, and lists them', async () => {
  const { cloud, stack, deploy } = await fakeProject();
  await deploy([thing('a'), thing('b', USES), thing('c', USES)]);
  const { diagnostics } = await failure(stack.destroy({ targets: ['a'] }));
  expect(diagnostics).toMatchObject([{ code: 'target-refused', message: expect.stringMatching(/b and c|c and b/) }]);
  expect(cloud.log).toEqual([]);
});

test('of twelve, exactly the one deleted by hand comes back, under its old name', async () => {
  const { cloud, stack, deploy } = await fakeProject();
  await deploy([loop('[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]')]);
  const lost = cloud.labelled('7')[0]!;
  cloud.objects.delete(lost.id);
  const report = await stack.up();
  expect([actionsOf(report), report.drift]).toMatchObject([
    ['create each-one[7]'],
    [{ address: 'each-one[7]', kind: 'deleted' }],
  ]);
  expect(cloud.labelled('7')[0]?.inputs.name).toBe(lost.inputs.name);
  await stack.destroy();
  expect(cloud.objects.size).toBe(0);
});

test('a create whose answer was lost is found, and not made twice', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('a')]);
  cloud.intercept = (kind) => (kind === 'create' ? 'after' : undefined);
  await failure(stack.up());
  expect(await addresses()).toEqual(['a pending']);
  cloud.intercept = () => undefined;
  await stack.up();
  expect([cloud.objects.size, await addresses()]).toEqual([1, ['a']]);
});

test('previewing an import writes nothing, and leaves the object alone if it is never applied', async () => {
  const { cloud, stack, deploy, write, stateFiles } = await fakeProject();
  await deploy([thing('a')]);
  const { id } = cloud.add('Thing', 'east', { name: 'live', label: 'b' });
  const before = stateFiles();
  write([thing('a'), thing('b', '', `import: ${id}`)]);
  expect(actionsOf(await stack.preview())).toEqual(['import b']);
  expect(stateFiles()).toEqual(before);
  await deploy([thing('a')]);
  await stack.destroy();
  expect([...cloud.objects.keys()]).toEqual([id]);
});

test('ignoreChanges with * keeps the values of old items, and gives a new item its own', async () => {
  const { cloud, deploy } = await fakeProject();
  const options = 'ignoreChanges: ["rules[*].size"]';
  await deploy([thing('a', 'rules: [{ size: 1 }]', options)]);
  await deploy([thing('a', 'rules: [{ size: 5 }, { size: 7 }]', options)]);
  expect(cloud.labelled('a')[0]?.inputs.rules).toEqual([{ size: 1 }, { size: 7 }]);
});

test('an echoed secret, and a plain value that becomes secret, are in no file, event or error', async () => {
  const { cloud, stack, events, deploy, write, stateFiles } = await fakeProject();
  const rest = (secret: boolean) => `config:\n  key: { type: string, secret: ${secret} }\noutputs:\n  echo: \${a.echo}`;
  write([thing('a', 'value: "${config.key}"')], { rest: rest(false) });
  await stack.config.set('key', 'hunter2-hunter2');
  await stack.up();
  await deploy([thing('a', 'value: "${config.key}"'), thing('b')], { rest: rest(false) });
  expect(JSON.stringify(stateFiles())).toContain('hunter2');

  events.length = 0;
  write([thing('a', 'value: "${config.key}"'), thing('b', 'value: "${a.echo}"')], { rest: rest(true) });
  cloud.intercept = (kind) => (kind === 'update' ? 'before' : undefined);
  const { message, report } = await failure(stack.up());
  cloud.intercept = () => undefined;
  const results = [message, report, await stack.up(), await stack.outputs(), await stack.state.show('a')];
  expect(JSON.stringify([results, events, stateFiles()])).not.toContain('hunter2');
  expect(await stack.outputs({ showSecrets: true })).toEqual({ echo: 'value is hunter2-hunter2' });
});

test('the same JSON in another order is neither drift nor a change', async () => {
  const { cloud, stack, deploy } = await fakeProject();
  await deploy([thing('a', `policy: '{"a":1,"b":2}'`)]);
  cloud.labelled('a')[0]!.inputs.policy = '{ "b": 2, "a": 1 }';
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
});

test('a merged key may be overridden, and a repeated key gives both lines', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([
    'a: { type: "fake:Thing", properties: &shared { label: a, value: x } }',
    'b: { type: "fake:Thing", properties: { <<: *shared, label: b } }',
  ]);
  expect(cloud.labelled('b')).toMatchObject([{ inputs: { value: 'x' } }]);
  write([thing('a'), thing('b'), thing('a')]);
  expect((await failure(stack.preview())).diagnostics).toMatchObject([{ line: 5, related: [{ line: 3 }] }]);
});

test.each(['"${box}"', '"${box.name}"', 'crate'])(
  'replacing a parent is refused for its protected child (box: %s)',
  async (box) => {
    const { cloud, stack, deploy, write } = await fakeProject();
    const child = thing('child', `box: ${box}`, PROTECT);
    await deploy([child, thing('box', 'name: crate', '', 'Box')]);
    write([child, thing('box', 'name: crate, fixed: elsewhere', '', 'Box')]);
    const { diagnostics } = await failure(stack.up({ allowDataLoss: true }));
    expect(diagnostics).toMatchObject([
      { code: 'protected', address: 'child', message: expect.stringContaining('lives inside box') },
    ]);
    expect(cloud.log).toEqual([]);
  },
);

test("another account's credentials stop up and destroy, and leave state untouched", async () => {
  const { cloud, stack, deploy, stateFiles } = await fakeProject();
  await deploy([thing('a')]);
  const before = stateFiles();
  cloud.account = 'two';
  for (const run of [
    () => stack.up(),
    () => stack.destroy(),
    () => stack.refresh(),
    () => stack.up({ refresh: false }),
  ]) {
    expect((await failure(run())).diagnostics).toMatchObject([
      { code: 'place-changed', message: expect.stringMatching(/account one.*account two/) },
    ]);
  }
  expect([cloud.log, stateFiles()]).toEqual([[], before]);
});
