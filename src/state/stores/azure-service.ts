import { buffer } from 'node:stream/consumers';
import type { AccessToken, TokenCredential } from '@azure/identity';
import { BlobServiceClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import { codeOf, error, Failure, messageOf } from '../../core/diagnostic.js';
import { azureToken } from '../../secrets/services/azure-token.js';
import { commonTrouble, findEndpoint, noCredentials, SILENCE_MS, TOKEN_REUSE_MS, unless } from './service.js';
import type { Environment, Service, Trouble } from './service.js';
import type { StoreAddress } from './store-address.js';

const USE_KEY = 'AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_CONNECTION_STRING';
const SIGN_IN = `Run "az login", or set ${USE_KEY}.`;
const OPTIONS = { retryOptions: { maxTries: 1 } };
/** This library can only limit a whole request, so one that moves a file gets longer. */
const TRANSFER_MS = 10 * SILENCE_MS;

const TROUBLES = new Map<string | undefined, Trouble>([
  ['ContainerNotFound', 'missing'],
  ['AuthenticationFailed', 'bad-credentials'],
  ['REQUEST_SEND_ERROR', 'unreachable'],
]);

/** An answer to a HEAD has its code only in a header. */
const azureCode = (thrown: unknown): string | undefined =>
  (thrown as { details?: { errorCode?: string } }).details?.errorCode ?? codeOf(thrown);
const isAbsent = (thrown: unknown): boolean => azureCode(thrown) === 'BlobNotFound';
const isTaken = (thrown: unknown): boolean => /^(BlobAlreadyExists|ConditionNotMet)$/.test(azureCode(thrown) ?? '');

/** Gets a first token at once, so that missing credentials are not taken for a service that does not answer. */
async function tokenCredential(env: Environment): Promise<TokenCredential> {
  const signIn = async (): Promise<AccessToken> => {
    const token = await azureToken('https://storage.azure.com/.default', env).catch((thrown: unknown) => {
      const said = messageOf(thrown).split(/\r?\n| Trace ID:/)[0];
      throw new Failure(
        error('no-credentials', `could not sign in to Azure for this stack's state: ${said}`, { hint: SIGN_IN }),
      );
    });
    if (!token) throw noCredentials('Azure', SIGN_IN);
    return { token, expiresOnTimestamp: Date.now() + TOKEN_REUSE_MS };
  };
  let current = await signIn();
  // The library asks again well before the time that it was given.
  return { getToken: async () => (current.expiresOnTimestamp > Date.now() ? current : (current = await signIn())) };
}

function fromConnectionString(text: string | undefined): BlobServiceClient | undefined {
  try {
    return text ? BlobServiceClient.fromConnectionString(text, OPTIONS) : undefined;
  } catch {
    const hint = 'Copy it again from "Access keys" of the storage account.';
    throw new Failure(error('no-credentials', 'AZURE_STORAGE_CONNECTION_STRING is not a connection string', { hint }));
  }
}

async function makeClient({ options }: StoreAddress, env: Environment): Promise<BlobServiceClient> {
  // A connection string that is set for another account must not lead the state there.
  const given = fromConnectionString(env.AZURE_STORAGE_CONNECTION_STRING);
  const fitting = given && (options.account ?? given.accountName) === given.accountName ? given : undefined;
  if (fitting && !options.endpoint) return fitting;

  const account = options.account ?? fitting?.accountName ?? env.AZURE_STORAGE_ACCOUNT ?? '';
  if (!/^[a-z\d]{3,24}$/.test(account)) {
    const hint =
      'End the setting state with ?account=NAME, or set AZURE_STORAGE_ACCOUNT. A name has 3 to 24 small letters and digits.';
    throw new Failure(
      error('invalid-value', "the storage account for this stack's state is not named, or not rightly", { hint }),
    );
  }
  const endpoint = findEndpoint(options.endpoint, env, ['AZURE_STORAGE_SERVICE_ENDPOINT']);
  const url = endpoint?.url ?? `https://${account}.blob.core.windows.net`;
  if (fitting) return new BlobServiceClient(url + new URL(fitting.url).search, fitting.credential, OPTIONS);
  if (env.AZURE_STORAGE_KEY)
    return new BlobServiceClient(url, new StorageSharedKeyCredential(account, env.AZURE_STORAGE_KEY), OPTIONS);
  if (env.AZURE_STORAGE_SAS_TOKEN)
    return new BlobServiceClient(`${url}?${env.AZURE_STORAGE_SAS_TOKEN.replace(/^\?/, '')}`, undefined, OPTIONS);
  if (endpoint?.local || url.startsWith('http:')) throw noCredentials('Azure', `For this endpoint, set ${USE_KEY}.`);
  return new BlobServiceClient(url, await tokenCredential(env), OPTIONS);
}

export async function azureService(address: StoreAddress, env: Environment): Promise<Service> {
  const client = await makeClient(address, env);
  const container = client.getContainerClient(address.container);
  const { hostname, search } = new URL(client.url);
  const within = (ms: number): { abortSignal: AbortSignal } => ({ abortSignal: AbortSignal.timeout(ms) });

  async function put(key: string, text: string, ifNoneMatch?: string): Promise<true> {
    const body = Buffer.from(text);
    await container.getBlockBlobClient(key).upload(body, body.length, {
      conditions: { ifNoneMatch },
      blobHTTPHeaders: { blobContentType: 'text/plain; charset=utf-8' },
      ...within(body.length > 100_000 ? TRANSFER_MS : SILENCE_MS),
    });
    return true;
  }

  return {
    standIn: !hostname.endsWith('.core.windows.net'),
    secrets: [env.AZURE_STORAGE_KEY, env.AZURE_CLIENT_SECRET, /sig=([^&]+)/.exec(search)?.[1]],
    hints: {
      credentials: SIGN_IN,
      denied: `Check the key, or who is signed in. They need the role Storage Blob Data Contributor on ${address.container}.`,
      missing:
        'Check the spelling and the storage account, or create the container first: Drystone does not create it.',
    },
    troubleOf: (thrown) =>
      TROUBLES.get(azureCode(thrown)) ?? commonTrouble(thrown, (thrown as { statusCode?: number }).statusCode),
    async page(prefix, continuationToken) {
      for await (const page of container
        .listBlobsFlat({ prefix, ...within(SILENCE_MS) })
        .byPage({ continuationToken })) {
        return { keys: page.segment.blobItems.map(({ name }) => name), next: page.continuationToken };
      }
      throw new Error('the answer is not a listing of a container');
    },
    async read(key) {
      const found = await unless(
        container.getBlobClient(key).download(0, undefined, within(TRANSFER_MS)),
        isAbsent,
        undefined,
      );
      return found?.readableStreamBody && (await buffer(found.readableStreamBody)).toString();
    },
    modified: async (key) =>
      (
        await unless(container.getBlobClient(key).getProperties(within(SILENCE_MS)), isAbsent, undefined)
      )?.lastModified?.getTime(),
    create: (key, text) => unless(put(key, text, '*'), isTaken, false),
    replace: (key, text) => put(key, text),
    remove: (key) =>
      unless(container.deleteBlob(key, { deleteSnapshots: 'include', ...within(SILENCE_MS) }), isAbsent, undefined),
  };
}
