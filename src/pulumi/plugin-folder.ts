import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../core/environment.js';

/** Where Pulumi keeps its plugins, each in a folder such as `resource-acme-v1.2.0`. */
export function pluginFolder(env: Environment): string {
  return resolve(env['PULUMI_HOME'] || join(env['HOME'] || homedir(), '.pulumi'), 'plugins');
}

export const PACKAGE_NAME = /^[A-Za-z][\w-]*$/;
