/** Finds the command that runs a program, and first builds it or installs its packages where that is needed. */
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { codeOf, error, Failure } from '../../../core/diagnostic.js';
import type { Environment } from '../../../core/environment.js';
import { decodeText } from '../../../core/text.js';
import { guard } from '../../../providers/process/spawn-guarded.js';
import type { Setting } from '../project.js';
import { describeFailure } from './describe-failure.js';
import { programEnvironment } from './environment.js';
import { NODE_LAUNCHER } from './node-launcher.js';
import { PYTHON_LAUNCHER } from './python-launcher.js';

export interface Command {
  readonly file: string;
  /** Given the address of the resource monitor. */
  readonly args: (address: string) => string[];
  readonly env: Environment;
}

/** Pulumi's name for the organization of a stack that is not in its cloud. */
export const ORGANIZATION = 'organization';
const WINDOWS = process.platform === 'win32';

function refuse(message: string, hint: string): never {
  throw new Failure(error('program-failed', message, { hint }));
}

/** Runs a tool of the language to its end, and gives its output. It gets none of the stack's variables. */
async function runTool(setting: Setting, cwd: string, file: string, ...args: string[]): Promise<string> {
  const env = programEnvironment(setting.host.env);
  const { child, ended, kill } = guard((_folder, detached) =>
    spawn(file, args, { cwd, env, detached, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true }),
  );
  for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle.ref();
  const release = setting.host.onEnd(kill);
  const texts = Promise.all([child.stdout, child.stderr].map(async (stream) => decodeText(await buffer(stream)).text));
  const closed = await once(child, 'close').catch((thrown: unknown) => codeOf(thrown));
  const status = await ended;
  release();
  if (closed === 'ENOENT')
    refuse(`${file} is not installed`, 'The program needs it. Install it, and put it on the PATH.');
  const [stdout = '', stderr = ''] = await texts;
  if (child.exitCode === 0) return stdout.trim();
  throw new Failure(describeFailure(setting, `${file} ${args[0]}`, stderr || stdout, status));
}

/** The nearest folder that has this file, from the program's own upwards. */
function folderWith(dir: string, name: string): string | undefined {
  if (existsSync(join(dir, name))) return dir;
  return dirname(dir) === dir ? undefined : folderWith(dirname(dir), name);
}

/** The same for what is installed. It stays below a job's own folder, which is the one that holds its home. */
function ownFolderWith({ project, host }: Setting, name: string): string | undefined {
  const folder = folderWith(project.dir, name);
  const isAbove = host.installs && folder !== project.dir && folder && host.env.HOME?.startsWith(join(folder, sep));
  return isAbove ? undefined : folder;
}

const NODE_INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm', 'install', '--frozen-lockfile'],
  ['yarn.lock', 'yarn', 'install', '--frozen-lockfile'],
  ['package-lock.json', 'npm', 'ci'],
  ['package.json', 'npm', 'install', '--no-package-lock'],
] as const;

async function nodeCommand(setting: Setting): Promise<Command> {
  const { project, request, host } = setting;
  const { name, dir, root, entry, options } = project;
  const runner = '@pulumi/pulumi/cmd/run/index.js';
  const isInstalled = (): boolean => folderWith(dir, `node_modules/${runner}`) !== undefined;
  for (const [lock, file, ...args] of host.installs && !isInstalled() ? NODE_INSTALLS : []) {
    const folder = ownFolderWith(setting, lock);
    if (!folder) continue;
    await runTool(setting, folder, file, ...args, '--ignore-scripts');
    break;
  }
  if (!isInstalled()) refuse("the program's packages are not installed", "In the program's folder, run: npm install");
  const script = createRequire(join(dir, 'index.js')).resolve(runner);
  const nodeArgs = typeof options.nodeargs === 'string' ? (options.nodeargs.match(/(?:[^\s"]|"[^"]*")+/g) ?? []) : [];
  const hasTypeScript = options.typescript !== false;
  return {
    file: process.execPath,
    args: (address) => [
      ...nodeArgs.map((word) => word.replaceAll('"', '')),
      '--eval',
      NODE_LAUNCHER,
      script,
      ...Object.entries({ monitor: address, engine: address, project: name, stack: request.stack }).map(
        ([flag, value]) => `--${flag}=${value}`,
      ),
      `--organization=${ORGANIZATION}`,
      `--root-directory=${root}`,
      '--parallel=2147483647',
      '--dry-run',
      entry === dir ? '.' : entry,
    ],
    env: {
      PULUMI_NODEJS_TYPESCRIPT: String(hasTypeScript),
      // Checking types takes several times as long as the run.
      PULUMI_NODEJS_TRANSPILE_ONLY: host.env.PULUMI_NODEJS_TRANSPILE_ONLY ?? 'true',
      ...(typeof options.tsconfig === 'string' && { PULUMI_NODEJS_TSCONFIG_PATH: options.tsconfig }),
    },
  };
}

const pythonIn = (folder: string): string => join(folder, WINDOWS ? 'Scripts/python.exe' : 'bin/python');

/** Without a virtual environment, it is the Python on the PATH. */
async function findPython(setting: Setting): Promise<string> {
  const { project, host } = setting;
  const { dir, root, options } = project;
  const system = host.env.PULUMI_PYTHON_CMD ?? (WINDOWS ? 'python' : 'python3');
  const named = typeof options.virtualenv === 'string' ? resolve(root, options.virtualenv) : undefined;
  const uvRoot = options.toolchain === 'poetry' ? undefined : ownFolderWith(setting, 'uv.lock');
  const usual = [dir, root, uvRoot ?? root].flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')]);
  const found = (named ? [named] : usual).map(pythonIn).find((python) => existsSync(python));
  if (found) return found;

  if (options.toolchain === 'poetry' || existsSync(join(dir, 'poetry.lock'))) {
    if (host.installs) await runTool(setting, dir, 'poetry', 'install', '--no-root');
    return runTool(setting, dir, 'poetry', 'env', 'info', '--executable');
  }
  const usesUv = options.toolchain === 'uv' || uvRoot !== undefined;
  if (host.installs && usesUv) {
    await runTool(setting, dir, 'uv', 'sync', '--frozen');
    return pythonIn(join(uvRoot ?? dir, '.venv'));
  }
  const requirements = ownFolderWith(setting, 'requirements.txt');
  if (host.installs && requirements) {
    const folder = join(host.buildFolder(), 'venv');
    await runTool(setting, dir, system, '-m', 'venv', folder);
    await runTool(
      setting,
      requirements,
      pythonIn(folder),
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-compile',
      '-r',
      'requirements.txt',
    );
    return pythonIn(folder);
  }
  if (!named && !usesUv) return system;
  const folder = typeof options.virtualenv === 'string' ? options.virtualenv : '.venv';
  const remedy = usesUv ? 'uv sync' : `${system} -m venv ${folder} && ${folder}/bin/pip install -r requirements.txt`;
  return refuse(
    `the program's virtual environment ${folder} does not exist`,
    `In the program's folder, run: ${remedy}`,
  );
}

async function pythonCommand(setting: Setting): Promise<Command> {
  const file = await findPython(setting);
  const folder = dirname(file);
  const activated = folder !== '.' && {
    VIRTUAL_ENV: dirname(folder),
    PATH: folder + delimiter + setting.host.env.PATH,
  };
  const env = { PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8', GRPC_VERBOSITY: 'ERROR', ...activated };
  return { file, args: () => ['-c', PYTHON_LAUNCHER, setting.project.entry], env };
}

async function goCommand(setting: Setting): Promise<Command> {
  const { dir, root, options } = setting.project;
  if (typeof options.binary === 'string') {
    const file = resolve(root, options.binary);
    if (!existsSync(file)) refuse(`${options.binary} does not exist`, 'Build it, or remove "binary" from Pulumi.yaml.');
    setting.request.files.read(file);
    return { file, args: () => [], env: {} };
  }
  const name = createHash('sha256').update(dir).digest('hex').slice(0, 12);
  const file = join(setting.host.buildFolder(), WINDOWS ? `${name}.exe` : name);
  await runTool(setting, dir, 'go', 'build', '-o', file, '.');
  return { file, args: () => [], env: {} };
}

export function commandFor(setting: Setting): Promise<Command> {
  return { nodejs: nodeCommand, python: pythonCommand, go: goCommand }[setting.project.runtime](setting);
}
