import { existsSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { homedir } from 'node:os';
import { join } from 'node:path';
import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { commonTrouble, findEndpoint, noCredentials, SILENCE_MS, unless } from './service.js';
import type { Endpoint, Environment, Service, Trouble } from './service.js';
import type { StoreAddress } from './store-address.js';

const SIGN_IN = 'Sign in with "aws sso login" or "aws configure", or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.';
const VERSION_WARNING = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
/** How many objects one request may delete. */
const MOST_KEYS = 1000;
const ignore = (): void => {};

const TROUBLES = new Map<string, Trouble>([
  ['NoSuchBucket', 'missing'],
  ['CredentialsProviderError', 'no-credentials'],
  ['TokenProviderError', 'no-credentials'],
  ['InvalidAccessKeyId', 'bad-credentials'],
  ['SignatureDoesNotMatch', 'bad-credentials'],
  ['ExpiredToken', 'bad-credentials'],
  ['InvalidToken', 'bad-credentials'],
  ['NotImplemented', 'unconditional'],
  // Two conditional writes met, and neither is known to have won.
  ['ConditionalRequestConflict', 'throttled'],
  ['OperationAborted', 'throttled'],
  ['RequestTimeout', 'unreachable'],
  // The client has corrected its clock by the next try.
  ['RequestTimeTooSkewed', 'unreachable'],
]);

const nameOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.name : '');
const statusOf = (thrown: unknown): number | undefined =>
  (thrown as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
const isAbsent = (thrown: unknown): boolean => nameOf(thrown) === 'NoSuchKey';

/** Client options that give the credentials, or tell the SDK where `env` has them. */
function signIn(profile: string | undefined, env: Environment, endpoint: Endpoint | undefined): object {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId && secretAccessKey && (!profile || endpoint?.local)) {
    return { credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined } };
  }
  if (endpoint?.local) return { credentials: { accessKeyId: 'none', secretAccessKey: 'none' } };

  const folder = join(env.HOME || env.USERPROFILE || homedir(), '.aws');
  const filepath = env.AWS_SHARED_CREDENTIALS_FILE || join(folder, 'credentials');
  const configFilepath = env.AWS_CONFIG_FILE || join(folder, 'config');
  const mayHaveRole =
    env.AWS_WEB_IDENTITY_TOKEN_FILE ||
    env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI ||
    env.AWS_CONTAINER_CREDENTIALS_FULL_URI ||
    (env.AWS_EC2_METADATA_DISABLED || process.env.AWS_EC2_METADATA_DISABLED)?.toLowerCase() !== 'true';
  const mayExist = (path: string): boolean => path.startsWith('~') || existsSync(path);
  if (!mayHaveRole && ![filepath, configFilepath].some(mayExist)) throw noCredentials('AWS', SIGN_IN);
  return {
    // Naming a profile, even the default one, keeps the SDK from taking keys out of `process.env`.
    profile: profile ?? (env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || 'default'),
    filepath,
    configFilepath,
    ignoreCache: true,
    webIdentityTokenFile: env.AWS_WEB_IDENTITY_TOKEN_FILE,
    roleArn: env.AWS_ROLE_ARN,
    roleSessionName: env.AWS_ROLE_SESSION_NAME,
  };
}

function makeClient({ options }: StoreAddress, env: Environment, endpoint: Endpoint | undefined): S3Client {
  const credentials = signIn(options.profile, env, endpoint);
  // The first client to be made warns about future versions of Node, and only this variable stops it.
  const before = process.env[VERSION_WARNING];
  process.env[VERSION_WARNING] = 'true';
  try {
    return new S3Client({
      ...credentials,
      region: options.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1'),
      followRegionRedirects: !endpoint,
      endpoint: endpoint?.url,
      ignoreConfiguredEndpointUrls: true,
      forcePathStyle: endpoint !== undefined,
      useFipsEndpoint: !endpoint && env.AWS_USE_FIPS_ENDPOINT === 'true',
      useDualstackEndpoint: !endpoint && env.AWS_USE_DUALSTACK_ENDPOINT === 'true',
      maxAttempts: 1,
      retryMode: 'standard',
      defaultsMode: 'legacy',
      expectContinueHeader: false,
      // Buckets with object lock want a checksum, and many other services refuse one.
      requestChecksumCalculation: endpoint ? 'WHEN_REQUIRED' : 'WHEN_SUPPORTED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      // Node's own agents share connections between clients, and close idle ones.
      requestHandler: {
        httpAgent: http.globalAgent,
        httpsAgent: https.globalAgent,
        connectionTimeout: 10_000,
        socketTimeout: SILENCE_MS,
      },
      logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    });
  } finally {
    if (before === undefined) delete process.env[VERSION_WARNING];
    else process.env[VERSION_WARNING] = before;
  }
}

export function s3Service(address: StoreAddress, env: Environment): Service {
  const endpoint = findEndpoint(address.options.endpoint, env, ['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL']);
  const client = makeClient(address, env, endpoint);
  const Bucket = address.container;

  // Also used for the time, since the answer to a HEAD does not tell a missing key from a missing bucket.
  async function get(Key: string): Promise<{ text: string; modified: number | undefined } | undefined> {
    const found = await unless(client.send(new GetObjectCommand({ Bucket, Key })), isAbsent, undefined);
    return found && { text: (await found.Body?.transformToString()) ?? '', modified: found.LastModified?.getTime() };
  }
  async function put(Key: string, Body: string, IfNoneMatch?: string): Promise<true> {
    await client.send(
      new PutObjectCommand({ Bucket, Key, Body, IfNoneMatch, ContentType: 'text/plain; charset=utf-8' }),
    );
    return true;
  }

  return {
    standIn: endpoint !== undefined,
    secrets: [env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN],
    hints: {
      credentials: endpoint?.local
        ? 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys of that server.'
        : SIGN_IN,
      denied: `Check who is signed in. They need s3:ListBucket, s3:GetObject, s3:PutObject and s3:DeleteObject on ${Bucket}.`,
      missing: 'Check the spelling, or create the bucket first: Drystone does not create it.',
    },
    troubleOf: (thrown) => TROUBLES.get(nameOf(thrown)) ?? commonTrouble(thrown, statusOf(thrown)),
    async page(Prefix, ContinuationToken) {
      const page = await client.send(new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken }));
      // Any web page parses as a listing of nothing.
      if (page.Name === undefined || (page.IsTruncated && !page.NextContinuationToken)) {
        throw new Error('the answer is not a whole listing of a bucket');
      }
      return { keys: (page.Contents ?? []).flatMap(({ Key }) => Key ?? []), next: page.NextContinuationToken };
    },
    read: async (key) => (await get(key))?.text,
    modified: async (key) => (await get(key))?.modified,
    create: (key, text) => unless(put(key, text, '*'), (thrown) => statusOf(thrown) === 412, false),
    replace: (key, text) => put(key, text),
    remove: (Key) => unless(client.send(new DeleteObjectCommand({ Bucket, Key })), isAbsent, undefined),
    async removeMany(keys) {
      for (let from = 0; from < keys.length; from += MOST_KEYS) {
        const Objects = keys.slice(from, from + MOST_KEYS).map((Key) => ({ Key }));
        const { Errors } = await client.send(new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }));
        if (Errors?.length) return false;
      }
      return true;
    },
  };
}
