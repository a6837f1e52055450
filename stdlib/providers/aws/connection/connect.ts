import {
  assumeRole,
  configuredEndpoint,
  createClient,
  loadConfig,
  refreshing,
  signIn,
  SignInError,
  type AwsConfig,
  type ClientOptions,
} from '../../../../src/cloud/aws/index.js';
import { isLoopback, type Environment } from '../../../../src/cloud/proxy.js';
import { ProviderError, type ConnectContext, type Connected, type Place } from '../../../../src/plugin/index.js';
import { REGION_PATTERN, type Settings } from '../settings.js';
import { signInFailure } from './aws-error.js';
import { SERVICES, type AwsClients, type SdkClient, type ServiceName } from './clients.js';
import { openSts } from './services.js';

/** Addresses to call instead of AWS: `all`, and those of the services that have another one. */
type Endpoints = Readonly<Partial<Record<ServiceName | 'all', string>>>;

/** Where to call, and as whom. */
interface Target extends Omit<ClientOptions, 'endpoint'> {
  readonly endpoints: Endpoints;
  readonly profile: string | undefined;
}

export async function connect({
  config,
  env,
  sandboxUrl,
  signal,
}: ConnectContext<Settings>): Promise<Connected<AwsClients>> {
  const sandbox = sandboxUrl !== undefined;
  const { endpoints, profile, ...options } = sandbox ? sandboxTarget(config, sandboxUrl) : await target(config, env);
  const isLocal = endpoints.all !== undefined && isLoopback(new URL(endpoints.all));
  const created = new Map<ServiceName, SdkClient>();
  const close = (): void => created.forEach((client) => client.destroy());

  const clients: AwsClients = {
    sandbox,
    region: options.region,
    profile,
    interval: sandbox ? 1 : isLocal ? 10 : 250,
    clientFor(service, Class) {
      const endpoint = endpoints[service] ?? endpoints.all;
      const client = created.get(service) ?? createClient(Class, { ...options, endpoint });
      created.set(service, client);
      return client;
    },
  };

  try {
    const sts = await openSts({ client: clients, signal });
    const { Account = '', Arn } = await sts.send('GetCallerIdentity', {});
    const place = { account: Account, region: options.region, ...(sandbox ? {} : placeOf(endpoints)) };
    return { client: clients, place, identity: Arn, close };
  } catch (thrown) {
    close();
    throw thrown;
  }
}

/** A sandbox ignores the environment, the user's files, and the settings `profile`, `endpoint` and `assumeRole`. */
function sandboxTarget(settings: Settings, url: string): Target {
  return {
    config: undefined,
    region: settings.region ?? 'us-east-1',
    profile: undefined,
    endpoints: { all: url },
    credentials: () => Promise.resolve({ accessKeyId: 'sandbox', secretAccessKey: 'sandbox' }),
  };
}

async function target(settings: Settings, env: Environment): Promise<Target> {
  const config = await loadConfig(settings, env);
  const endpoints = endpointsOf(settings, config);
  const endpoint = endpoints.sts ?? endpoints.all;
  let identity;
  try {
    identity = signIn(config, endpoint);
  } catch (thrown) {
    if (!(thrown instanceof SignInError)) throw thrown;
    throw signInFailure(thrown, settings.profile === undefined ? undefined : ['profile']);
  }
  const signedIn = { ...identity, config, endpoints, region: checkRegion(config.region) };
  if (!settings.assumeRole) return signedIn;

  const { roleArn, sessionName, externalId, durationSeconds } = settings.assumeRole;
  const request = {
    RoleArn: roleArn,
    RoleSessionName: sessionName,
    ExternalId: externalId,
    DurationSeconds: durationSeconds,
  };
  return { ...signedIn, credentials: refreshing(() => assumeRole({ ...signedIn, endpoint }, request)) };
}

function checkRegion(region: string | undefined): string {
  if (region && new RegExp(REGION_PATTERN).test(region)) return region;
  throw new ProviderError(region ? `"${region}" is not an AWS region` : 'no AWS region is set', {
    code: 'invalid-value',
    hint: 'Add "region: eu-west-1", or the region that you use, to the config of the aws provider. AWS_REGION works too.',
  });
}

function endpointsOf(settings: Settings, config: AwsConfig): Endpoints {
  if (settings.endpoint !== undefined) return { all: checkEndpoint(settings.endpoint) };
  const own = Object.entries(SERVICES).map(([service, { configKey }]) => [service, ownEndpoint(config, configKey)]);
  const found = [...own, ['all', configuredEndpoint(config)?.address]];
  return Object.fromEntries(found.flatMap(([key = '', url]) => (url ? [[key, checkEndpoint(url)]] : [])));
}

/** The endpoint that is set for this one service. */
function ownEndpoint(config: AwsConfig, service: string): string | undefined {
  const endpoint = configuredEndpoint(config, service);
  return endpoint?.forAllServices ? undefined : endpoint?.address;
}

/** Normalises the address, and drops any user name and password, because the state records it. */
function checkEndpoint(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/$/, '');
  throw new ProviderError('the AWS endpoint is not a web address', {
    code: 'invalid-value',
    hint: 'Write it like http://localhost:5000. It comes from the setting "endpoint", AWS_ENDPOINT_URL or the profile.',
  });
}

function placeOf(endpoints: Endpoints): Place {
  return Object.fromEntries(
    Object.entries(endpoints).map(([service, url]) => [service === 'all' ? 'endpoint' : `${service}Endpoint`, url]),
  );
}
