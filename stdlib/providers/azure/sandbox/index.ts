/**
 * Azure Resource Manager. For resource groups and storage, shapes follow the REST specs of
 * Microsoft.Resources and Microsoft.Storage; status codes, headers and defaults follow recordings of the real service.
 */
import type { Emulator, SandboxRequest, SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import { checkName, handleAccount, listAccounts, listKeys } from './accounts.js';
import { pollAnyOperation } from './any-operation.js';
import { handleAnyResource } from './any-resource.js';
import { handleChild, listChildren } from './children.js';
import { xmlError, isForContents, listContents } from './contents.js';
import type { Exchange } from './exchange.js';
import { handleGroup, listGroupContents, listGroups } from './groups.js';
import { pollOperation } from './operations.js';
import { errorReply, Refusal } from './replies.js';

const RESOURCES_VERSIONS = ['2021-04-01', '2022-09-01', '2023-07-01', '2024-03-01', '2024-11-01', '2025-04-01'];
const STORAGE_VERSIONS = ['2023-01-01', '2023-05-01', '2024-01-01', '2025-01-01', '2025-06-01'];
const KNOWN_VERSIONS = [...RESOURCES_VERSIONS, ...STORAGE_VERSIONS];

const GROUP = 'resourcegroups/*';
const STORAGE = 'providers/microsoft\\.storage';
const ACCOUNT = `${GROUP}/${STORAGE}/storageaccounts/*`;
const CHILDREN = `${ACCOUNT}/(blobservices/default/containers|fileservices/default/shares|queueservices/default/queues|tableservices/default/tables)`;

type Handler = (exchange: Exchange, ...names: string[]) => SandboxResponse;

function route(methods: string, path: string, handle: Handler): { methods: string[]; path: RegExp; handle: Handler } {
  return { methods: methods.split(' '), path: new RegExp(`^${path.replaceAll('*', '([^/]+)')}/?$`, 'i'), handle };
}

const ROUTES = [
  route('GET', 'resourcegroups', listGroups),
  route('GET HEAD PUT PATCH DELETE', GROUP, handleGroup),
  route('GET', `${GROUP}/resources`, listGroupContents),
  route('GET', 'operationresults/*', pollOperation),
  route('GET', `${STORAGE}/locations/[^/]+/asyncoperations/*`, pollOperation),
  route('POST', `${STORAGE}/checknameavailability`, checkName),
  route('GET', `${STORAGE}/storageaccounts`, listAccounts),
  route('GET', `${GROUP}/${STORAGE}/storageaccounts`, listAccounts),
  route('GET PUT PATCH DELETE', ACCOUNT, handleAccount),
  route('POST', `${ACCOUNT}/listkeys`, listKeys),
  route('GET', CHILDREN, listChildren),
  route('GET PUT PATCH DELETE', `${CHILDREN}/*`, handleChild),
];

function apiVersionOf(url: URL): string {
  const version = url.searchParams.get('api-version');
  if (!version) {
    const message = 'The api-version query parameter (?api-version=) is required for all requests.';
    throw new Refusal(400, 'MissingApiVersionParameter', message);
  }
  if (/^\d{4}-\d\d-\d\d(-[a-z\d.]+)?$/i.test(version)) return version;
  throw new Refusal(400, 'InvalidApiVersionParameter', `The api-version '${version}' is invalid.`);
}

function decode(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    throw new Refusal(400, 'InvalidRequestUri', 'The request URI is not valid.');
  }
}

/** Undefined if no route has this path. */
function followRoute(exchange: Exchange, pathname: string): SandboxResponse | undefined {
  const { method } = exchange.request;
  const [, subscription, path = ''] = /^\/subscriptions\/([^/]+)\/?(.*)$/i.exec(pathname) ?? [];
  if (subscription === undefined) return undefined;
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(subscription)) {
    const message = `The provided subscription identifier '${subscription}' is malformed or invalid.`;
    throw new Refusal(400, 'InvalidSubscriptionId', message);
  }
  for (const { methods, path: pattern, handle } of ROUTES) {
    const names = pattern.exec(path)?.slice(1);
    if (!names) continue;
    if (!methods.includes(method)) {
      throw new Refusal(405, 'MethodNotAllowed', `The HTTP method '${method}' is not supported here.`);
    }
    return handle({ ...exchange, subscription: subscription.toLowerCase() }, ...names.map(decode));
  }
  return undefined;
}

function dispatch(request: SandboxRequest, storage: SandboxStorage): SandboxResponse {
  if (!/^Bearer \S/.test(request.headers.authorization ?? '')) {
    throw new Refusal(401, 'AuthenticationFailed', "Authentication failed. The 'Authorization' header is missing.");
  }
  const isOtherVersion = !KNOWN_VERSIONS.includes(apiVersionOf(request.url));
  const { pathname } = request.url;
  const exchange = { request, storage, subscription: '', isOtherVersion };
  const [, kind, operation] = /^\/providers\/Sandbox\.Operations\/(\w+)\/(.+)$/.exec(pathname) ?? [];
  if (kind && operation) return pollAnyOperation(exchange, kind, operation);
  const asGet = { ...exchange, request: { ...request, method: 'GET' } };
  const requireOwn = (id: string): boolean => followRoute(asGet, encodeURI(id)) !== undefined;
  return followRoute(exchange, pathname) ?? handleAnyResource(exchange, decode(pathname), requireOwn);
}

export const resourceManager: Emulator = {
  handle(request, storage) {
    if (isForContents(request)) return listContents(request, storage);
    try {
      return dispatch(request, storage);
    } catch (thrown) {
      if (thrown instanceof Refusal) return errorReply(thrown);
      throw thrown;
    }
  },
  throttle(request) {
    if (isForContents(request)) return xmlError(503, 'ServerBusy', 'The server is busy.');
    const message = "Number of requests for the subscription exceeded the limit. Please try again after '0' seconds.";
    return errorReply(new Refusal(429, 'SubscriptionRequestsThrottled', message), { 'retry-after': '0' });
  },
};
