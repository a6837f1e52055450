import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const FILE = fileURLToPath(new URL('../integration/environment.yml', import.meta.url));
const CACHE = fileURLToPath(new URL('../../.cache', import.meta.url));
const INSTALLERS = { micromamba: ['create', '--yes'], mamba: ['env', 'create', '--yes'], conda: ['env', 'create'] };
const HEARTBEAT = 2000;

/** The folder that holds the programs of test/integration/environment.yml. It is installed on first need. */
export function condaEnvironment() {
  return installedOnce('conda', readFileSync(FILE, 'utf8'), install);
}

/** The environment of the person who runs the tests, whose home has the settings of their package managers. */
export function installerEnv() {
  const home = process.env.TEST_REAL_HOME ?? process.env.HOME;
  return { ...process.env, HOME: home, USERPROFILE: home };
}

/** A virtual environment of Python with these packages from PyPI. */
export async function pythonEnvironment(...packages: string[]) {
  const python = join(await condaEnvironment(), 'bin/python');
  const run = (file: string, args: string[]) => promisify(execFile)(file, args, { env: installerEnv() });
  return installedOnce('python', [python, ...packages].join(), async (prefix) => {
    await run(python, ['-m', 'venv', '--without-pip', prefix]);
    await run(python, ['-m', 'pip', '--python', prefix, 'install', '--quiet', '--no-compile', ...packages]);
  });
}

/** A folder in the cache that `fill` makes on first need, and again whenever `recipe` differs. */
export async function installedOnce(name: string, recipe: string, fill: (prefix: string) => Promise<unknown>) {
  const hash = createHash('sha256').update(recipe).digest('hex').slice(0, 12);
  const prefix = join(CACHE, `${name}-${hash}`);
  // An environment has its own path written into it, so it is built in place and marked once it is whole.
  const finished = join(prefix, '.finished');
  if (existsSync(finished)) return prefix;

  const release = await lock(`${prefix}.lock`);
  try {
    if (!existsSync(finished)) {
      rmSync(prefix, { recursive: true, force: true });
      await fill(prefix);
      writeFileSync(finished, '');
    }
  } finally {
    release();
  }
  return prefix;
}

async function install(prefix: string) {
  const env = installerEnv();
  const installer = Object.entries(INSTALLERS).find(([name]) => spawnSync(name, ['--version'], { env }).status === 0);
  if (!installer) {
    throw new Error(
      'The integration tests need micromamba, mamba or conda, and none is on the PATH. ' +
        'Install micromamba (https://mamba.readthedocs.io) and run them again.',
    );
  }
  const [name, words] = installer;
  await promisify(execFile)(name, [...words, '--quiet', '--prefix', prefix, '--file', FILE], {
    env,
    maxBuffer: 64 * 1024 * 1024,
  });
}

/** Test files run in separate processes. The holder keeps touching the lock, so one left by a killed run expires. */
async function lock(path: string) {
  mkdirSync(CACHE, { recursive: true });
  for (;;) {
    try {
      mkdirSync(path);
      break;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    }
    const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (touched && Date.now() - touched > 30 * HEARTBEAT) rmSync(path, { recursive: true, force: true });
    await sleep(250 + Math.random() * 500);
  }
  const heartbeat = setInterval(() => utimesSync(path, new Date(), new Date()), HEARTBEAT);
  return () => {
    clearInterval(heartbeat);
    rmSync(path, { recursive: true, force: true });
  };
}
