import { spawn, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** What Node and other programs need in order to run. A child inherits these, unless its own environment sets them. */
const INHERITED = /^(NODE_.*|PATH|PATHEXT|HOME|USERPROFILE|APPDATA|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG|TZ)$/i;

const children = new Set<ChildProcess>();

function killChildren(): void {
  for (const child of children) child.kill('SIGKILL');
}

/** The compiled `child/main.ts`, wherever this code runs from. */
function program(): string {
  const manifest = createRequire(import.meta.url).resolve('drystone/package.json');
  return join(dirname(manifest), 'dist/src/runner/child/main.js');
}

/** Starts a runner's process. It is killed when this one exits, and what it prints goes to standard error. */
export function spawnRunner(env: Environment): ChildProcess {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const child = spawn(process.execPath, [program(), String(process.pid)], {
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  });
  for (const output of [child.stdout, child.stderr]) {
    output?.setEncoding('utf8').on('data', (text: string) => process.stderr.write(text));
  }

  if (children.size === 0) process.on('exit', killChildren);
  children.add(child);
  const forget = (): void => {
    children.delete(child);
    if (children.size === 0) process.off('exit', killChildren);
  };
  return child.once('exit', forget).on('error', forget);
}
