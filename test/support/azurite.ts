import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { npmTool } from './npm-tools.js';

/** Starts Azurite's blob service on a free loopback port, with one dummy account. Call `stop` when done. */
export async function startAzurite() {
  const account = 'dummy';
  const key = Buffer.from('a dummy key for the tests').toString('base64');
  const flags = [
    '--blobHost',
    '127.0.0.1',
    '--blobPort',
    '0',
    '--inMemoryPersistence',
    '--disableTelemetry',
    '--skipApiVersionCheck',
    '--silent',
  ];
  const child = spawn(process.execPath, [await npmTool('azurite-blob'), ...flags], {
    cwd: tmpdir(),
    env: { ...process.env, AZURITE_ACCOUNTS: `${account}:${key}` },
  });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);

  const url = await new Promise<string>((resolve, reject) => {
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        printed += text;
        const address = /listens on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(printed)?.[1];
        if (address) resolve(address);
      });
    }
    child.once('error', reject).once('close', () => reject(new Error(`Azurite ended:\n${printed}`)));
  });

  async function stop() {
    process.off('exit', kill);
    if (child.exitCode !== null || child.signalCode !== null) return;
    kill();
    await once(child, 'exit');
  }
  return { url, account, key, stop };
}
