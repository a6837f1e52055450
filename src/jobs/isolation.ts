/** Runs a job under bubblewrap, where it sees the system's programs, Drystone and its own folder, and nothing else. */
import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf } from '../core/diagnostic.js';
import type { RunnerOptions } from './options.js';
import { filesNamedIn, jobEnvironment } from './job-environment.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];
/** The rest of /etc may hold the settings of the server. */
const OF_ETC = `alternatives ld.so.cache localtime passwd group os-release
  hosts nsswitch.conf resolv.conf gai.conf services protocols
  ca-certificates ssl/certs ssl/cert.pem ssl/openssl.cnf pki/ca-trust pki/tls/certs`.split(/\s+/);
const APART = '--unshare-all --cap-drop ALL --die-with-parent --proc /proc --dev /dev --tmpfs /tmp'.split(' ');

export const MANIFEST = createRequire(import.meta.url).resolve('drystone/package.json');

function ownFiles(): string[] {
  const root = dirname(MANIFEST);
  const paths = [MANIFEST, join(root, 'dist'), join(root, 'schema'), process.execPath];
  paths.push(join(process.execPath, '../../lib'));
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder))
    paths.push(join(folder, 'node_modules'));
  return paths;
}

export interface Confinement {
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  /** False leaves the job a loopback of its own, and no other network. */
  readonly network: boolean;
}

/** The arguments of `bwrap` that come before the command. */
export function confine(options: RunnerOptions, { writable, readable, network }: Confinement): string[] {
  const mount = (how: string, paths: readonly string[]): string[] => paths.flatMap((path) => [how, path, path]);
  const shared = [...SYSTEM, ...OF_ETC.map((name) => `/etc/${name}`), ...ownFiles(), ...filesNamedIn(options.env)];
  // The data folder may lie inside one of those, and may hold some, as when Drystone is installed in it.
  const data = realpathSync(options.data);
  const inData = shared.filter((path) => path.startsWith(`${data}/`));
  return [
    ...APART,
    ...(network ? ['--share-net'] : []),
    ...mount('--ro-bind-try', shared),
    '--tmpfs',
    data,
    ...mount('--ro-bind-try', inData),
    ...mount('--ro-bind-try', readable),
    ...mount('--bind', writable),
    '--',
  ];
}

/** Why jobs cannot be isolated on this computer, or undefined if they can. */
export async function isolationProblem(options: RunnerOptions): Promise<string | undefined> {
  const words = [...confine(options, { writable: [], readable: [], network: false }), process.execPath, '--version'];
  try {
    await promisify(execFile)('bwrap', words, { env: jobEnvironment(options, '/tmp', false) });
    return undefined;
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return 'bubblewrap is not installed';
    return (thrown as { stderr?: string }).stderr?.trim() || messageOf(thrown);
  }
}
