import { isEnabled, type AwsConfig } from './config.js';
import { requestHandler, type HttpOptions } from './request-handler.js';

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
  readonly expiration?: Date | undefined;
}

export type CredentialProvider = () => Promise<Credentials>;

export interface ClientOptions {
  /** Undefined in a sandbox, where the environment and the user's files have no effect. */
  readonly config: AwsConfig | undefined;
  readonly region: string;
  readonly endpoint: string | undefined;
  readonly credentials: CredentialProvider;
  readonly http?: HttpOptions;
  /** Options of the SDK that replace the defaults. Without `maxAttempts`, retrying is left to the caller. */
  readonly overrides?: object;
}

const VERSION_WARNING = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
const ignore = (): void => {};

/** Without a logger, the SDK writes its warnings to the console. */
export const SILENT_LOGGER = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** Creates a client of any service. The caller imports the class, so only the SDKs in use are loaded. */
export function createClient<Client>(Class: new (options: object) => Client, options: ClientOptions): Client {
  // The first client warns about future versions of Node, and only this variable stops it.
  const before = process.env[VERSION_WARNING];
  process.env[VERSION_WARNING] = 'true';
  try {
    return new Class(sdkOptions(options));
  } finally {
    if (before === undefined) delete process.env[VERSION_WARNING];
    else process.env[VERSION_WARNING] = before;
  }
}

/** Sets every option that the SDK would otherwise look up in `process.env` and in the user's files. */
function sdkOptions({ config, region, endpoint, credentials, http, overrides }: ClientOptions): object {
  const usesVariant = (key: string): boolean => !endpoint && config !== undefined && isEnabled(config, key);
  return {
    region,
    credentials,
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    forcePathStyle: endpoint !== undefined,
    useFipsEndpoint: usesVariant('use_fips_endpoint'),
    useDualstackEndpoint: usesVariant('use_dualstack_endpoint'),
    maxAttempts: 1,
    retryMode: 'standard',
    defaultsMode: 'legacy',
    requestHandler: requestHandler(config?.env ?? {}, http),
    authSchemePreference: ['sigv4'],
    sigv4aSigningRegionSet: [region],
    disableClockSkewCorrection: false,
    userAgentAppId: 'drystone',
    accountIdEndpointMode: 'disabled',
    endpointDiscoveryEnabled: false,
    useArnRegion: false,
    disableS3ExpressSessionAuth: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    logger: SILENT_LOGGER,
    ...overrides,
  };
}
