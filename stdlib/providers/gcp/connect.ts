import { findCredentials, type Credentials } from '../../../src/cloud/google/credentials.js';
import { isLoopback, type Environment } from '../../../src/cloud/proxy.js';
import { SignInError } from '../../../src/cloud/token-cache.js';
import { ProviderError, type ConnectContext, type Connected } from '../../../src/plugin/index.js';
import { signInFailure } from './api/api-failure.js';
import { createClient, type Client } from './api/client.js';
import { findProject, projectInEnvironment } from './api/find-project.js';
import type { Settings } from './settings.js';

const SANDBOX_PROJECT = 'sandbox-project';

export async function connect({ config, env, sandboxUrl }: ConnectContext<Settings>): Promise<Connected<Client>> {
  if (sandboxUrl !== undefined) {
    const project = config.project ?? SANDBOX_PROJECT;
    return { client: createClient(project, sandboxUrl.replace(/\/+$/, ''), 'emulator', env), place: { project } };
  }

  const endpoint = config.endpoint === undefined ? undefined : checkedEndpoint(config.endpoint);
  const credentials = endpoint?.startsWith('http:') ? 'emulator' : await signIn(env);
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
    client: createClient(project, endpoint, credentials, env),
    identity: credentials === 'emulator' ? undefined : credentials.identity,
    place: endpoint === undefined ? { project } : { project, endpoint },
  };
}

function signIn(env: Environment): Promise<Credentials> {
  return findCredentials(env).catch((thrown: unknown) => {
    throw thrown instanceof SignInError ? signInFailure(thrown, false) : thrown;
  });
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
  if (url.protocol !== 'https:' && !isLoopback(url)) {
    throw new ProviderError('the endpoint would send your data over the network unencrypted', {
      ...where,
      hint: 'Start it with https://. Only an emulator on this computer may use http://.',
    });
  }
  return url.href.replace(/\/+$/, '');
}
