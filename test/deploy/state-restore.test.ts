import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, keysIn, open as openStore, put, run } from '../state/support.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const STORE = '.drystone/stacks/dev';
const otherComputer = () => ({ env: { HOME: tempFolder() } });

/** Deploys `a`, takes a backup of the state's folder, and then deploys `b` too. */
async function twoRuns() {
  const project = await fakeProject();
  const [folder, backup] = [join(project.dir, STORE), tempFolder()];
  await project.deploy([thing('a')]);
  cpSync(folder, backup, { recursive: true });
  await project.deploy([thing('a'), thing('b')]);
  const [newest, older] = await project.stack.state.snapshots();
  const remove = (path: string) => rmSync(join(folder, path), { recursive: true });
  const restoreBackup = () => {
    remove('.');
    cpSync(backup, folder, { recursive: true });
  };
  return { ...project, folder, newest: newest!, older: older!, remove, restoreBackup };
}

test('the history shows on any computer that the newest snapshot and the journal are missing', async () => {
  const { cloud, open, newest, remove, stateFiles } = await twoRuns();
  remove(newest.name);
  remove('journal');
  const [stack, before] = [await open(otherComputer()), stateFiles()];
  for (const call of [() => stack.up(), () => stack.preview(), () => stack.destroy(), () => stack.outputs()]) {
    expect((await failure(call())).diagnostics).toMatchObject([
      {
        code: 'state-rolled-back',
        message: expect.stringContaining(`its history has serial ${newest.serial}`),
        hint: expect.stringContaining('state restore'),
      },
    ]);
  }
  expect([cloud.takeLog(), stateFiles()]).toEqual([[], before]);
});

test('this computer notices an old backup of the whole folder, until a restore accepts it', async () => {
  const { cloud, stack, newest, older, restoreBackup } = await twoRuns();
  restoreBackup();
  expect((await failure(stack.up())).message).toContain(`this computer has seen serial ${newest.serial}`);
  expect(cloud.takeLog()).toEqual([]);
  await stack.state.restore(older.name);
  expect((await stack.state.snapshots())[0]).toMatchObject({ serial: newest.serial! + 1, resources: 1 });
  expect(actionsOf(await stack.preview())).toEqual(['create b']);
});

test('a saved plan shows that the state has gone back, also to the runs after it', async () => {
  const { stack, open, restoreBackup } = await twoRuns();
  await stack.preview({ saveTo: 'plan' });
  restoreBackup();
  const elsewhere = await open(otherComputer());
  expect(codesOf(await failure(elsewhere.up({ plan: 'plan' })))).toEqual(['state-rolled-back']);
  expect(codesOf(await failure(elsewhere.up()))).toEqual(['state-rolled-back']);
});

test('a stack that starts afresh on purpose is not taken for one that has gone back', async () => {
  const { stack, remove } = await twoRuns();
  await stack.destroy();
  remove('.');
  await stack.up();
  expect((await stack.preview()).changes).toEqual([]);
});

test('a restore of a whole state can be undone', async () => {
  const { stack, older, addresses } = await twoRuns();
  const { backup } = await stack.state.restore(older.name);
  expect(await addresses()).toEqual(['a']);
  await stack.state.restore(backup);
  expect((await stack.preview()).changes).toEqual([]);
  expect(codesOf(await failure(stack.state.restore('../state.json')))).toEqual(['not-found']);
});

test.each(['snapshot', 'journal'])('restore and import work over a damaged %s, and keep it', async (kind) => {
  for (const way of ['restore', 'import']) {
    const { dir, folder, stack, open, newest, older, remove, addresses } = await twoRuns();
    writeFiles(dir, { 'state.json': await stack.state.export() });
    const next = Number(/\d+/.exec(newest.name)![0]) + 1;
    const path = kind === 'snapshot' ? newest.name : `journal/${String(next).padStart(12, '0')}.log`;
    writeFiles(folder, { [path]: 'v1 garbled\n' });
    remove('history');
    expect(codesOf(await failure(stack.up()))).toEqual(['state-damaged']);

    const { state } = await open(otherComputer());
    await (way === 'restore' ? state.restore(older.name) : state.import('state.json'));
    expect(await addresses()).toEqual(way === 'restore' ? ['a'] : ['a', 'b']);
    expect((await state.snapshots())[0]!.serial).toBeGreaterThan(newest.serial!);
    expect(Object.values(readFiles(folder))).toContain('v1 garbled\n');
  }
});

test('a damaged snapshot cannot be restored, and trying changes nothing', async () => {
  const { folder, stack, newest, stateFiles } = await twoRuns();
  writeFiles(folder, { [newest.name]: 'v1 garbled\n' });
  const before = stateFiles();
  expect((await failure(stack.state.restore(newest.name))).message).toContain('is damaged');
  expect(stateFiles()).toEqual(before);
});

test('the kept damaged files go when a value in them becomes secret', async () => {
  const { folder, stack, deploy, newest, stateFiles } = await twoRuns();
  await deploy([thing('a', 'value: hunter2-hunter2'), thing('b')]);
  const [latest] = await stack.state.snapshots();
  writeFiles(folder, { 'journal/000000000099.log': 'hunter2-hunter2\n' });
  await stack.state.restore(latest!.name);
  await deploy([thing('a', `value: "\${$secret('hunter2-hunter2')}"`), thing('b')]);
  expect(Object.keys(stateFiles())).toContain(`stacks/dev/${newest.name}`);
  expect(JSON.stringify(stateFiles())).not.toContain('hunter2');
});

test('a restore that is cut at any write leaves the state damaged or restored, and shuts out a paused run', async () => {
  for (let allowed = 0, done = false; !done; allowed++) {
    const memory = new MemoryFiles();
    await run(memory.view(), put('a'));
    const paused = await begin(memory.view(), [put('b'), put('c')]);
    await memory.view().replace('journal/000000000005.log', 'v1 garbled\n');
    memory.now += 120_000;
    const restore = async (limit: number) => {
      let writes = 0;
      const store = memory.view((path) => {
        if (!path.startsWith('locks/') && writes++ >= limit) throw new Error('cut');
      });
      const locked = await openStore(store, { replacingFrom: 0 });
      locked.journal.record({ kind: 'restore', state: locked.state });
      return (await locked.close()).length === 0;
    };
    done = await restore(allowed);
    expect([['a'], 'damaged']).toContainEqual(await keysIn(memory.view()).catch(() => 'damaged'));
    if (!done) expect(await restore(Infinity)).toBe(true);
    paused.journal.record(put('d'));
    expect(codesOf({ diagnostics: await paused.close() })).toEqual(['lock-lost']);
    expect(await keysIn(memory.view())).toEqual(['a']);
  }
});

test('the command lists what is kept, and goes back once it has consent', async () => {
  const program = (input: string) => ({
    'drystone.yaml': `name: shop\nresources:\n  v: { type: "core:Value", properties: { input: ${input} } }\n`,
  });
  const dir = tempFolder({ ...program('one'), 'stacks/dev.yaml': '' });
  await runCli(dir, ['up', '--yes']);
  writeFiles(dir, program('two'));
  await runCli(dir, ['up', '--yes']);
  const [newest, older] = (await runCli(dir, ['state', 'restore', '--json'])).json;
  writeFiles(join(dir, STORE), { [newest.name]: '' });
  expect((await runCli(dir, ['state', 'restore'])).stdout).toMatch(
    /^snapshots\/\d+\.log +[\d: -]+ UTC +damaged\nsnapshots\/\d+\.log +[\d: -]+ UTC +serial \d+ +1 resource\n/,
  );
  expect((await runCli(dir, ['state', 'restore', older.name])).stderr).toContain('needs-terminal');
  expect((await runCli(dir, ['state', 'restore', older.name, '--yes'])).stdout).toContain('To undo this');
  expect((await runCli(dir, ['state', 'show', 'v', '--json'])).json).toMatchObject([{ inputs: { input: 'one' } }]);
});
