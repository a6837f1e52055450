import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';

/**
 * A provider does not notice that its parent is gone. This shell does: its input ends with Node, however Node ends.
 * It is started first and then told which process group to kill.
 */
const WATCHDOG = 'read group; read never; [ -n "$group" ] && kill -s KILL -- "-$group"; rm -rf -- "$1"';
/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_TEMP_FOLDER = 60;

export interface GuardedProcess {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  /** Settles, with how it ended, once the process is gone and cleaned up after. */
  readonly ended: Promise<string>;
  readonly kill: () => void;
  /** The watchdog waits for the end of this. A process that is given it keeps the provider alive past Node's end. */
  readonly lifeline: Writable | undefined;
}

/** Starts a provider that neither keeps Node alive nor outlives it, with a private folder for its socket. */
export function spawnGuarded(binary: string, cwd: string, env: NodeJS.ProcessEnv): GuardedProcess {
  // On Windows, Node puts each child that is not detached in a job that ends with it.
  const posix = process.platform !== 'win32';
  const base = posix && Buffer.byteLength(tmpdir()) > LONGEST_TEMP_FOLDER ? '/tmp' : tmpdir();
  const folder = mkdtempSync(join(base, 'drystone-'));
  const watchdog = posix
    ? spawn('/bin/sh', ['-c', WATCHDOG, 'drystone-watchdog', folder], {
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
        cwd: '/',
        env: { PATH: process.env['PATH'] },
      })
    : undefined;
  const child = spawn(binary, [], {
    cwd,
    detached: posix,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...env, PLUGIN_UNIX_SOCKET_DIR: folder },
    windowsHide: true,
  });
  watchdog?.stdin.on('error', () => undefined).write(`${child.pid ?? ''}\n`);
  for (const handle of [child, child.stdout, child.stderr, watchdog, watchdog?.stdin]) {
    (handle as Pick<Socket, 'unref'> | undefined)?.unref();
  }

  let running = child.pid !== undefined;
  const kill = (): void => {
    try {
      if (running) process.kill(posix ? -Number(child.pid) : Number(child.pid), 'SIGKILL');
    } catch {
      // It is gone already.
    }
  };
  watchdog?.once('error', kill);
  const ended = new Promise<string>((resolve) => {
    child.once('error', (thrown) => resolve(thrown.message));
    child.once('exit', (status, signal) => resolve(signal ? `signal ${signal}` : `exit status ${status}`));
  }).finally(() => {
    // This ends whatever the provider itself had started.
    kill();
    running = false;
    watchdog?.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });
  return { child, ended, kill, lifeline: watchdog?.stdin };
}
