import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Compute, gcpMetadata, GoogleAuth, type AuthClient, type JWTInput } from 'google-auth-library';
import type { Environment } from '../key-file.js';

const scopes = ['https://www.googleapis.com/auth/cloud-platform'];

function credentialsFile(env: Environment): string | undefined {
  const settings = process.platform === 'win32' ? env.APPDATA : env.HOME && join(env.HOME, '.config');
  const gcloud = env.CLOUDSDK_CONFIG || (settings && join(settings, 'gcloud'));
  const login = gcloud && join(gcloud, 'application_default_credentials.json');
  return env.GOOGLE_APPLICATION_CREDENTIALS || (login && existsSync(login) ? login : undefined);
}

/** Application Default Credentials in Google's order. The library's own search reads only `process.env`. */
async function findClient(env: Environment): Promise<AuthClient> {
  const file = credentialsFile(env);
  if (!file) {
    const detection = env.METADATA_SERVER_DETECTION || process.env.METADATA_SERVER_DETECTION;
    if (detection?.toLowerCase() !== 'none' && (await gcpMetadata.isAvailable())) return new Compute();
    throw new Error('no credentials were found');
  }
  try {
    const json = JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) as JWTInput;
    return new GoogleAuth({ scopes }).fromJSON(json);
  } catch {
    // The parser's message would quote the file, which holds a private key.
    throw new Error(`${file} is missing, or holds no key or sign-in`);
  }
}

/** It throws an `Error` that says why there are none. */
export async function googleHeaders(env: Environment): Promise<Record<string, string>> {
  const client = await findClient(env);
  if (env.GOOGLE_CLOUD_QUOTA_PROJECT) client.quotaProjectId = env.GOOGLE_CLOUD_QUOTA_PROJECT;
  return Object.fromEntries(await client.getRequestHeaders());
}
