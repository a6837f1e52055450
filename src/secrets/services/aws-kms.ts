import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DecryptCommand, GenerateDataKeyCommand, KMSClient, type KMSClientConfig } from '@aws-sdk/client-kms';
import { codeOf, error, Failure, messageOf } from '../../core/diagnostic.js';
import type { Environment } from '../key-file.js';
import { DATA_KEY_BYTES, otherKey, REQUEST_TIMEOUT_MS, type KeyService } from '../key-service.js';
import { isKeyName, isLoopback, parseEndpoint, type ServiceSource } from '../key-source.js';
import { isPassing } from './post-json.js';
import { serviceFailure, type ServiceWords, type Trouble } from './service-failure.js';

const WORDS: ServiceWords = {
  title: 'AWS KMS',
  hints: {
    credentials: 'Sign in with "aws sso login" or "aws configure", or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
    denied: 'Ask whoever runs your AWS account to allow you kms:GenerateDataKey and kms:Decrypt on that key.',
    disabled: 'Enable it in the KMS console. If it is scheduled for deletion, cancel that first, and soon.',
    missing: 'Check its name, the account and the region, or create it: Drystone does not create keys.',
    unsuitable: 'Use a symmetric key whose usage is "Encrypt and decrypt".',
  },
};

const TROUBLES: readonly (readonly [RegExp, Trouble])[] = [
  [/ProviderError$|^(ExpiredToken|UnrecognizedClient|InvalidClientToken|I\w+Signature|SignatureDoes)/, 'credentials'],
  [/^AccessDenied/, 'denied'],
  [/^(Disabled|KMSInvalidState)/, 'disabled'],
  [/^NotFound/, 'missing'],
  [/^Throttling/, 'unreachable'],
];

/** Shows in CloudTrail, and keeps other programs' ciphertexts from being opened as data keys. Part of version 1. */
const EncryptionContext = { application: 'drystone' };
const VERSION_WARNING = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
const DUMMY = { credentials: { accessKeyId: 'none', secretAccessKey: 'none' } };

function endpointIn(env: Environment): URL | undefined {
  const variable = ['AWS_ENDPOINT_URL_KMS', 'AWS_ENDPOINT_URL'].find((name) => env[name]);
  if (!variable) return undefined;
  const url = parseEndpoint(env[variable] ?? '');
  if (url) return url;
  const hint = 'Start it with https://. Only an emulator on this computer may use http://.';
  throw new Failure(error('invalid-value', `${variable} is not an address that a key can safely come from`, { hint }));
}

/** Client options that give the credentials, or tell the SDK where `env` has them. */
function signIn(source: ServiceSource, env: Environment, local: boolean): object {
  if (source.endpoint) return DUMMY;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId && secretAccessKey && (local || !source.profile)) {
    return { credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined } };
  }
  if (local) return DUMMY;

  const home = env.HOME || env.USERPROFILE || homedir();
  const locate = (given: string | undefined, file: string): string =>
    given?.startsWith('~/') ? join(home, given.slice(2)) : given || join(home, '.aws', file);
  const filepath = locate(env.AWS_SHARED_CREDENTIALS_FILE, 'credentials');
  const configFilepath = locate(env.AWS_CONFIG_FILE, 'config');
  const mayHaveRole =
    env.AWS_WEB_IDENTITY_TOKEN_FILE ||
    env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI ||
    env.AWS_CONTAINER_CREDENTIALS_FULL_URI ||
    (env.AWS_EC2_METADATA_DISABLED || process.env.AWS_EC2_METADATA_DISABLED)?.toLowerCase() !== 'true';
  if (!mayHaveRole && !existsSync(filepath) && !existsSync(configFilepath)) {
    throw serviceFailure(WORDS, source.key, 'credentials', 'no credentials were found');
  }
  return {
    // Naming a profile, even the default one, keeps the SDK from taking keys out of `process.env`.
    profile: source.profile ?? (env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || 'default'),
    filepath,
    configFilepath,
    ignoreCache: true,
    webIdentityTokenFile: env.AWS_WEB_IDENTITY_TOKEN_FILE,
    roleArn: env.AWS_ROLE_ARN,
    roleSessionName: env.AWS_ROLE_SESSION_NAME,
  };
}

const regionIn = (arn: string | undefined): string | undefined => arn?.split(':')[3];

/** `used` is the ARN of the key that wrapped the data key, if there is one yet. */
function configOf(source: ServiceSource, env: Environment, used: string | undefined): KMSClientConfig {
  const endpoint = source.endpoint ? new URL(source.endpoint) : endpointIn(env);
  const local = endpoint !== undefined && isLoopback(endpoint);
  // An alias means one key for the whole team, whatever region each of them works in.
  const region =
    regionIn(source.key) ?? source.region ?? regionIn(used) ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined);
  return {
    ...signIn(source, env, local),
    region: region ?? (local ? 'us-east-1' : undefined),
    endpoint: endpoint?.href,
    ignoreConfiguredEndpointUrls: true,
    useFipsEndpoint: !endpoint && env.AWS_USE_FIPS_ENDPOINT === 'true',
    useDualstackEndpoint: !endpoint && env.AWS_USE_DUALSTACK_ENDPOINT === 'true',
    maxAttempts: 4,
    retryMode: 'standard',
    defaultsMode: 'legacy',
  };
}

function makeClient(config: KMSClientConfig): KMSClient {
  // The first client to be made warns about future versions of Node, and only this variable stops it.
  const before = process.env[VERSION_WARNING];
  process.env[VERSION_WARNING] = 'true';
  try {
    return new KMSClient(config);
  } finally {
    if (before === undefined) delete process.env[VERSION_WARNING];
    else process.env[VERSION_WARNING] = before;
  }
}

function explain(thrown: unknown, key: string): Failure {
  if (messageOf(thrown) === 'Region is missing') {
    const hint = 'End the setting secrets with ?region=eu-west-1, or with the region that you use.';
    return new Failure(error('no-key', `nothing says which AWS region the key ${key} is in`, { hint }));
  }
  const { name = '', $metadata } = thrown as { name?: string; $metadata?: { httpStatusCode?: number } };
  const otherwise = isPassing($metadata?.httpStatusCode ?? 0) ? 'unreachable' : 'unsuitable';
  const trouble = TROUBLES.find(([pattern]) => pattern.test(name))?.[1] ?? otherwise;
  return serviceFailure(WORDS, key, trouble, messageOf(thrown) || codeOf(thrown));
}

export function awsKms(source: ServiceSource, env: Environment): KeyService {
  const { key: KeyId } = source;
  const limit = (): { abortSignal: AbortSignal } => ({ abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  return {
    async newDataKey() {
      const client = makeClient(configOf(source, env, undefined));
      const reply = await client
        .send(new GenerateDataKeyCommand({ KeyId, NumberOfBytes: DATA_KEY_BYTES, EncryptionContext }), limit())
        .catch((thrown: unknown) => Promise.reject(explain(thrown, KeyId)))
        .finally(() => client.destroy());
      const { Plaintext: material, CiphertextBlob: bytes, KeyId: name = '' } = reply;
      if (material?.length === DATA_KEY_BYTES && bytes?.length && isKeyName('awskms', name)) {
        return { material, wrapped: { name, bytes } };
      }
      throw serviceFailure(WORDS, KeyId, 'unreachable');
    },

    async unwrap(wrapped) {
      const client = makeClient(configOf(source, env, wrapped.name));
      const { Plaintext } = await client
        .send(new DecryptCommand({ KeyId, CiphertextBlob: wrapped.bytes, EncryptionContext }), limit())
        .catch((thrown: unknown) => {
          const isOthers = /^(IncorrectKey|InvalidCiphertext)/.test((thrown as Error).name);
          throw isOthers ? otherKey('awskms', wrapped) : explain(thrown, KeyId);
        })
        .finally(() => client.destroy());
      if (Plaintext?.length === DATA_KEY_BYTES) return Plaintext;
      throw serviceFailure(WORDS, KeyId, 'unreachable');
    },
  };
}
