/** Hands a job's OIDC tokens to providers and commands, in the files and variables that each cloud's tools read. */
import { mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Redactor } from '../../core/redaction.js';
import { secret } from '../../core/value.js';
import { retrying, ServerError } from './client.js';
import type { CloudIdentity, CloudTokens } from './protocol.js';

type Variables = Record<string, string>;

/** These would win over the token, so that a preview could act as someone other than its read-only identity. */
const RIVALS = {
  aws: 'AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE AWS_DEFAULT_PROFILE',
  azure: `AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PATH ARM_CLIENT_SECRET ARM_CLIENT_SECRET_FILE_PATH
    ARM_CLIENT_CERTIFICATE ARM_CLIENT_CERTIFICATE_PATH ARM_CLIENT_ID_FILE_PATH ARM_OIDC_TOKEN`,
  google: 'GOOGLE_CREDENTIALS GOOGLE_OAUTH_ACCESS_TOKEN GOOGLE_CLOUD_KEYFILE_JSON GCLOUD_KEYFILE_JSON',
};

const without = (cloud: keyof CloudIdentity): Variables =>
  Object.fromEntries(RIVALS[cloud].split(/\s+/).map((name) => [name, '']));

function awsVariables({ role }: NonNullable<CloudIdentity['aws']>, file: string, run: number | undefined): Variables {
  const session = run === undefined ? 'drystone' : `drystone-run-${run}`;
  return { ...without('aws'), AWS_ROLE_ARN: role, AWS_WEB_IDENTITY_TOKEN_FILE: file, AWS_ROLE_SESSION_NAME: session };
}

function azureVariables(
  { tenant, client, subscription }: NonNullable<CloudIdentity['azure']>,
  file: string,
): Variables {
  return {
    ...without('azure'),
    AZURE_TENANT_ID: tenant,
    AZURE_CLIENT_ID: client,
    AZURE_FEDERATED_TOKEN_FILE: file,
    ARM_USE_OIDC: 'true',
    ARM_TENANT_ID: tenant,
    ARM_CLIENT_ID: client,
    ARM_OIDC_TOKEN_FILE_PATH: file,
    ...(subscription && { AZURE_SUBSCRIPTION_ID: subscription, ARM_SUBSCRIPTION_ID: subscription }),
  };
}

function googleVariables({ provider, serviceAccount }: NonNullable<CloudIdentity['google']>, file: string): Variables {
  const accounts = 'https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts';
  const credentials = {
    type: 'external_account',
    audience: `//iam.googleapis.com/${provider}`,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: 'https://sts.googleapis.com/v1/token',
    credential_source: { file },
    service_account_impersonation_url: serviceAccount && `${accounts}/${serviceAccount}:generateAccessToken`,
  };
  const path = `${file}.json`;
  writeFileSync(path, JSON.stringify(credentials));
  return { ...without('google'), GOOGLE_APPLICATION_CREDENTIALS: path, CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: path };
}

interface Session {
  readonly variables: Variables;
  /** Teaches the redactor every token, also those that are yet to come. */
  hideFrom(redactor: Redactor): void;
}

/** The files are in the job's temporary folder, which goes with the job. */
async function startSession(fetchTokens: () => Promise<CloudTokens>): Promise<Session> {
  const first = await retrying(fetchTokens);
  const folder = mkdtempSync(join(tmpdir(), 'drystone-identity-'));
  const redactors = new Set<Redactor>();
  const issued: string[] = [];

  function store({ tokens }: CloudTokens): void {
    for (const [cloud, token] of Object.entries(tokens)) {
      issued.push(token);
      for (const redactor of redactors) redactor.learn(secret(token));
      // A provider may read the file at any moment.
      writeFileSync(join(folder, 'new'), token, { mode: 0o600 });
      renameSync(join(folder, 'new'), join(folder, cloud));
    }
  }
  store(first);
  const timer = setInterval(() => {
    fetchTokens()
      .then(store)
      .catch((thrown: unknown) => {
        // The job has ended. After any other failure, the tokens last until a later try.
        if (thrown instanceof ServerError && thrown.status === 401) clearInterval(timer);
      });
  }, first.renewSeconds * 1000).unref();

  const { aws, azure, google } = first.identity;
  return {
    variables: {
      ...(aws && awsVariables(aws, join(folder, 'aws'), first.run)),
      ...(azure && azureVariables(azure, join(folder, 'azure'))),
      ...(google && googleVariables(google, join(folder, 'google'))),
    },
    hideFrom(redactor) {
      if (!redactors.has(redactor)) redactor.learn(secret([...issued]));
      redactors.add(redactor);
    },
  };
}

const sessions = new Map<string, Promise<Session>>();

/** Calls with the same `key` share their files, which are renewed until the job ends. */
export async function identityVariables(
  key: string,
  fetchTokens: () => Promise<CloudTokens>,
  redactor: Redactor,
): Promise<Variables> {
  const starting = sessions.get(key) ?? startSession(fetchTokens);
  sessions.set(key, starting);
  const session = await starting.catch((thrown: unknown) => {
    sessions.delete(key);
    throw thrown;
  });
  session.hideFrom(redactor);
  return session.variables;
}
