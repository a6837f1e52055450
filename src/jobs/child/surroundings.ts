/** Sets up what a job's process needs outside the program: its cache of providers, and its way to the server. */
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { basename, join, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { GATEWAY_FILE, type JobInput } from '../messages.js';

function linkFiles(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const link = entry.isDirectory() ? linkFiles : symlinkSync;
    link(join(from, entry.name), join(to, entry.name));
  }
}

/** provider-cache.ts says why a plan gets only links to the files. What other programs cache ends with the job. */
function linkCache({ job, cache: { packages, replies } }: JobInput, own: string): void {
  const folders = ['providers', 'downloads', 'checksums', 'schemas'].map((name) => join(packages, name));
  mkdirSync(own, { recursive: true });
  for (const folder of replies ? [...folders, replies] : folders) {
    const link = join(own, basename(folder));
    try {
      if (job.phase === 'apply') {
        mkdirSync(folder, { recursive: true });
        symlinkSync(folder, link, 'junction');
      } else linkFiles(folder, link);
    } catch {
      // Nothing may be cached yet, and Windows may refuse links. What is missing is downloaded again.
    }
  }
}

async function listenForGateway(): Promise<string> {
  const socket = resolve(GATEWAY_FILE);
  const relay = createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  return `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
}

/** Sets this process's variables, and gives the address at which it reaches the server. */
export async function settleIn(input: JobInput): Promise<string> {
  process.env.XDG_CACHE_HOME = resolve('cache');
  linkCache(input, resolve('cache/drystone'));
  return input.url ?? (process.env.HTTPS_PROXY = await listenForGateway());
}
