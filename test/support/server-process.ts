// Servers and runners as processes of their own, for the soak and the benchmark.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
export const DRYSTONE = pathOf('../../bin/drystone.js');

/** An empty home, and no way off this computer. */
export const closedEnvironment = (dir: string) => ({
  PATH: process.env.PATH,
  HOME: join(dir, 'home'),
  NODE_OPTIONS: `--require ${JSON.stringify(pathOf('loopback-only.cjs'))}`,
  AWS_EC2_METADATA_DISABLED: 'true',
});

export async function operatorToken(data: string, env: NodeJS.ProcessEnv) {
  const { stdout } = await promisify(execFile)(process.execPath, [DRYSTONE, 'server', 'token', '--data', data], {
    env,
  });
  return stdout.trim();
}

/** Starts Node with these arguments, and waits until it has printed `ready`. It ends with this process. */
export async function startProcess(
  args: string[],
  env: NodeJS.ProcessEnv,
  ready: string,
  onError?: (line: string) => void,
) {
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const end = () => child.kill('SIGKILL');
  process.once('exit', end);
  const ended = once(child, 'exit').then(() => void process.off('exit', end));
  await new Promise<void>((resolve, reject) => {
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        printed = (printed + text).slice(-100_000);
        for (const line of text.match(/^\{"level":[56]0.*/gm) ?? []) onError?.(line);
        if (text.includes(ready)) resolve();
      });
    }
    void ended.then(() => reject(new Error(`${args.join(' ')} ended:\n${printed}`)));
  });
  return { pid: child.pid!, kill: () => (end(), ended) };
}
