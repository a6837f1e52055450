import type { ConnectContext, Connected, Place } from '../../../../src/plugin/index.js';
import type { Settings } from '../settings.js';
import { resolveAccess, sandboxAccess, type Access } from './resolve-access.js';
import { openSts } from './services.js';
import type { SdkClient, ServiceName, Session } from './session.js';

const VERSION_WARNING = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
const ignore = (): void => {};

export async function connect({
  config,
  env,
  sandboxUrl,
  signal,
}: ConnectContext<Settings>): Promise<Connected<Session>> {
  const sandbox = sandboxUrl !== undefined;
  const access = sandbox ? sandboxAccess(config, sandboxUrl) : await resolveAccess(config, env);
  const clients = new Map<ServiceName, SdkClient>();
  const close = (): void => clients.forEach((client) => client.destroy());
  let signIn = access.signIn;

  const session: Session = {
    sandbox,
    profile: access.profile,
    interval: sandbox ? 1 : isOnThisComputer(access.endpoints.all) ? 10 : 250,
    clientFor(service, make) {
      const client = clients.get(service) ?? quietly(() => make({ ...clientOptions(access, service), ...signIn }));
      clients.set(service, client);
      // Later clients share the first one's credentials, so all of them act as the account that was checked.
      if (clients.size === 1) signIn = { credentials: client.config.credentials };
      return client;
    },
  };

  try {
    const sts = await openSts({ client: session, signal });
    const { Account = '' } = await sts.send('GetCallerIdentity', {});
    return {
      client: session,
      place: { account: Account, region: access.region, ...(sandbox ? {} : endpointsIn(access)) },
      close,
    };
  } catch (thrown) {
    close();
    throw thrown;
  }
}

/** Sets every option that the SDK would otherwise look up in `process.env` and in the user's files. */
function clientOptions(access: Access, service: ServiceName): object {
  const endpoint = access.endpoints[service] ?? access.endpoints.all;
  return {
    region: access.region,
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    forcePathStyle: endpoint !== undefined,
    useFipsEndpoint: endpoint === undefined && access.fips,
    useDualstackEndpoint: endpoint === undefined && access.dualStack,
    maxAttempts: 1,
    retryMode: 'standard',
    defaultsMode: 'legacy',
    requestHandler: { connectionTimeout: 15_000, socketTimeout: 120_000 },
    authSchemePreference: ['sigv4'],
    sigv4aSigningRegionSet: [access.region],
    disableClockSkewCorrection: false,
    userAgentAppId: 'drystone',
    accountIdEndpointMode: 'disabled',
    endpointDiscoveryEnabled: false,
    useArnRegion: false,
    disableS3ExpressSessionAuth: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Without a logger of ours, the SDK writes its warnings to the console.
    logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  };
}

function endpointsIn({ endpoints }: Access): Place {
  return Object.fromEntries(
    Object.entries(endpoints).map(([service, url]) => [service === 'all' ? 'endpoint' : `${service}Endpoint`, url]),
  );
}

function isOnThisComputer(endpoint: string | undefined): boolean {
  return endpoint !== undefined && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(endpoint).hostname);
}

/** The first client to be made warns about future versions of Node, and only this variable stops it. */
function quietly(make: () => SdkClient): SdkClient {
  const before = process.env[VERSION_WARNING];
  process.env[VERSION_WARNING] = 'true';
  try {
    return make();
  } finally {
    if (before === undefined) delete process.env[VERSION_WARNING];
    else process.env[VERSION_WARNING] = before;
  }
}
