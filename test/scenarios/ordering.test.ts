import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const USES = 'uses: ["${a.id}"]';
const FIXED = 'fixed: "${a.id}"';
const FIRST = 'deleteBeforeReplace: true';

test.each([
  ['both new', [], [thing('b', USES), thing('a')], ['create a', 'create b']],
  [
    'both updated',
    [thing('a'), thing('b', USES)],
    [thing('b', `${USES}, value: x`), thing('a', 'value: x')],
    ['update a', 'update b'],
  ],
  ['both removed', [thing('a'), thing('b', USES)], [], ['delete b', 'delete a']],
  [
    'a replaced create-first, b updated',
    [thing('a'), thing('b', USES)],
    [thing('a', 'fixed: x'), thing('b', USES)],
    ['create a', 'update b', 'delete a'],
  ],
  [
    'both replaced create-first',
    [thing('a'), thing('b', FIXED)],
    [thing('a', 'fixed: x'), thing('b', FIXED)],
    ['create a', 'create b', 'delete b', 'delete a'],
  ],
  [
    'a create-first, b delete-first',
    [thing('a'), thing('b', FIXED)],
    [thing('a', 'fixed: x'), thing('b', FIXED, FIRST)],
    ['create a', 'delete b', 'create b', 'delete a'],
  ],
  [
    'a delete-first, b replaced',
    [thing('a'), thing('b', FIXED)],
    [thing('a', 'fixed: x', FIRST), thing('b', FIXED)],
    ['delete b', 'delete a', 'create a', 'create b'],
  ],
  [
    'a delete-first, b stops using it',
    [thing('a'), thing('b', USES)],
    [thing('a', 'fixed: x', FIRST), thing('b')],
    ['update b', 'delete a', 'create a'],
  ],
  ['a removed, b stops using it', [thing('a'), thing('b', USES)], [thing('b')], ['update b', 'delete a']],
  [
    'a fixed name that stays',
    [thing('a', 'name: kept')],
    [thing('a', 'name: kept, fixed: x')],
    ['delete a', 'create a'],
  ],
  ['a fixed name that changes', [thing('a', 'name: old')], [thing('a', 'name: new')], ['create a', 'delete a']],
  ['only dependsOn', [], [thing('b', '', 'dependsOn: [a]'), thing('a')], ['create a', 'create b']],
  [
    'a parent named in plain text',
    [],
    [thing('b', 'box: crate'), thing('a', 'name: crate', '', 'Box')],
    ['create a', 'create b'],
  ],
])('%s', async (_name, before, after, calls) => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy(before);
  write(after);
  // The first call is the slowest, so a call that does not wait for it shows.
  cloud.intercept = async (kind, label) => void (`${kind} ${label}` === calls[0] && (await sleep(15)));
  await stack.up();
  expect(cloud.takeLog()).toEqual(calls);
  expect((await stack.preview()).changes).toEqual([]);
});

test('a delete-first says which resource is broken meanwhile', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a'), thing('b', USES)]);
  write([thing('a', 'fixed: x', FIRST), thing('b', USES)]);
  cloud.mayBreak = () => true;
  const { changes } = await stack.up();
  expect(cloud.takeLog()).toEqual(['delete a', 'create a', 'update b']);
  expect(changes).toMatchObject([
    { deleteFirst: true },
    { reasons: [expect.stringContaining('broken for a while, because a')] },
  ]);
});

test('a delete-first is not started when what its successor needs fails', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('b')]);
  write([thing('a'), thing('b', FIXED, FIRST)]);
  cloud.intercept = (kind) => (kind === 'create' ? 'before' : undefined);
  await failure(stack.up({ keepGoing: true }));
  expect(cloud.takeLog()).toEqual([]);
});

test('a replacement that an unknown value turns out not to need does not happen', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  const b = thing('b', 'name: b, fixed: "${a.echo}"');
  await deploy([thing('a'), b]);
  write([thing('a', 'rules: 1'), b]);
  expect(actionsOf(await stack.preview())).toEqual(['update a', 'replace b']);
  expect(actionsOf(await stack.up())).toEqual(['update a']);
  expect(cloud.takeLog()).toEqual(['update a']);
});

test('an output that an update cannot change does not ripple', async () => {
  const { stack, deploy, write } = await fakeProject();
  const b = thing('b', 'fixed: "${a.link}"');
  await deploy([thing('a'), b]);
  write([thing('a', 'value: x'), b]);
  expect(actionsOf(await stack.preview())).toEqual(['update a']);
});

test('steps start as soon as their own edges allow, up to the limit', async () => {
  const { cloud, stack, write } = await fakeProject();
  write([thing('slow'), thing('a'), thing('b', USES), ...['c', 'd', 'e'].map((name) => thing(name))]);
  let running = 0;
  let most = 0;
  cloud.intercept = async (_kind, label) => {
    most = Math.max(most, ++running);
    await sleep(5);
    while (label === 'slow' && cloud.log.length < 5) await sleep(5);
    running--;
    return undefined;
  };
  await stack.up({ parallel: 3 });
  expect([most, cloud.log.at(-1)]).toEqual([3, 'create slow']);
});

test('a lookup waits for the apply only while something that it depends on is changing', async () => {
  const { stack, write } = await fakeProject();
  const rest =
    'lookups:\n  seen: { type: "fake:Thing", properties: { name: "${a.name}" } }\noutputs:\n  seen: ${seen.value}';
  write([thing('a', 'name: a, value: one')], { rest });
  expect((await stack.preview()).outputs).toEqual({ seen: '[known after apply]' });
  expect((await stack.up()).outputs).toEqual({ seen: 'one' });
  expect((await stack.preview()).outputs).toEqual({ seen: 'one' });
  write([thing('a', 'name: a, value: two')], { rest });
  expect((await stack.up()).outputs).toEqual({ seen: 'two' });
});

test('a provider whose settings come from a resource is created after it and destroyed before it', async () => {
  const { cloud, stack, write } = await fakeProject();
  const providers = 'fake: { source: ./fake.js }, inner: { source: ./fake.js, config: { region: "in-${a.link}" } }';
  write([thing('b', '', 'provider: inner'), thing('a')], { providers });
  await stack.up();
  expect(cloud.labelled('b')[0]?.region).toBe('in-link/id-1');
  expect((await stack.preview()).changes).toEqual([]);
  await stack.destroy();
  expect(cloud.takeLog()).toEqual(['create a', 'create b', 'delete b', 'delete a']);
});

test('a name that turns out to be taken stops the apply before the create', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('b', 'name: link/id-2')]);
  write([thing('b', 'name: link/id-2'), thing('a'), thing('c', 'name: "${a.link}"')]);
  expect(codesOf(await failure(stack.up()))).toEqual(['plan-outdated']);
  expect(cloud.takeLog()).toEqual(['create a']);
  expect(codesOf(await failure(stack.preview()))).toEqual(['name-taken']);
});

test('a chain 10,000 long is created and destroyed', async () => {
  const { stack, write } = await fakeProject();
  const link = (index: number) =>
    `v${index}: { type: "core:Value", properties: { input: "${index ? `\${v${index - 1}.output}` : 'start'}" } }`;
  write(
    Array.from({ length: 10_000 }, (_, index) => link(9999 - index)),
    { rest: 'outputs:\n  end: ${v9999.output}' },
  );
  expect(await stack.up()).toMatchObject({ summary: { create: 10_000 }, outputs: { end: 'start' } });
  expect(await stack.destroy()).toMatchObject({ summary: { delete: 10_000 } });
});
