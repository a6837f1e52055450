// The runner under the command line: its output, signals, and the end of its parent.
import { expect, onTestFinished, test } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { writeFiles } from '../support/folder.js';
import { BLOCK, ended, isRunning, marked, pluginProject, PROGRAM, provider } from './plugin-project.js';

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

test('whichever way a plugin prints a secret, it is hidden', async () => {
  const dir = pluginProject(`if (inputs.body !== 'b') {
    const { execFileSync } = await import('node:child_process');
    const { writeSync } = await import('node:fs');
    console.log('console', inputs.body);
    writeSync(1, 'pieces ' + inputs.body.slice(0, 4));
    await sleep(50);
    writeSync(1, inputs.body.slice(4) + '\\n');
    execFileSync(process.execPath, ['-p', '"child " + process.argv[1]', inputs.body], { stdio: 'inherit' });
    writeSync(1, 'last ' + inputs.body);
    process.exit(7);
  }`);
  const program = PROGRAM.replace('body: a', 'body: "${config.word}"');
  writeFiles(dir, { 'drystone.yaml': `${program}config: { word: { secret: true } }` });
  expect((await runCli(dir, ['config', 'set', 'word', 'zq7x9-hunter2'])).status).toBe(0);
  const { status, stdout, stderr } = await runCli(dir, UP);
  expect(stderr).toContain('console [secret]\npieces [secret]\nchild [secret]\nlast [secret]');
  expect([status, stdout + stderr]).toEqual([1, expect.not.stringMatching(/zq7x|hunter2/)]);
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
  expect(isRunning(runner)).toBe(false);
});

test('a second Ctrl-C also ends a program that the runner has started', async () => {
  const dir = pluginProject();
  const run = [process.execPath, 'stubborn.cjs'];
  writeFiles(dir, {
    'drystone.yaml': `${PROGRAM}  c: { type: "local:Command", properties: { create: ${JSON.stringify(run)} } }`,
    'stubborn.cjs': `process.on('SIGTERM', () => {});
      setInterval(() => {}, 1000);
      require('fs').writeFileSync('pid', String(process.pid));
      require('fs').renameSync('pid', 'started');`,
  });
  const { child, waitFor } = spawnCli(dir, UP);
  const command = await marked(dir, 'started');
  onTestFinished(() => void (isRunning(command) && process.kill(command, 'SIGKILL')));
  child.kill('SIGINT');
  await waitFor('finishing safely');
  child.kill('SIGINT');
  await ended(command);
  expect(isRunning(command)).toBe(false);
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
  expect(isRunning(runner)).toBe(false);
});
