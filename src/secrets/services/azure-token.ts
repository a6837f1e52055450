import type * as Identity from '@azure/identity';
import type { Environment } from '../key-file.js';

type Candidate = readonly [group: 'prod' | 'dev', name: string, make: () => Identity.TokenCredential | undefined];

/** The order of DefaultAzureCredential, which is not used because it reads only the process's own environment. */
function candidates(sdk: typeof Identity, env: Environment): Candidate[] {
  const [tenantId, clientId] = [env.AZURE_TENANT_ID || undefined, env.AZURE_CLIENT_ID || undefined];
  const { AZURE_CLIENT_SECRET: secret, AZURE_CLIENT_CERTIFICATE_PATH: certificatePath } = env;
  const { AZURE_FEDERATED_TOKEN_FILE: tokenFilePath } = env;
  const options = { authorityHost: env.AZURE_AUTHORITY_HOST || undefined };

  function application(): Identity.TokenCredential | undefined {
    if (!tenantId || !clientId) return undefined;
    if (secret) return new sdk.ClientSecretCredential(tenantId, clientId, secret, options);
    if (!certificatePath) return undefined;
    const certificate = { certificatePath, certificatePassword: env.AZURE_CLIENT_CERTIFICATE_PASSWORD };
    return new sdk.ClientCertificateCredential(tenantId, clientId, certificate, options);
  }
  const workload = (): Identity.TokenCredential | undefined =>
    tenantId && clientId && tokenFilePath
      ? new sdk.WorkloadIdentityCredential({ tenantId, clientId, tokenFilePath, ...options })
      : undefined;
  // Without the probe, a computer outside Azure waits through every retry before the next source is tried.
  const machine = { clientId, sendProbeRequest: true };
  return [
    ['prod', 'environmentcredential', application],
    ['prod', 'workloadidentitycredential', workload],
    ['prod', 'managedidentitycredential', () => new sdk.ManagedIdentityCredential(machine)],
    ['dev', 'azureclicredential', () => new sdk.AzureCliCredential({ tenantId })],
    ['dev', 'azurepowershellcredential', () => new sdk.AzurePowerShellCredential({ tenantId })],
    ['dev', 'azuredeveloperclicredential', () => new sdk.AzureDeveloperCliCredential({ tenantId })],
  ];
}

/** Undefined if there are no credentials. It throws if there are some, and they do not work. */
export async function azureToken(scope: string, env: Environment): Promise<string | undefined> {
  // A limit that was put on the whole process holds even for a caller that brings its own environment.
  const choice = (env.AZURE_TOKEN_CREDENTIALS || process.env.AZURE_TOKEN_CREDENTIALS)?.trim().toLowerCase();
  const sdk = await import('@azure/identity');
  const chain = candidates(sdk, env)
    .filter(([group, name]) => !choice || choice === group || choice === name)
    .flatMap(([, , make]) => make() ?? []);
  if (chain.length === 0) return undefined;
  try {
    return (await new sdk.ChainedTokenCredential(...chain).getToken(scope)).token;
  } catch (thrown) {
    if (/^(AggregateAuthentication|CredentialUnavailable)Error$/.test((thrown as Error).name)) return undefined;
    throw thrown;
  }
}
