/** Starts the processes of a job. Each has a folder of its own, and both end with the runner, however that ends. */
import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { guard } from '../providers/process/spawn-guarded.js';
import { confine, MANIFEST, type Confinement } from './isolation.js';
import { jobEnvironment } from './job-environment.js';
import type { RunnerOptions } from './options.js';

const KEPT_CHARACTERS = 4000;
/** A job exits when its input closes, and then stops the commands that it has started. */
const EXIT_SECONDS = 1;

export interface Launch {
  /** A file of the folder `child`. */
  readonly program: 'fetch' | 'main';
  /** Sent as the first line of standard input, since arguments and the environment are open to others. */
  readonly input: unknown;
  readonly trusted: boolean;
  /** Left out, it is not isolated. */
  readonly confinement?: Confinement | undefined;
  /** Puts what the process needs into its folder. */
  readonly prepare?: (folder: string) => void;
}

export interface JobProcess {
  readonly stdout: Readable;
  /** How it ended, and the start of its standard error, which may hold what the program has printed. */
  readonly ended: Promise<{ readonly how: string; readonly stderr: string }>;
  /** Asks it to stop safely. */
  readonly cancel: () => void;
  readonly kill: () => void;
}

export function startProcess(options: RunnerOptions, launch: Launch): JobProcess {
  const { program, input, trusted, confinement, prepare } = launch;
  const { child, ended, kill } = guard((folder, detached) => {
    for (const name of ['home', 'tmp']) mkdirSync(join(folder, name));
    prepare?.(folder);
    const script = join(dirname(MANIFEST), `dist/src/jobs/child/${program}.js`);
    const how = { cwd: folder, detached, env: jobEnvironment(options, folder, trusted), windowsHide: true };
    if (!confinement) return spawn(process.execPath, [script], how);
    const limits = confine(options, { ...confinement, writable: [...confinement.writable, folder] });
    return spawn('bwrap', [...limits, process.execPath, script], how);
  }, EXIT_SECONDS);
  child.ref();
  (child.stdout as Socket).ref();
  child.stdin.on('error', () => {}).write(`${JSON.stringify(input)}\n`);
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(0, KEPT_CHARACTERS)));
  return {
    stdout: child.stdout,
    // It fails if the job has left files that cannot be removed.
    ended: ended.catch(String).then((how) => ({ how, stderr })),
    cancel: () => child.stdin.write('cancel\n'),
    kill() {
      child.stdin.end();
      setTimeout(kill, EXIT_SECONDS * 1000).unref();
    },
  };
}
