import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../core/environment.js';

/** Nothing can listen on port 0. */
export const NO_STUB = '127.0.0.1:0';

/** What a program needs to start, to find its temporary folder, and to tune Go's runtime. */
const PASSED_ON =
  /^(PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|TMPDIR|TEMP|TMP|TZ|LANG|LC_\w+|(DY)?LD_LIBRARY_PATH|GOGC|GOMAXPROCS|GOMEMLIMIT)$/i;
const HOME_VARIABLES = ['HOME', 'USERPROFILE', 'APPDATA', 'LOCALAPPDATA', 'XDG_CONFIG_HOME'];
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'AWS_ENDPOINT_URL'];

/** An environment with no credentials. `stub` is where all HTTP requests go, as a host and a port on loopback. */
export function confinedEnvironment(env: Environment, stub: string): Environment {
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
