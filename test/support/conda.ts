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
export async function condaEnvironment() {
  const hash = createHash('sha256').update(readFileSync(FILE)).digest('hex').slice(0, 12);
  const prefix = join(CACHE, `conda-${hash}`);
  // An environment has its own path written into it, so it is built in place and marked once it is whole.
  const finished = join(prefix, '.finished');
  if (existsSync(finished)) return prefix;

  const release = await lock(`${prefix}.lock`);
  try {
    if (!existsSync(finished)) {
      rmSync(prefix, { recursive: true, force: true });
      await install(prefix);
      writeFileSync(finished, '');
    }
  } finally {
    release();
  }
  return prefix;
}

async function install(prefix: string) {
  const home = process.env.TEST_REAL_HOME ?? process.env.HOME;
  const env = { ...process.env, HOME: home, USERPROFILE: home };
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
