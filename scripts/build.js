// Installs and compiles whatever is missing or stale, so that `npm start` and `npm test` work in a fresh clone.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const COMPILER = 'node_modules/typescript/bin/tsc';
const STAMP = 'dist/.sources';

function run(command, args, options = {}) {
  // Standard output stays clean for `npm pack --json`.
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync(COMPILER)) {
  // The flags undo settings that a calling `npm install --global` or `npm pack --dry-run` passes down.
  const flags = ['--include=dev', '--global=false', '--dry-run=false', '--ignore-scripts', '--no-audit', '--no-fund'];
  run('npm', ['ci', ...flags], { shell: process.platform === 'win32' });
}

const sources = ['src', 'stdlib']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .filter((path) => statSync(path).isFile())
  .sort((a, b) => (a < b ? -1 : 1));
const hash = createHash('sha256');
const scripts = readdirSync('scripts').map((name) => join('scripts', name));
for (const path of [...sources, ...scripts, 'package.json', 'tsconfig.json', 'tsconfig.build.json']) {
  hash.update(path).update(readFileSync(path));
}
const digest = hash.digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digest) {
  rmSync('dist', { recursive: true, force: true });
  run(process.execPath, [COMPILER, '-p', 'tsconfig.build.json']);
  for (const asset of sources.filter((path) => !/\.tsx?$/.test(path))) cpSync(asset, join('dist', asset));
  await (await import('./bundle.js')).bundleCommandLine('dist');
  writeFileSync(STAMP, digest);
}
