import { spawn, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Environment } from '../core/environment.js';
import { withoutServerVariables } from '../core/server-variables.js';
import { relayOutput, SECRETS_FD } from './relay-output.js';

/** What Node and other programs need in order to run. A child inherits these, unless its own environment sets them. */
const INHERITED = /^(NODE_.*|PATH|PATHEXT|HOME|USERPROFILE|APPDATA|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG|TZ)$/i;
/** How to reach the machine's own cloud identity, and the limits on that. Sign-in reads these from the process too. */
const OF_MACHINE =
  /^(AWS_(CONTAINER|EC2_METADATA)_.*|AZURE_(TOKEN_CREDENTIALS|CONFIG_DIR|POD_IDENTITY_.*)|(IDENTITY|IMDS|MSI)_.*|GCE_METADATA_.*|METADATA_SERVER_DETECTION|(HTTPS?|NO)_PROXY)$/i;

/** The compiled `child/main.ts`. It is found from the package's root, since this code may run from a bundle. */
function program(): string {
  const manifest = createRequire(import.meta.url).resolve('drystone/package.json');
  return join(dirname(manifest), 'dist/src/runner/child/main.js');
}

/** Starts a runner's process. It ends when this one does, and what it prints goes to standard error. */
export function spawnRunner(env: Environment): ChildProcess {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name) || OF_MACHINE.test(name));
  const child = spawn(process.execPath, [program(), String(process.pid)], {
    env: { ...Object.fromEntries(inherited), ...withoutServerVariables(env) },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'pipe'],
    serialization: 'advanced',
    windowsHide: true,
  });
  // There are no pipes if the process could not start.
  if (child.stdout && child.stderr) relayOutput([child.stdout, child.stderr], child.stdio[SECRETS_FD] as Duplex);
  return child;
}
