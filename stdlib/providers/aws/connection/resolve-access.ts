import { ProviderError } from '../../../../src/plugin/index.js';
import { REGION_PATTERN, type Settings } from '../settings.js';
import { noCredentials } from './aws-error.js';
import { readProfile, type Environment, type Profile } from './read-profile.js';
import { SERVICES, type ServiceName } from './session.js';

/** Where to call, and as whom. */
export interface Access {
  readonly region: string;
  readonly profile: string | undefined;
  /** Addresses that stand in for AWS: `all`, or one service's. */
  readonly endpoints: Readonly<Partial<Record<ServiceName | 'all', string>>>;
  /** Client options that give the credentials, or tell the SDK where to look for them. */
  readonly signIn: object;
  readonly fips: boolean;
  readonly dualStack: boolean;
}

/** Nothing here comes from the environment or from a file, and `profile` and `endpoint` have no say. */
export function sandboxAccess(config: Settings, url: string): Access {
  return {
    region: config.region ?? 'us-east-1',
    profile: undefined,
    endpoints: { all: url },
    signIn: { credentials: { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' } },
    fips: false,
    dualStack: false,
  };
}

/** Follows the AWS CLI: the provider's settings, then the environment, then the profile. */
export async function resolveAccess(config: Settings, env: Environment): Promise<Access> {
  const named = config.profile ?? (env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined);
  const profile = await readProfile(named ?? 'default', env);
  if (named !== undefined && named !== 'default' && !profile.values) {
    // The SDK would go on to other sources, and might sign in to another account.
    throw new ProviderError(`there is no AWS profile named "${named}"`, {
      code: 'no-credentials',
      path: config.profile === undefined ? undefined : ['profile'],
      hint: `Check the spelling against ${profile.configFile}, or set the profile up with "aws configure".`,
    });
  }
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const credentials =
    config.profile === undefined && accessKeyId && secretAccessKey
      ? { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined }
      : undefined;
  const signIn = credentials ? { credentials } : credentialChain(named ?? 'default', profile, env);
  const isOn = (key: string): boolean =>
    (env[`AWS_${key.toUpperCase()}`] || profile.values?.get(key))?.toLowerCase() === 'true';
  return {
    region: regionOf(config, profile, env),
    profile: credentials ? undefined : named,
    endpoints: endpointsOf(config, isOn('ignore_configured_endpoint_urls') ? undefined : profile, env),
    signIn,
    fips: isOn('use_fips_endpoint'),
    dualStack: isOn('use_dualstack_endpoint'),
  };
}

/** Naming the profile, even the default one, keeps the SDK from taking keys out of `process.env`. */
function credentialChain(name: string, profile: Profile, env: Environment): object {
  const mayHaveRole =
    env.AWS_WEB_IDENTITY_TOKEN_FILE ||
    env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI ||
    env.AWS_CONTAINER_CREDENTIALS_FULL_URI ||
    env.AWS_EC2_METADATA_DISABLED?.toLowerCase() !== 'true';
  if (!profile.values && !mayHaveRole) throw noCredentials(undefined);
  return {
    profile: name,
    filepath: profile.credentialsFile,
    configFilepath: profile.configFile,
    ignoreCache: true,
    webIdentityTokenFile: env.AWS_WEB_IDENTITY_TOKEN_FILE,
    roleArn: env.AWS_ROLE_ARN,
    roleSessionName: env.AWS_ROLE_SESSION_NAME,
  };
}

function regionOf(config: Settings, profile: Profile, env: Environment): string {
  const region = config.region ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.values?.get('region'));
  if (region && new RegExp(REGION_PATTERN).test(region)) return region;
  throw new ProviderError(region ? `"${region}" is not an AWS region` : 'no AWS region is set', {
    code: 'invalid-value',
    hint: 'Add "region: eu-west-1", or the region that you use, to the config of the aws provider. AWS_REGION works too.',
  });
}

/** `profile` is undefined if only the provider's own setting counts. */
function endpointsOf(config: Settings, profile: Profile | undefined, env: Environment): Access['endpoints'] {
  if (config.endpoint !== undefined) return { all: checkEndpoint(config.endpoint) };
  if (!profile) return {};
  const found = Object.entries(SERVICES).map(([service, { configKey }]) => [
    service,
    env[`AWS_ENDPOINT_URL_${configKey.toUpperCase()}`] ||
      (env.AWS_ENDPOINT_URL ? undefined : profile.services?.get(`${configKey}.endpoint_url`)),
  ]);
  found.push(['all', env.AWS_ENDPOINT_URL || profile.values?.get('endpoint_url')]);
  return Object.fromEntries(found.flatMap(([key = '', url]) => (url ? [[key, checkEndpoint(url)]] : [])));
}

/** Gives one spelling for each address, without any user name or password, since state keeps it. */
function checkEndpoint(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/$/, '');
  throw new ProviderError('the AWS endpoint is not a web address', {
    code: 'invalid-value',
    hint: 'Write it like http://localhost:5000. It comes from the setting "endpoint", AWS_ENDPOINT_URL or the profile.',
  });
}
