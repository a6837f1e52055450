// Real Terraform providers and OpenTofu, fenced in. They are Go programs, so the socket guard of the other tests does
// not hold them: each runs in a network namespace that has only loopback, where one can be made, and always with its
// look-ups switched off and a dead proxy for all that is not loopback.
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { ProviderContext } from '../../src/plugin/provider-contract.js';
import { projectFiles } from '../../src/project/project-files.js';
import { condaEnvironment } from './conda.js';

const RELAY = fileURLToPath(new URL('terraform-relay.cjs', import.meta.url));
const DEAD_END = '127.0.0.1:9';
const NAMESPACES = [
  { make: ['--net'], enter: ['--net'] },
  { make: ['--map-root-user', '--net'], enter: ['--user', '--preserve-credentials', '--net'] },
];

/** Settings that keep the aws provider on moto, whose address it takes from AWS_ENDPOINT_URL. */
export const AWS_SETTINGS = {
  region: 'us-east-1',
  skip_metadata_api_check: true,
  skip_credentials_validation: true,
  skip_requesting_account_id: true,
  s3_use_path_style: true,
  // moto can fail its first requests to a service while it loads it.
  max_retries: 4,
};

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

async function openNamespace(folder: string) {
  const raise = 'ip link set lo up';
  const way = NAMESPACES.find(
    ({ make }) => spawnSync('unshare', [...make, 'sh', '-c', `${raise} && nsenter -V`]).status === 0,
  );
  if (!way) return { enter: [], admit: async () => {}, close: () => {} };

  const words = [...way.make, 'sh', '-c', `${raise} && exec "$0" "$1"`, process.execPath, RELAY];
  const relay = spawn('unshare', words, { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(relay.stdout, 'data');
  const servers: Server[] = [];
  const waiting: (() => void)[] = [];
  createInterface({ input: relay.stdout }).on('line', () => waiting.shift()?.());
  return {
    enter: ['nsenter', '--target', String(relay.pid), ...way.enter],
    async admit(port: number) {
      const path = join(folder, `${port}.sock`);
      const server = createServer((inner) => {
        const outer = connect({ host: '127.0.0.1', port });
        inner
          .on('error', () => outer.destroy())
          .pipe(outer.on('error', () => inner.destroy()))
          .pipe(inner);
      });
      servers.push(server.listen(path));
      relay.stdin.write(`${JSON.stringify({ port, path })}\n`);
      await new Promise<void>((resolve) => waiting.push(resolve));
    },
    close() {
      relay.stdin.end();
      for (const server of servers) server.close();
    },
  };
}

/** The name counts too, because the system uses a process id again. */
function stillRunning(pids: readonly number[]) {
  const listing = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'stat=', '-o', 'comm='], { encoding: 'utf8' });
  const alive = new Set(Array.from(listing.matchAll(/^ *(\d+) +[^Z ].*terraform-/gm), ([, pid]) => Number(pid)));
  return pids.filter((pid) => alive.has(pid));
}

/** Makes a mirror of the real providers. Give `env` to Drystone, and call `close` when done. */
export async function fenceProviders() {
  const prefix = await condaEnvironment();
  const folder = mkdtempSync(join(tmpdir(), 'drystone-tf-'));
  const namespace = await openNamespace(folder);
  const [mirror, home, pids] = ['mirror', 'home', 'pids'].map((name) => join(folder, name)) as [string, string, string];
  const stubs = join(folder, 'stubs');
  for (const path of [home, stubs, join(folder, 'confined')]) mkdirSync(path);
  const admitted = new Map<number, Promise<void>>();
  const admit = (port: number) => admitted.get(port) ?? admitted.set(port, namespace.admit(port)).get(port)!;
  const watcher = watch(stubs, (_, port) => {
    const file = join(stubs, port!);
    if (statSync(file, { throwIfNoEntry: false })?.size === 0)
      void admit(Number(port)).then(() => writeFileSync(file, 'admitted'));
  }).unref();
  const restraints = {
    HOME: home,
    HTTP_PROXY: `http://${DEAD_END}`,
    HTTPS_PROXY: `http://${DEAD_END}`,
    NO_PROXY: '127.0.0.1',
    GCE_METADATA_HOST: DEAD_END,
    AWS_EC2_METADATA_DISABLED: 'true',
    ARM_PROVIDER_ENHANCED_VALIDATION: 'false',
    CHECKPOINT_DISABLE: '1',
  };
  const fenced = (program: string) =>
    [
      '#!/bin/sh',
      `echo $$ >> ${quote(pids)}`,
      // Drystone has confined this process itself, which is what the test is about. It may reach its stub.
      'case "$HOME" in */drystone-no-home-*)',
      `  port="\${HTTPS_PROXY##*:}"; export -p > ${quote(join(folder, 'confined'))}/$$`,
      `  [ "$port" = 0 ] || { : > ${quote(stubs)}/$port; until [ -s ${quote(stubs)}/$port ]; do sleep 0.01; done; }`,
      `  exec ${[...namespace.enter, program].map(quote).join(' ')} "$@";;`,
      'esac',
      'unset http_proxy https_proxy no_proxy all_proxy ALL_PROXY',
      ...Object.entries(restraints).map(([name, value]) => `export ${name}=${quote(value)}`),
      `export AWS_ENDPOINT_URL="\${AWS_ENDPOINT_URL:-http://${DEAD_END}}"`,
      `exec ${[...namespace.enter, program].map(quote).join(' ')} "$@"\n`,
    ].join('\n');

  const installed = join(prefix, 'plugins', 'registry.terraform.io');
  for (const path of readdirSync(installed, { recursive: true, encoding: 'utf8' })) {
    if (!path.includes('terraform-provider-')) continue;
    const script = join(mirror, 'registry.opentofu.org', path);
    mkdirSync(dirname(script), { recursive: true });
    // A provider's schema is cached by its size and time. These are alike in every fence, so each is asked for once.
    writeFileSync(script, fenced(join(installed, path)).padEnd(8192), { mode: 0o755 });
    utimesSync(script, 0, 0);
  }
  mkdirSync(join(prefix, 'schemas'), { recursive: true });
  mkdirSync(join(folder, 'cache/drystone'), { recursive: true });
  symlinkSync(join(prefix, 'schemas'), join(folder, 'cache/drystone/schemas'));
  writeFileSync(join(folder, 'tofu'), fenced(join(prefix, 'bin', 'tofu')), { mode: 0o755 });
  writeFileSync(
    join(folder, 'tofurc'),
    `provider_installation {\n  filesystem_mirror {\n    path = "${mirror}"\n  }\n}\n`,
  );

  const env: Record<string, string | undefined> = {
    ...process.env,
    DRYSTONE_PROVIDER_MIRROR: mirror,
    XDG_CACHE_HOME: join(folder, 'cache'),
    TF_CLI_CONFIG_FILE: join(folder, 'tofurc'),
  };
  const started = () => (existsSync(pids) ? readFileSync(pids, 'utf8').trim().split('\n').map(Number) : []);
  return {
    env,
    tofuProgram: join(folder, 'tofu'),
    /** Lets the providers reach a server of the test's own. */
    admit: (url: string) => admit(Number(new URL(url).port)),
    /** The environment of a process as shell text, or undefined if Drystone did not confine it. */
    confined(pid: number) {
      const file = join(folder, 'confined', String(pid));
      return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    },
    /** The processes that were started through the mirror, in order. */
    started,
    running: () => stillRunning(started()),
    async tofu(dir: string, [command = '', ...words]: string[], ownEnv = env) {
      const options = { cwd: dir, env: ownEnv, maxBuffer: 2 ** 28 };
      const run = promisify(execFile)(join(folder, 'tofu'), [command, '-no-color', ...words], options);
      return (await run.catch(({ stdout, stderr }) => Promise.reject(new Error(`tofu ${command}: ${stderr}${stdout}`))))
        .stdout;
    },
    close() {
      watcher.close();
      namespace.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Fence = Awaited<ReturnType<typeof fenceProviders>>;

/** For a test that connects a provider by itself. */
export function providerContext(
  dir: string,
  env: Fence['env'],
  signal = new AbortController().signal,
): ProviderContext {
  const readStack = () => Promise.reject(new Error('There are no other stacks'));
  return { name: 'it', project: 'test', stack: 'dev', files: projectFiles(dir), env, readStack, signal };
}
