import { spawn, type ChildProcess, type ChildProcessByStdio } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A provider does not notice when its parent dies, so this shell script kills it then. The script first reads the id
 * of the provider's process group. It then waits for its standard input to close, which happens however Node ends.
 */
const WATCHDOG =
  'read group; read never; [ "$2" = 0 ] || sleep "$2"; [ -n "$group" ] && kill -s KILL -- "-$group"; rm -rf -- "$1"';
/** The path of a Unix socket is limited to about 100 bytes, so its folder must be short. */
const MAX_TEMP_FOLDER_BYTES = 60;

export interface GuardedProcess<Child = ChildProcessByStdio<null, Readable, Readable>> {
  readonly child: Child;
  /** Resolves to a text such as "exit status 1" once the process has ended and its socket folder is removed. */
  readonly ended: Promise<string>;
  readonly kill: () => void;
  /** The watchdog's standard input. Another process that inherits it keeps the provider alive after Node has ended. */
  readonly lifeline: Writable | undefined;
}

/** Makes a folder that only this user can enter, with a path that is short enough for a socket. */
export function privateFolder(): string {
  const isTooLong = process.platform !== 'win32' && Buffer.byteLength(tmpdir()) > MAX_TEMP_FOLDER_BYTES;
  return mkdtempSync(join(isTooLong ? '/tmp' : tmpdir(), 'drystone-'));
}

/**
 * Starts a provider that neither keeps Node alive nor outlives it, with a private folder for its socket.
 *
 * The provider gets a process group of its own, so that Ctrl-C does not reach it and one signal kills all that it has
 * started. The price is the terminal: only the foreground process group may read from that.
 */
export function spawnGuarded(
  binary: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  args: readonly string[] = [],
): GuardedProcess {
  return guard((folder, detached) =>
    spawn(binary, args, {
      cwd,
      detached,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { ...env, PLUGIN_UNIX_SOCKET_DIR: folder },
      windowsHide: true,
    }),
  );
}

/**
 * Guards the process that `start` spawns. `start` gets a private folder, and the option `detached` to spawn with.
 * `graceSeconds` is for a group that ends by itself, and must first stop programs that are outside it.
 */
export function guard<Child extends ChildProcess>(
  start: (folder: string, detached: boolean) => Child,
  graceSeconds = 0,
): GuardedProcess<Child> {
  // On Windows, Node puts each child that is not detached in a job that ends with it.
  const posix = process.platform !== 'win32';
  const folder = privateFolder();
  const watchdog = posix
    ? spawn('/bin/sh', ['-c', WATCHDOG, 'drystone-watchdog', folder, String(graceSeconds)], {
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
        cwd: '/',
        env: { PATH: process.env['PATH'] },
      })
    : undefined;
  let child: Child;
  try {
    child = start(folder, posix);
  } catch (thrown) {
    watchdog?.stdin.end();
    throw thrown;
  }
  watchdog?.stdin.on('error', () => undefined).write(`${child.pid ?? ''}\n`);
  for (const handle of [child, child.stdout, child.stderr, watchdog, watchdog?.stdin]) {
    (handle as Pick<Socket, 'unref'> | undefined)?.unref();
  }

  let running = child.pid !== undefined;
  const kill = (): void => {
    try {
      if (running) process.kill(posix ? -Number(child.pid) : Number(child.pid), 'SIGKILL');
    } catch {
      // It has already ended.
    }
  };
  watchdog?.once('error', kill);
  const ended = new Promise<string>((resolve) => {
    child.once('error', (thrown) => resolve(thrown.message));
    child.once('exit', (status, signal) => resolve(signal ? `signal ${signal}` : `exit status ${status}`));
  }).finally(async () => {
    if (graceSeconds > 0 && child.exitCode !== 0) await sleep(graceSeconds * 1000);
    // This kills any processes that the provider started.
    kill();
    running = false;
    watchdog?.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });
  return { child, ended, kill, lifeline: watchdog?.stdin };
}
