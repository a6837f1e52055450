import type { Credentials } from './find-credentials.js';
import type { ApiRequest, ServiceName } from './request.js';

export interface Client {
  readonly project: string;
  /** The first pause between two tries, in milliseconds. */
  readonly pause: number;
  /** One try. It rejects with the SDK's own error, or with a `ProviderError` if nothing was sent. */
  send(request: ApiRequest): Promise<unknown>;
}

/** What both SDKs' clients inherit. Their typed methods rewrite bodies and retry behind the caller's back. */
interface Sdk {
  request(options: { uri: string }, callback: (error: Error | null, body?: unknown) => void): void;
}

const VERSIONS = { bigquery: 'v2', storage: 'v1' } as const;
const PROXY_VARIABLES = ['HTTP_PROXY', 'http_proxy', 'HTTPS_PROXY', 'https_proxy'];

export function createClient(
  project: string,
  endpoint: string | undefined,
  credentials: Credentials | 'emulator',
): Client {
  const sdks: Partial<Record<ServiceName, Promise<Sdk>>> = {};
  const emulated = credentials === 'emulator';
  return {
    project,
    pause: emulated ? 2 : 500,
    async send({ service, method, path, query, headers, body }) {
      const origin = endpoint ?? `https://${service}.googleapis.com`;
      const sdk = await (sdks[service] ??= loadSdk(service, project, origin));
      const authorization = emulated ? { authorization: 'Bearer emulator' } : await credentials.headers();
      const options = {
        method,
        // A whole address, because the SDKs let *_EMULATOR_HOST override the one that they were given.
        uri: [origin, service, VERSIONS[service], ...path.map(encodeURIComponent)].join('/'),
        qs: { ...query },
        headers: {
          ...authorization,
          ...headers,
          ...(body === undefined ? {} : { 'Content-Type': 'application/json' }),
        },
        // Already text, because the SDKs replace `{{projectId}}` in every value of a body that they serialise.
        body: JSON.stringify(body),
        // The SDKs send even loopback calls through the environment's proxy, unless they are given another.
        proxy: emulated && PROXY_VARIABLES.some((name) => process.env[name]) ? new URL(origin).origin : undefined,
      };
      return new Promise((resolve, reject) => {
        sdk.request(options, (error, reply) => (error ? reject(error) : resolve(reply)));
      });
    },
  };
}

async function loadSdk(service: ServiceName, projectId: string, apiEndpoint: string): Promise<Sdk> {
  // Without a client of some kind the SDKs look for credentials themselves. Ours travel as headers instead, since the
  // two use different versions of the auth library, and the older one drops the newer one's headers without a word.
  const authClient = { getRequestHeaders: () => Promise.resolve({}) } as never;
  const options = { projectId, apiEndpoint, authClient, retryOptions: { autoRetry: false } };
  return service === 'bigquery'
    ? new (await import('@google-cloud/bigquery')).BigQuery(options)
    : new (await import('@google-cloud/storage')).Storage(options);
}
