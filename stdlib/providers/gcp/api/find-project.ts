import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Credentials } from '../../../../src/cloud/google/credentials.js';
import { gcloudFolder } from '../../../../src/cloud/google/sources.js';
import type { Environment } from '../../../../src/cloud/proxy.js';

export function projectInEnvironment(env: Environment): string | undefined {
  return env.GOOGLE_CLOUD_PROJECT || env.GCLOUD_PROJECT || env.CLOUDSDK_CORE_PROJECT || undefined;
}

export async function findProject(env: Environment, credentials: Credentials): Promise<string | undefined> {
  return (
    projectInEnvironment(env) ?? credentials.keyProject ?? (await gcloudProject(env)) ?? credentials.machineProject
  );
}

/** What `gcloud config set project` wrote. */
async function gcloudProject(env: Environment): Promise<string | undefined> {
  const folder = gcloudFolder(env);
  if (folder === undefined) return undefined;
  const read = (...path: string[]): Promise<string> => readFile(join(folder, ...path), 'utf8').catch(() => '');
  const active = env.CLOUDSDK_ACTIVE_CONFIG_NAME || (await read('active_config')).trim() || 'default';
  const sections = (await read('configurations', `config_${active}`)).split(/^(?=\[)/m);
  return sections.find((section) => section.startsWith('[core]'))?.match(/^project[ \t]*=[ \t]*(\S+)/m)?.[1];
}
