/**
 * BigQuery (v2) and Cloud Storage (JSON API v1), after Google's discovery documents and reference pages. It keeps
 * descriptions only: no rows, no file contents, and it runs no SQL. What it does not model, it refuses.
 */
import type { Emulator, Json, SandboxRequest, SandboxResponse, SandboxStorage } from '../../../../src/plugin/index.js';
import { bucketRoutes } from './buckets.js';
import { datasetRoutes } from './datasets.js';
import { objectRoutes } from './objects.js';
import { invalid, Refusal, type Route } from './route.js';
import { tableRoutes } from './tables.js';

const ROUTES = [...datasetRoutes, ...tableRoutes, ...bucketRoutes, ...objectRoutes];
const ALWAYS_ACCEPTED = ['alt', 'prettyPrint', 'quotaUser'];
const STATUS_NAMES: Readonly<Record<number, string>> = {
  400: 'INVALID_ARGUMENT',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  409: 'ALREADY_EXISTS',
  412: 'FAILED_PRECONDITION',
  501: 'UNIMPLEMENTED',
};

export const emulator = {
  handle(request, storage) {
    try {
      const body = dispatch(request, storage);
      return body === undefined ? { status: 204 } : reply(200, body);
    } catch (thrown) {
      if (thrown instanceof Refusal) return refuse(request, thrown);
      throw thrown;
    }
  },

  throttle(request) {
    return refuse(
      request,
      isBigQuery(request)
        ? new Refusal(403, 'rateLimitExceeded', 'Exceeded rate limits: too many api requests per user per method.')
        : new Refusal(429, 'rateLimitExceeded', 'The project exceeded the rate limit for this operation.'),
    );
  },
} satisfies Emulator;

function dispatch(request: SandboxRequest, storage: SandboxStorage): Json | undefined {
  const steps = stepsOf(request);
  for (const route of ROUTES) {
    const names = match(route, request.method, steps);
    if (!names) continue;
    const query = request.url.searchParams;
    for (const name of query.keys()) {
      if (!ALWAYS_ACCEPTED.includes(name) && !route.query?.includes(name))
        throw invalid(`Unknown parameter "${name}".`);
    }
    return route.handle({ request, storage, query }, ...names);
  }
  throw new Refusal(501, 'notImplemented', `The sandbox does not offer ${request.method} /${steps.join('/')}.`);
}

function stepsOf({ rawPath }: SandboxRequest): string[] {
  try {
    return rawPath.split('/').slice(1).map(decodeURIComponent);
  } catch {
    throw invalid('The address is not properly encoded.');
  }
}

function match(route: Route, method: string, steps: readonly string[]): string[] | undefined {
  const pattern = route.path.split('/');
  if (route.method !== method || pattern.length !== steps.length) return undefined;
  if (!pattern.every((part, index) => part === '*' || part === steps[index])) return undefined;
  return steps.filter((_step, index) => pattern[index] === '*');
}

function isBigQuery({ url }: SandboxRequest): boolean {
  return url.pathname.startsWith('/bigquery/');
}

function refuse(request: SandboxRequest, { status, reason, message }: Refusal): SandboxResponse {
  const errors = [{ message, domain: reason === 'rateLimitExceeded' ? 'usageLimits' : 'global', reason }];
  const name = isBigQuery(request) ? STATUS_NAMES[status] : undefined;
  return reply(status, { error: { code: status, message, errors, ...(name ? { status: name } : {}) } });
}

function reply(status: number, body: Json): SandboxResponse {
  return { status, headers: { 'content-type': 'application/json; charset=UTF-8' }, body: JSON.stringify(body) };
}
