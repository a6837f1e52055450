/** `drystone server --demo`: a server with example projects, of which nothing is real and nothing is kept. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startServer, type ServerOptions } from '../server/index.js';
import { cannotUse } from '../server/options.js';
import { makeDataFolder } from '../server/storage.js';
import { addExamples } from './examples.js';

export type DemoOptions = Omit<ServerOptions, 'data'> & {
  /** An empty or new folder to work in. A temporary one if left out. */
  readonly data?: string | undefined;
};

function refuseFlags(options: DemoOptions): void {
  const { host, url, database, tlsCert, tlsKey, trustProxy, publicMetrics, allowNetwork, runner } = options;
  const given = Object.entries({
    '--host': host,
    '--url': url,
    '--database': database,
    '--tls-cert': tlsCert,
    '--tls-key': tlsKey,
    '--trust-proxy': trustProxy?.[0],
    '--public-metrics': publicMetrics || undefined,
    '--allow-network': allowNetwork?.[0],
    '--no-runner': runner === false || undefined,
  }).find(([, value]) => value !== undefined);
  if (!given) return;
  const hint = 'Leave it out. For a server that others use, leave out --demo and give --data.';
  throw cannotUse(`the demo runs on this computer alone and has no passwords, so it cannot take ${given[0]}`, hint);
}

/** Gives a new folder, and a function that removes it and those above it that were made for it. */
function makeFolder(options: DemoOptions): [string, () => void] {
  const { data = tmpdir() } = options;
  const made: string[] = [];
  for (let folder = data; !existsSync(folder); folder = dirname(folder)) made.push(folder);
  makeDataFolder({ ...options, data });
  if (options.data !== undefined && readdirSync(data).length > 0) {
    throw cannotUse(`the demo needs an empty folder, and ${data} is in use`, 'Leave out --data, and it makes its own.');
  }
  const own = mkdtempSync(join(data, 'drystone-demo-'));
  function remove(): void {
    rmSync(own, { recursive: true, force: true, maxRetries: 3 });
    for (const folder of made.splice(0)) if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return [own, remove];
}

/** It ends when the signal is aborted. */
export async function runDemo(options: DemoOptions, say: (text: string) => void, signal: AbortSignal): Promise<void> {
  refuseFlags(options);
  const [data, removeFolder] = makeFolder(options);
  // A second Ctrl-C exits at once.
  process.once('exit', removeFolder);
  const stopped = signal.aborted || once(signal, 'abort');
  // These belong to a real server: its database, its master key and its single sign-on.
  const env = Object.fromEntries(Object.entries(options.env).filter(([name]) => !name.startsWith('DRYSTONE_')));
  const code = randomBytes(12).toString('base64url');
  try {
    const running = await startServer({ ...options, data, env, demo: { code } });
    try {
      say('Deploying the example projects to the sandbox. This needs no cloud account.');
      await addExamples(running.server, say, signal);
      say(`\nThe demo is ready. Open this link in a browser:\n\n  ${running.server.url}/demo#${code}\n`);
      say('Press Ctrl-C to stop it. Nothing is kept.');
      await stopped;
    } catch (thrown) {
      if (!signal.aborted) throw thrown;
    } finally {
      await running.close();
    }
  } finally {
    process.off('exit', removeFolder);
    removeFolder();
  }
}
