// The runner under the command line: its output, signals, and the end of its parent.
import { expect, onTestFinished, test } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { writeFiles } from '../support/folder.js';
import { BLOCK, ended, isRunning, marked, pluginProject, provider } from './plugin-project.js';

const UP = ['up', '--yes', '--json'];

async function startUp(create: string) {
  const dir = pluginProject(`mark('started'); ${create}`);
  const running = spawnCli(dir, UP);
  const runner = await marked(dir, 'started');
  onTestFinished(() => void (isRunning(runner) && process.kill(runner, 'SIGKILL')));
  return { dir, runner, ...running };
}

test('whichever way a plugin prints, it goes to standard error', async () => {
  const dir = pluginProject(`if (inputs.body === 'a') {
    const { execFileSync, spawn } = await import('node:child_process');
    setInterval(() => {}, 1000);
    console.log('by console\\u0007');
    (await import('node:fs')).writeSync(1, 'by descriptor\\n');
    execFileSync(process.execPath, ['-p', '"by child"'], { stdio: 'inherit' });
    const later = spawn(process.execPath, ['-p', '"by later child"'], { stdio: ['ignore', 1, 2] });
    await new Promise((resume) => later.on('exit', resume));
  }`);
  const { status, json, stderr } = await runCli(dir, UP);
  expect([status, json.status]).toEqual([0, 'done']);
  expect(stderr.replace(/^note: .*\n/m, '')).toBe('by console\\u0007\nby descriptor\nby child\nby later child\n');
});

test('the events of a command are one run, to the last', async () => {
  const { status, events } = await runCli(pluginProject('process.exit(7);'), ['up', '--yes', '--events']);
  expect([status, events.at(-1).diagnostics[0].code]).toEqual([1, 'plugin-error']);
  expect(events).toMatchObject(events.map((_, index) => ({ version: 1, run: events[0].run, number: index + 1 })));
});

test("a terminal's Ctrl-C, which reaches the runner too, drains it", async () => {
  const { dir, runner, result } = await startUp(`setInterval(() => {}, 1000);
    await new Promise((resume) => (process.on('SIGINT', resume), mark('listening')));`);
  await marked(dir, 'listening');
  process.kill(runner, 'SIGINT');
  const { status, json } = await result;
  expect([status, json.changes]).toMatchObject([130, [{ status: 'done' }, { status: 'skipped' }]]);
});

test('a second Ctrl-C ends the runner too', async () => {
  const { child, runner, waitFor } = await startUp(BLOCK);
  child.kill('SIGINT');
  await waitFor('finishing safely');
  child.kill('SIGINT');
  await ended(runner);
});

test('the runner ends with a parent that is killed, and the next run recovers', async () => {
  const { dir, child, runner } = await startUp("await until('never');");
  child.kill('SIGKILL');
  await ended(runner);
  writeFiles(dir, { 'acme.js': provider() });
  expect((await runCli(dir, UP)).json.status).toBe('done');
});

test('so does a runner that a plugin blocks', async () => {
  const { child, runner } = await startUp(BLOCK);
  child.kill('SIGKILL');
  await ended(runner);
});
