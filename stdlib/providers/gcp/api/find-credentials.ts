import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AuthClient, JWTInput } from 'google-auth-library';
import { ProviderError } from '../../../../src/plugin/index.js';
import { SIGN_IN } from './api-failure.js';
import { findMetadataServer } from './find-metadata-server.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Credentials {
  /** The project that a key file names. */
  readonly keyProject?: string | undefined;
  /** The project of the Google Cloud machine whose identity this is. */
  readonly machineProject?: string | undefined;
  /** Gets a new token whenever the last is about to expire. */
  headers(): Promise<Record<string, string>>;
}

/**
 * Application Default Credentials, in Google's order. The library's own search is not used because it reads
 * `process.env` and not the environment of this run.
 */
export async function findCredentials(env: Environment): Promise<Credentials> {
  const file = env.GOOGLE_APPLICATION_CREDENTIALS || gcloudLogin(env);
  const source = file ? await fromFile(file) : await fromMetadataServer(env);
  if (!source)
    throw new ProviderError('no Google Cloud credentials were found', { code: 'no-credentials', hint: SIGN_IN });

  const { auth, ...projects } = source;
  if (env.GOOGLE_CLOUD_QUOTA_PROJECT) auth.quotaProjectId = env.GOOGLE_CLOUD_QUOTA_PROJECT;
  return {
    ...projects,
    async headers() {
      try {
        return Object.fromEntries(await auth.getRequestHeaders());
      } catch (thrown) {
        throw signInFailure(thrown, file ? `the credentials in ${file}` : 'this machine’s credentials');
      }
    },
  };
}

export function gcloudFolder(env: Environment): string | undefined {
  if (env.CLOUDSDK_CONFIG) return env.CLOUDSDK_CONFIG;
  if (process.platform === 'win32') return env.APPDATA ? join(env.APPDATA, 'gcloud') : undefined;
  return env.HOME ? join(env.HOME, '.config', 'gcloud') : undefined;
}

function gcloudLogin(env: Environment): string | undefined {
  const folder = gcloudFolder(env);
  const file = folder && join(folder, 'application_default_credentials.json');
  return file && existsSync(file) ? file : undefined;
}

type Source = Omit<Credentials, 'headers'> & { readonly auth: AuthClient };

async function fromFile(file: string): Promise<Source> {
  const unusable = (why: string): ProviderError =>
    new ProviderError(`the Google Cloud credentials file ${file} ${why}`, { code: 'no-credentials', hint: SIGN_IN });
  const text = await readFile(file, 'utf8').catch(() => Promise.reject(unusable('is missing or cannot be read')));
  const { GoogleAuth } = await import('google-auth-library');
  try {
    const json = JSON.parse(text.replace(/^\uFEFF/, '')) as JWTInput;
    const auth = new GoogleAuth({ scopes: ['https://www.googleapis.com/auth/cloud-platform'] }).fromJSON(json);
    return { auth, keyProject: json.project_id };
  } catch {
    // The parser's message would quote the file, which holds a private key.
    throw unusable('does not hold a key or a sign-in');
  }
}

async function fromMetadataServer(env: Environment): Promise<Source | undefined> {
  const server = await findMetadataServer(env);
  if (!server) return undefined;
  const auth = new (await import('google-auth-library')).OAuth2Client();
  auth.refreshHandler = server.token;
  return { auth, machineProject: server.project };
}

function signInFailure(thrown: unknown, source: string): ProviderError {
  const { code } = thrown as { code?: unknown };
  if (typeof code === 'string' && /^E[A-Z_]+$/.test(code) && !code.startsWith('ERR_')) {
    return new ProviderError(`Google’s sign-in service cannot be reached (${code})`, {
      hint: 'Check the network connection and run it again.',
    });
  }
  return new ProviderError(`signing in to Google Cloud with ${source} failed; they may have expired or been revoked`, {
    code: 'no-credentials',
    hint: SIGN_IN,
  });
}
