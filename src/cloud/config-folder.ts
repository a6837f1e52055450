import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../core/environment.js';

export function userConfigFolder(env: Environment): string {
  const base = env.XDG_CONFIG_HOME || (process.platform === 'win32' && env.APPDATA);
  return join(base || join(env.HOME || homedir(), '.config'), 'drystone');
}
