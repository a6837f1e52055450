/** What keeps a provider's process away from credentials and services: its environment, and the calls that it may get. */
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../../core/environment.js';
import type { Method } from './messages.js';

export interface Confinement {
  /** Where all its HTTP requests go, as a host and a port on loopback. */
  readonly stub: string;
  /** Left out, it is never configured. */
  readonly configured?: {
    /** The data sources that it may read. */
    readonly lookups: ReadonlySet<string>;
    /** The import ids that it may be asked about, to learn the form of a right one. */
    readonly probes: Pick<ReadonlySet<string>, 'has'>;
  };
}

/** For a process that only describes its types and validates. Nothing can listen on port 0. */
export const UNCONFIGURED: Confinement = { stub: '127.0.0.1:0' };

/** What a program needs to start, to find its temporary folder, and to tune Go's runtime. */
const PASSED_ON =
  /^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|TMPDIR|TEMP|TMP|TZ|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|GOGC|GOMAXPROCS|GOMEMLIMIT)$/i;
const HOME_VARIABLES = ['HOME', 'USERPROFILE', 'APPDATA', 'LOCALAPPDATA', 'XDG_CONFIG_HOME'];
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'AWS_ENDPOINT_URL'];

export function confinedEnvironment(env: Environment, { stub }: Confinement): Environment {
  // This folder is never made, so it holds no profile, kubeconfig or token.
  const home = join(tmpdir(), `drystone-no-home-${randomUUID()}`);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
    ...Object.fromEntries(HOME_VARIABLES.map((name) => [name, home])),
    ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, `http://${stub}`])),
    // Clients of the metadata services pass the proxy by.
    AWS_EC2_METADATA_DISABLED: 'true',
    GCE_METADATA_HOST: stub,
    ARM_PROVIDER_ENHANCED_VALIDATION: 'false',
    CHECKPOINT_DISABLE: '1',
  };
}

export function mayCall({ configured }: Confinement, method: Method, request: object): boolean {
  const { type = '', id = '' } = request as { readonly type?: string; readonly id?: string };
  if (method === 'apply' || method === 'read') return false;
  if (method === 'import') return configured?.probes.has(id) === true;
  if (method === 'readData') return configured?.lookups.has(type) === true;
  return configured !== undefined || (method !== 'configure' && method !== 'plan');
}
