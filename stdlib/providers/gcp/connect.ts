import { ProviderError, type ConnectContext, type Connected } from '../../../src/plugin/index.js';
import { createClient, type Client } from './api/client.js';
import { findCredentials } from './api/find-credentials.js';
import { findProject, projectInEnvironment } from './api/find-project.js';
import type { Settings } from './settings.js';

const SANDBOX_PROJECT = 'sandbox-project';

export async function connect({ config, env, sandboxUrl }: ConnectContext<Settings>): Promise<Connected<Client>> {
  if (sandboxUrl !== undefined) {
    const project = config.project ?? SANDBOX_PROJECT;
    return { client: createClient(project, sandboxUrl.replace(/\/+$/, ''), 'emulator'), place: { project } };
  }

  const endpoint = config.endpoint === undefined ? undefined : checkedEndpoint(config.endpoint);
  const credentials = endpoint?.startsWith('http:') ? 'emulator' : await findCredentials(env);
  const project =
    config.project ?? (credentials === 'emulator' ? projectInEnvironment(env) : await findProject(env, credentials));
  if (project === undefined) {
    throw new ProviderError('no Google Cloud project is chosen', {
      code: 'invalid-value',
      path: ['project'],
      hint: 'Set "project" under the provider’s config, or set GOOGLE_CLOUD_PROJECT.',
    });
  }
  return {
    client: createClient(project, endpoint, credentials),
    place: endpoint === undefined ? { project } : { project, endpoint },
  };
}

function checkedEndpoint(text: string): string {
  const where = { code: 'invalid-value', path: ['endpoint'] } as const;
  if (!URL.canParse(text)) {
    throw new ProviderError('the endpoint is not a web address', {
      ...where,
      hint: 'Write it like https://google.example.com, or leave it out.',
    });
  }
  const url = new URL(text);
  if (url.protocol !== 'https:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new ProviderError('the endpoint would send your data over the network unencrypted', {
      ...where,
      hint: 'Start it with https://. Only an emulator on this computer may use http://.',
    });
  }
  return url.href.replace(/\/+$/, '');
}
