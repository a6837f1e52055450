import type { BigQuery, Dataset, Table } from '@google-cloud/bigquery';
import type { Bucket, Storage } from '@google-cloud/storage';
import type { Credentials } from '../../../../src/cloud/google/credentials.js';
import { sdkOptions } from '../../../../src/cloud/google/sdk-options.js';
import type { Environment } from '../../../../src/cloud/proxy.js';
import type { ServiceName, RestRequest } from './request.js';

/**
 * Reads and deletes use the SDKs' typed methods. Each SDK loads on first use. A call is tried once, and
 * rejects with the SDK's own error, or with a `SignInError` if nothing was sent.
 */
export interface Client {
  readonly project: string;
  /** The first pause between two tries, in milliseconds. */
  readonly pause: number;
  dataset(name: string): Promise<Dataset>;
  table(dataset: string, name: string): Promise<Table>;
  bucket(name: string): Promise<Bucket>;
  /**
   * For the calls that the typed methods get wrong:
   * - In a create or a patch they replace `{{projectId}}` in every value, which would change a user's SQL or text.
   * - They cannot send `accessPolicyVersion` when they create or patch a dataset.
   * - In a listing, an empty reply makes them throw where no caller can catch it, which ends the process.
   */
  request(request: RestRequest): Promise<unknown>;
}

/** The method that both SDKs' clients inherit. */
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
  const emulated = credentials === 'emulator';
  const sdks: { bigquery?: Promise<BigQuery>; storage?: Promise<Storage> } = {};
  const originOf = (service: ServiceName): string => endpoint ?? `https://${service}.googleapis.com`;
  const baseUrlOf = (service: ServiceName): string => `${originOf(service)}/${service}/${VERSIONS[service]}`;

  function configured<T extends { baseUrl: string }>(service: ServiceName, SdkClient: new (options: object) => T): T {
    const options = sdkOptions(originOf(service), emulated ? EMULATOR : credentials, env);
    const sdk = new SdkClient({ projectId: project, ...options });
    // The SDKs let *_EMULATOR_HOST in `process.env` override the endpoint that they were given.
    sdk.baseUrl = baseUrlOf(service);
    return sdk;
  }

  const bigquery = (): Promise<BigQuery> =>
    (sdks.bigquery ??= import('@google-cloud/bigquery').then((sdk) => configured('bigquery', sdk.BigQuery)));
  const storage = (): Promise<Storage> =>
    (sdks.storage ??= import('@google-cloud/storage').then((sdk) => configured('storage', sdk.Storage)));
  // The SDKs put the name of a dataset, a table or a bucket into the URL without encoding it.
  const dataset = async (name: string): Promise<Dataset> => (await bigquery()).dataset(encodeURIComponent(name));

  return {
    project,
    pause: emulated ? 2 : 500,
    dataset,
    table: async (parent, name) => (await dataset(parent)).table(encodeURIComponent(name)),
    bucket: async (name) => (await storage()).bucket(encodeURIComponent(name)),
    async request({ service, method, path, query, headers, body }) {
      const sdk: Sdk = await (service === 'bigquery' ? bigquery() : storage());
      const options = {
        method,
        uri: [baseUrlOf(service), ...path.map(encodeURIComponent)].join('/'),
        qs: { ...query },
        headers: { ...headers, ...(body && { 'Content-Type': 'application/json' }) },
        body: JSON.stringify(body),
      };
      return new Promise((resolve, reject) => {
        sdk.request(options, (error, reply) => (error ? reject(error) : resolve(reply)));
      });
    },
  };
}
