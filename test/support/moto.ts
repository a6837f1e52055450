import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { condaEnvironment } from './conda.js';

/** Starts moto, an independent stand-in for AWS, on a free loopback port. Call `stop` when done. */
export async function startMoto() {
  const program = join(await condaEnvironment(), 'bin', 'moto_server');
  // With port 0 the system picks one, and the server prints it once it listens.
  const child = spawn(program, ['-H', '127.0.0.1', '-p', '0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);

  const url = await new Promise<string>((resolve, reject) => {
    let printed = '';
    const listen = (text: string) => {
      printed += text;
      const address = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(printed)?.[1];
      if (!address) return;
      // It logs every request, and would block on a full pipe.
      child.stderr.off('data', listen).resume();
      resolve(address);
    };
    child.stderr.setEncoding('utf8').on('data', listen);
    child.once('error', reject);
    child.once('close', (status) => reject(new Error(`moto_server ended with status ${status}:\n${printed}`)));
  });

  async function stop() {
    process.off('exit', kill);
    if (child.exitCode !== null || child.signalCode !== null) return;
    kill();
    await once(child, 'exit');
  }
  return { url, stop };
}
