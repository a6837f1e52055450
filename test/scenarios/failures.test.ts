import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const USES = 'uses: ["${a.id}"]';

test('a failure keeps what succeeded, lets running calls end, and starts nothing new', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('bad'), thing('a'), thing('b', USES)]);
  cloud.intercept = async (_kind, label) => (label === 'bad' ? 'before' : void (await sleep(20)));
  const { report, diagnostics } = await failure(stack.up());
  expect(report?.changes.map(({ status }) => status)).toEqual(['failed', 'done', 'skipped']);
  expect([diagnostics, report?.summary.create, await addresses()]).toMatchObject([
    [{ address: 'bad', line: 3 }],
    1,
    ['a'],
  ]);
});

test('keepGoing skips only what depends on the failure, and keeps what that still uses', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a'), thing('b', USES), thing('unused')]);
  write([thing('b'), thing('c', '', 'dependsOn: [b]'), thing('d')]);
  cloud.intercept = (kind) => (kind === 'update' ? 'before' : undefined);
  await failure(stack.up({ keepGoing: true, parallel: 1 }));
  expect(cloud.takeLog().sort()).toEqual(['create d', 'delete unused']);
});

test.each([
  ['Thing', ['update a']],
  ['Plain', ['create a', 'delete a']],
])('an incomplete %s is resumed if it can be, else replaced', async (type, calls) => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('a', '', '', type)]);
  cloud.intercept = () => 'partway';
  await failure(stack.up());
  expect(await addresses()).toEqual(['a incomplete']);
  cloud.intercept = () => undefined;
  cloud.takeLog();
  await stack.up();
  expect([cloud.log, await addresses()]).toEqual([calls, ['a']]);
});

test('a failed update is tried again as an update, even with no refresh', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([thing('a', 'value: old')]);
  write([thing('a', 'value: new')]);
  cloud.intercept = (kind) => (kind === 'update' ? 'partway' : undefined);
  await failure(stack.up());
  expect(await stack.state.show('a')).toMatchObject([{ inputs: { value: 'old' } }]);
  expect(actionsOf(await stack.preview({ refresh: false }))).toEqual(['update a']);
});

test('a stale "not found" leads to a retry under the same name and mark', async () => {
  const { cloud, stack, write } = await fakeProject();
  write([thing('a')]);
  cloud.intercept = () => 'after';
  await failure(stack.up());
  cloud.intercept = (kind) => (kind === 'find' ? 'stale' : undefined);
  await stack.up();
  expect([cloud.objects.size, cloud.violations]).toEqual([1, []]);
});

test.each(['adopt', 'forget'])(
  'a create that cannot be looked for blocks only its users, until state %s',
  async (command) => {
    const { cloud, stack, write, addresses } = await fakeProject();
    write([thing('a', '', '', 'Blind')]);
    cloud.intercept = () => 'after';
    await failure(stack.up());
    cloud.intercept = () => undefined;

    write([thing('a', '', '', 'Blind'), thing('b', USES), thing('c')]);
    const { diagnostics } = await failure(stack.up());
    expect(diagnostics).toMatchObject([
      { code: 'outcome-unknown', hint: expect.stringMatching(/state adopt a ID[^]*state forget a/) },
    ]);
    expect(await addresses()).toEqual(['a pending', 'c']);

    if (command === 'adopt') await stack.state.adopt('a', 'id-1');
    else {
      cloud.objects.delete('id-1');
      await stack.state.forget('a');
    }
    await stack.up();
    expect([cloud.objects.size, await addresses()]).toEqual([3, ['a', 'b', 'c']]);
  },
);

test('an abort drains and saves', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  const controller = new AbortController();
  write([thing('a'), thing('b', USES)]);
  cloud.intercept = () => void controller.abort();
  const { report } = await failure(stack.up({ signal: controller.signal }));
  expect([report?.status, await addresses()]).toEqual(['interrupted', ['a']]);
});

test('a timeout leaves the intent open', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('a', '', 'timeouts: { create: 1s }')]);
  cloud.intercept = () => new Promise(() => {});
  expect((await failure(stack.up())).message).toContain('did not finish within 1 s');
  expect(await addresses()).toEqual(['a pending']);
});

test('a second run is told who holds the lock, and a preview still works', async () => {
  const { cloud, stack, open, write } = await fakeProject();
  write([thing('a')]);
  const other = await open();
  let seen: unknown;
  cloud.intercept = async (kind) => {
    if (kind === 'create') seen = [(await failure(other.up())).diagnostics, (await other.preview()).status];
    return undefined;
  };
  await stack.up();
  expect(seen).toMatchObject([
    [{ code: 'state-locked', message: expect.stringContaining(`process ${process.pid}`) }],
    'planned',
  ]);
});

test('an abort ends the wait for a lock', async () => {
  const { cloud, stack, open, write } = await fakeProject();
  write([thing('a')]);
  const controller = new AbortController();
  const waiting = await open({ lockTimeout: 3600, host: { tell: () => controller.abort() } });
  let codes: unknown;
  cloud.intercept = async () => void (codes = codesOf(await failure(waiting.up({ signal: controller.signal }))));
  await stack.up();
  expect(codes).toEqual(['interrupted']);
});

const provider = (hooks: string) => ({
  'odd.js': `export default { resources: { Thing: { inputs: { n: { type: 'number', replaces: true } }, outputs: { out: 'string' }, ${hooks} } } };`,
});
const odd = (n: number) =>
  [[`a: { type: "odd:Thing", properties: { n: ${n} } }`], { providers: 'odd: { source: ./odd.js }' }] as [
    string[],
    object,
  ];

test('a result that breaks the plan is saved first, and then reported', async () => {
  const { dir, stack, write } = await fakeProject();
  writeFiles(
    dir,
    provider(`predict: { out: () => 'promised' }, create: () => ({ id: '1', outputs: { out: 'other' } })`),
  );
  write(...odd(1));
  expect(codesOf(await failure(stack.up()))).toEqual(['broken-promise']);
  expect(await stack.state.show('a')).toMatchObject([{ outputs: { out: 'other' } }]);
});

test('a replacement that comes back with the same id does not delete it', async () => {
  const { dir, deploy, addresses } = await fakeProject();
  writeFiles(
    dir,
    provider(`create: () => ({ id: '1', outputs: { out: '' } }), delete() { throw new Error('deleted'); }`),
  );
  await deploy(...odd(1));
  expect(actionsOf(await deploy(...odd(2)))).toEqual(['replace a']);
  expect(await addresses()).toEqual(['a']);
});
