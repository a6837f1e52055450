import type * as Identity from '@azure/identity';
import { ProviderError } from '../../../../src/plugin/index.js';
import type { Environment } from './default-subscription.js';
import { failureOf } from './failure.js';

export const SIGN_IN_HINT =
  'Run "az login". On a server, set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET instead.';

interface SignIn {
  readonly env: Environment;
  readonly subscription: string;
  readonly endpoint: string;
  readonly signal: AbortSignal;
}

interface Source {
  /** The values of AZURE_TOKEN_CREDENTIALS that choose it, in lower case. */
  readonly chosenBy: readonly string[];
  /** Undefined if the environment does not set it up. */
  make(sdk: typeof Identity, signIn: SignIn): Identity.TokenCredential | undefined;
}

// The order of DefaultAzureCredential. That class reads only the process's own environment, so it is not used.
const SOURCES: readonly Source[] = [
  {
    chosenBy: ['prod', 'environmentcredential'],
    make(sdk, { env }) {
      const { AZURE_TENANT_ID: tenant, AZURE_CLIENT_ID: client, AZURE_CLIENT_SECRET: secret } = env;
      const { AZURE_CLIENT_CERTIFICATE_PATH: certificatePath } = env;
      const options = { authorityHost: env.AZURE_AUTHORITY_HOST };
      if (!tenant || !client) return undefined;
      if (secret) return new sdk.ClientSecretCredential(tenant, client, secret, options);
      if (!certificatePath) return undefined;
      const certificate = { certificatePath, certificatePassword: env.AZURE_CLIENT_CERTIFICATE_PASSWORD };
      const sendCertificateChain = /^(true|1)$/i.test(env.AZURE_CLIENT_SEND_CERTIFICATE_CHAIN ?? '');
      return new sdk.ClientCertificateCredential(tenant, client, certificate, { ...options, sendCertificateChain });
    },
  },
  {
    chosenBy: ['prod', 'workloadidentitycredential'],
    make(sdk, { env }) {
      const { AZURE_TENANT_ID: tenantId, AZURE_CLIENT_ID: clientId, AZURE_FEDERATED_TOKEN_FILE: tokenFilePath } = env;
      if (!tenantId || !clientId || !tokenFilePath) return undefined;
      const authorityHost = env.AZURE_AUTHORITY_HOST;
      return new sdk.WorkloadIdentityCredential({ tenantId, clientId, tokenFilePath, authorityHost });
    },
  },
  {
    chosenBy: ['prod', 'managedidentitycredential'],
    make(sdk, { env }) {
      // Without the probe, a computer outside Azure waits through every retry before the next source is tried.
      const options = { clientId: env.AZURE_CLIENT_ID || undefined, sendProbeRequest: true };
      return new sdk.ManagedIdentityCredential(options);
    },
  },
  {
    chosenBy: ['dev', 'azureclicredential'],
    make: (sdk, { subscription }) => new sdk.AzureCliCredential({ subscription }),
  },
  {
    chosenBy: ['dev', 'azurepowershellcredential'],
    make: (sdk, { env }) => new sdk.AzurePowerShellCredential({ tenantId: env.AZURE_TENANT_ID || undefined }),
  },
  {
    chosenBy: ['dev', 'azuredeveloperclicredential'],
    make: (sdk, { env }) => new sdk.AzureDeveloperCliCredential({ tenantId: env.AZURE_TENANT_ID || undefined }),
  },
];

function chosenSources(env: Environment): readonly Source[] {
  // A limit that was put on the whole process holds even for a caller that brings its own environment.
  const choice = (env.AZURE_TOKEN_CREDENTIALS || process.env.AZURE_TOKEN_CREDENTIALS)?.trim();
  if (!choice) return SOURCES;
  const sources = SOURCES.filter(({ chosenBy }) => chosenBy.includes(choice.toLowerCase()));
  if (sources.length > 0) return sources;
  throw new ProviderError(`AZURE_TOKEN_CREDENTIALS is "${choice}", which is no way to sign in that Drystone knows`, {
    code: 'no-credentials',
    hint: 'Unset it, or set it to dev, prod, or a name such as AzureCliCredential.',
  });
}

function explainSignIn(thrown: unknown): ProviderError {
  const nothingFound =
    thrown instanceof Error && /^(AggregateAuthentication|CredentialUnavailable)Error$/.test(thrown.name);
  const message = nothingFound
    ? 'no Azure credentials were found, or they have expired'
    : `could not sign in to Azure: ${failureOf(thrown).message.split(/\r?\n| Trace ID:/)[0]}`;
  return new ProviderError(message, { code: 'no-credentials', hint: SIGN_IN_HINT });
}

function chainOf(sdk: typeof Identity, sources: readonly Source[], request: SignIn): Identity.TokenCredential {
  const credentials = sources.flatMap((source) => source.make(sdk, request) ?? []);
  if (credentials.length === 0) throw new sdk.CredentialUnavailableError('The environment sets up no credential.');
  return new sdk.ChainedTokenCredential(...credentials);
}

/** Gets a first token at once, so that missing credentials give one message, not one for each resource. */
export async function signIn(request: SignIn): Promise<Identity.TokenCredential> {
  const sources = chosenSources(request.env);
  const sdk = await import('@azure/identity');
  let chain: Identity.TokenCredential | undefined;
  const credential: Identity.TokenCredential = {
    async getToken(scopes, options) {
      try {
        chain ??= chainOf(sdk, sources, request);
        return await chain.getToken(scopes, options);
      } catch (thrown) {
        throw options?.abortSignal?.aborted ? thrown : explainSignIn(thrown);
      }
    },
  };
  await credential.getToken(`${request.endpoint}/.default`, { abortSignal: request.signal });
  return credential;
}
