import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../core/environment.js';

/** The cache that all projects share. Everything in it can be downloaded or computed again. */
export function cacheFolder(env: Environment): string {
  return resolve(env['XDG_CACHE_HOME'] || join(env['HOME'] || homedir(), '.cache'), 'drystone');
}
