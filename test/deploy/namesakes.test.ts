// Two projects with one name and one place for their state.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

async function namesakes() {
  const stackFile = `state: ${tempFolder()}\n`;
  return [await fakeProject({ stackFile }), await fakeProject({ stackFile })] as const;
}

function commitAll(dir: string, origin: string) {
  const git = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', ...words], { cwd: dir });
  git('init', '--quiet');
  git('config', 'remote.origin.url', origin);
  git('add', '.');
  git('commit', '--quiet', '--message', 'Start');
}

test("the one with no note writes nothing to the other's state", async () => {
  const [first, second] = await namesakes();
  await first.deploy([thing('a')]);
  second.write([thing('b')]);
  const { stack } = second;
  const kept = await stack.state.snapshots();
  const calls = [
    () => stack.up({ targets: ['b'] }),
    () => stack.refresh(),
    () => stack.state.forget('a'),
    () => stack.state.restore(kept[0]!.name),
    () => stack.state.migrate('elsewhere'),
    () => stack.secrets.rotate(),
  ];
  for (const call of calls) expect((await failure(call())).message).toContain('has no note of a deployment');
  expect([second.cloud.objects.size, await stack.state.snapshots()]).toEqual([0, kept]);
});

test("one that has a note of an empty state does not get the other's resources", async () => {
  const [first, second] = await namesakes();
  await first.deploy([thing('a')]);
  await first.deploy([]);
  await second.deploy([thing('b')]);
  expect(codesOf(await failure(first.stack.destroy()))).toEqual(['state-missing']);
});

test('a first deployment that was cut short goes on', async () => {
  const [{ stack, open, write, addresses }] = await namesakes();
  write([thing('a'), thing('b', '', 'dependsOn: [a]')]);
  const stop = new AbortController();
  const stopping = await open({ host: { tell: ({ type }) => void (type === 'step-started' && stop.abort()) } });
  expect(codesOf(await failure(stopping.up({ signal: stop.signal })))).toContain('interrupted');
  expect(actionsOf(await stack.up())).toContain('create b');
  expect(await addresses()).toEqual(['a', 'b']);
});

test('a run that waits for the first deployment in its own folder goes on', async () => {
  const [{ open, write, addresses }] = await namesakes();
  write([thing('a'), thing('b')]);
  const stack = await open({ lockTimeout: 60 });
  await Promise.all([stack.up({ targets: ['a'] }), stack.up({ targets: ['b'] })]);
  expect(await addresses()).toEqual(['a', 'b']);
});

test('a clean checkout of the same repository needs no note', async () => {
  const [first, second] = await namesakes();
  first.write([thing('a')]);
  commitAll(first.dir, 'git@git.example:acme/shop.git');
  await first.stack.up();
  const up = () => second.stack.up({ refresh: false });
  writeFiles(second.dir, { 'fake.js': readFiles(first.dir)['fake.js']! });

  second.write([thing('b')]);
  commitAll(second.dir, 'https://git.example/acme/blog');
  expect(codesOf(await failure(up()))).toEqual(['state-mismatch']);

  second.write([thing('a'), thing('b')]);
  commitAll(second.dir, 'https://ci:dummy-token@git.example/acme/shop');
  second.write([thing('b')]);
  expect(codesOf(await failure(up()))).toEqual(['state-mismatch']);
  second.write([thing('a'), thing('b')]);
  expect(actionsOf(await up())).toEqual(['create b']);
});
