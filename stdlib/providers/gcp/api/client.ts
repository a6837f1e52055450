import type { Credentials } from '../../../../src/cloud/google/credentials.js';
import { sdkOptions } from '../../../../src/cloud/google/sdk-options.js';
import type { Environment } from '../../../../src/cloud/proxy.js';
import type { ApiRequest, ServiceName } from './request.js';

export interface Client {
  readonly project: string;
  /** The first pause between two tries, in milliseconds. */
  readonly pause: number;
  /** One try. It rejects with the SDK's own error, or with a `SignInError` if nothing was sent. */
  send(request: ApiRequest): Promise<unknown>;
}

/** The method that both SDKs' clients inherit. Their typed methods change the bodies that they are given. */
interface Sdk {
  request(options: { uri: string }, callback: (error: Error | null, body?: unknown) => void): void;
}

const VERSIONS = { bigquery: 'v2', storage: 'v1' } as const;
const EMULATOR: Credentials = { headers: () => Promise.resolve({ authorization: 'Bearer emulator' }) };

export function createClient(
  project: string,
  endpoint: string | undefined,
  credentials: Credentials | 'emulator',
  env: Environment,
): Client {
  const sdks: Partial<Record<ServiceName, Promise<Sdk>>> = {};
  const emulated = credentials === 'emulator';

  async function loadSdk(service: ServiceName, origin: string): Promise<Sdk> {
    const options = { projectId: project, ...sdkOptions(origin, emulated ? EMULATOR : credentials, env) };
    return service === 'bigquery'
      ? new (await import('@google-cloud/bigquery')).BigQuery(options)
      : new (await import('@google-cloud/storage')).Storage(options);
  }

  return {
    project,
    pause: emulated ? 2 : 500,
    async send({ service, method, path, query, headers, body }) {
      const origin = endpoint ?? `https://${service}.googleapis.com`;
      const sdk = await (sdks[service] ??= loadSdk(service, origin));
      const options = {
        method,
        // A full URL, because the SDKs let *_EMULATOR_HOST override the endpoint that they were given.
        uri: [origin, service, VERSIONS[service], ...path.map(encodeURIComponent)].join('/'),
        qs: { ...query },
        headers: { ...headers, ...(body === undefined ? {} : { 'Content-Type': 'application/json' }) },
        // Already text, because the SDKs replace `{{projectId}}` in every value of a body that they serialise.
        body: JSON.stringify(body),
      };
      return new Promise((resolve, reject) => {
        sdk.request(options, (error, reply) => (error ? reject(error) : resolve(reply)));
      });
    },
  };
}
