import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const INTEGRATION = fileURLToPath(new URL('../integration', import.meta.url));
const CACHE = fileURLToPath(new URL('../../.cache', import.meta.url));
const FILES = ['package.json', 'package-lock.json'];

/** The script of a program from test/integration/tools/package.json, to run with Node. It is installed on first need. */
export async function npmTool(program: 'azurite-blob' | 'yaml-language-server') {
  return join(await npmPackages('tools'), '.bin', program);
}

/** The node_modules of a package in test/integration. It is installed on first need. */
export async function npmPackages(name: 'tools' | 'pulumi-sdks') {
  const source = join(INTEGRATION, name);
  const lock = readFileSync(join(source, 'package-lock.json'));
  const folder = join(CACHE, `npm-${createHash('sha256').update(lock).digest('hex').slice(0, 12)}`);
  if (!existsSync(folder)) await install(source, folder);
  return join(folder, 'node_modules');
}

/** The folder gets its name only once it is whole, so test files may race to install it. */
async function install(source: string, folder: string) {
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  const home = process.env.TEST_REAL_HOME ?? process.env.HOME;
  // Without NODE_OPTIONS, since the installer has to reach the registry.
  const env = { ...process.env, HOME: home, USERPROFILE: home, NODE_OPTIONS: undefined };
  try {
    for (const file of FILES) cpSync(join(source, file), join(draft, file));
    await promisify(execFile)('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: draft, env });
    renameSync(draft, folder);
  } catch (thrown) {
    if (!existsSync(folder)) throw thrown;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
