// A project, its state and its cloud. The cloud is served by this process, so it outlives every run that is killed.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, watch, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { memoryStorage, serveSandbox } from '../../src/providers/serve-sandbox.js';
import { openStore } from '../../src/deploy/storage/open-store.js';
import { emulator } from '../../stdlib/providers/aws/sandbox/index.js';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const PATIENCE_MS = 600_000;

/** Kill at the run's nth sign of life, after this many milliseconds. With none, a request's answer is never read. */
export interface Moment {
  sign: number;
  delay: number;
}

/** Passes connections on to a server on loopback, and tells of everything that a client sends. */
async function tap(target: string, onData: () => void) {
  const server = createServer({ noDelay: true }, (client) => {
    const onward = connect({ port: Number(new URL(target).port), host: '127.0.0.1', noDelay: true });
    client.on('data', onData).pipe(onward).pipe(client);
    client.on('error', () => onward.end());
    onward.on('error', () => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => void server.close() };
}

/** `s3` is the address of a server with a bucket named "state". Without it, state is local. */
export async function buildRig(s3: string | undefined) {
  const dir = mkdtempSync(join(tmpdir(), 'drystone-soak-'));
  const env = {
    PATH: process.env.PATH,
    HOME: join(dir, 'home'),
    NODE_OPTIONS: `--require ${JSON.stringify(pathOf('../support/loopback-only.cjs'))}`,
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    // A shared store needs a key that a team can share.
    DRYSTONE_PASSPHRASE: s3 && 'dummy passphrase',
  };
  let onSign = () => {};
  const cloud = memoryStorage();
  const served = await serveSandbox(emulator, cloud, { observe: () => onSign() });
  const tapped = s3 ? await tap(s3, () => onSign()) : undefined;
  const folder = randomUUID();
  const settingFor = (endpoint?: string) => (endpoint ? `s3://state/${folder}?endpoint=${endpoint}` : 'state');
  mkdirSync(join(dir, 'stacks'));
  writeFileSync(join(dir, 'stacks/dev.yaml'), `state: ${settingFor(tapped?.url)}\n`);
  const watchers = (s3 ? [] : ['locks', 'journal', 'snapshots']).map((name) => {
    mkdirSync(join(dir, 'state/dev', name), { recursive: true });
    return watch(join(dir, 'state/dev', name), () => onSign());
  });

  async function drystone(args: string[], moment?: Moment) {
    const child = spawn(process.execPath, [pathOf('../../bin/drystone.js'), ...args], {
      cwd: dir,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: PATIENCE_MS,
    });
    let signs = 0;
    onSign = () => {
      if (signs++ !== moment?.sign) return;
      if (moment.delay === 0) child.kill('SIGKILL');
      else setTimeout(() => child.kill('SIGKILL'), moment.delay);
    };
    const [stdout, stderr, [status, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    onSign = () => {};
    return { status: status as number | null, killed: signal === 'SIGKILL', signs, output: stdout + stderr };
  }

  function close() {
    for (const open of [...watchers, tapped]) open?.close();
    return served.close();
  }
  const { store } = openStore({ text: settingFor(s3) }, { dir, name: 'dev', env });
  return { dir, cloud, endpoint: served.url, store, drystone, close };
}
