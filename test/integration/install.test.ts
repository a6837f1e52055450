// Installs the package as users do. npm itself, and nothing else here, talks to the package registry.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { ESCAPE_HATCHES } from '../support/escape-hatches.js';

const SLOW = { timeout: 900_000 };

async function run(cwd: string, program: string, ...args: string[]) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_|^NODE_OPTIONS$/.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: process.env.TEST_REAL_HOME };
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/** The files of the checkout as they are now, in a repository of their own with nothing installed or built. */
async function freshClone() {
  const dir = tempFolder();
  const files = await run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) if (existsSync(file)) cpSync(file, join(dir, file));
  await run(dir, 'git', 'init', '--quiet');
  await run(dir, 'git', 'add', '--all');
  await run(
    dir,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '--quiet',
    '--message',
    'test',
  );
  return dir;
}

async function install(spec: string) {
  const dir = tempFolder({ 'package.json': '{ "type": "module" }' });
  await run(dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', spec);
  return { dir, binary: join(dir, 'node_modules/.bin/drystone') };
}

async function expectNewAndUp(binary: string) {
  const dir = tempFolder();
  expect((await runCli(dir, ['new'], { binary })).status).toBe(0);
  expect((await runCli(dir, ['up', '--yes', '--json'], { binary })).json).toMatchObject({
    status: 'done',
    summary: { create: 2 },
  });
}

test('installed from a git URL, new and up work', SLOW, async () => {
  await expectNewAndUp((await install(`git+${pathToFileURL(await freshClone()).href}`)).binary);
});

test('packed in a fresh clone and installed, new, up, plugins and the API work', SLOW, async () => {
  const clone = await freshClone();
  await run(clone, 'npm', 'pack');
  const { dir, binary } = await install(
    join(
      clone,
      readdirSync(clone).find((name) => name.endsWith('.tgz'))!,
    ),
  );
  await expectNewAndUp(binary);

  // No package.json and no node_modules is in or above this folder.
  const infra = tempFolder(ESCAPE_HATCHES.files);
  await ESCAPE_HATCHES.check(infra, (...args) => runCli(infra, args, { binary }));

  writeFiles(dir, { 'script.js': ESCAPE_HATCHES.script(infra) });
  const { stdout } = await promisify(execFile)(process.execPath, ['script.js'], { cwd: dir });
  expect(JSON.parse(stdout)).toEqual(ESCAPE_HATCHES.scriptPrints);
});
