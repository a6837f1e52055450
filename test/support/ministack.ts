import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pythonEnvironment } from './conda.js';

// Its start-up hooks clean up Docker containers and open further ports, so only its requests are served.
const SERVER = `
import asyncio, socket
from hypercorn.asyncio import serve
from hypercorn.config import Config
from ministack.app import app

async def requests_only(scope, receive, send):
    if scope["type"] == "http":
        await app(scope, receive, send)

listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
config = Config()
config.bind = [f"fd://{listener.detach()}"]
asyncio.run(serve(requests_only, config))
`;

/** Starts ministack, an independent stand-in for AWS that has Cloud Control, on a free loopback port. */
export async function startMinistack() {
  const python = join(await pythonEnvironment('ministack==1.5.33'), 'bin', 'python');
  const home = mkdtempSync(join(tmpdir(), 'ministack-'));
  const env = { HOME: home, TMPDIR: home, DOCKER_HOST: `unix://${home}/no-docker`, LOG_LEVEL: 'ERROR' };
  const child = spawn(python, ['-c', SERVER], { env, cwd: home, stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let printed = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (printed = (printed + text).slice(-4000)));

  const port = await new Promise<string>((resolve, reject) => {
    child.stdout.setEncoding('utf8').once('data', (text: string) => resolve(text.trim()));
    child.once('error', reject);
    child.once('close', (status) => reject(new Error(`ministack ended with status ${status}:\n${printed}`)));
  });

  async function stop() {
    process.off('exit', kill);
    if (child.exitCode === null && child.signalCode === null && kill()) await once(child, 'exit');
    rmSync(home, { recursive: true, force: true });
  }
  return { url: `http://127.0.0.1:${port}`, stop };
}
