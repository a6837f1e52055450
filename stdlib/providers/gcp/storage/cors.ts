import type { InferFields } from '../../../../src/plugin/index.js';

const corsFields = {
  origins: {
    items: {
      type: 'string',
      pattern: '^(\\*|[a-z][a-z0-9+.-]*://[^/\\s]+)$',
      message: 'Give a site’s address with nothing after the host, such as https://example.com, or * for every site.',
    },
    min: 1,
    unordered: true,
    description: 'The origins (websites) that may send requests, such as https://example.com, or * for all.',
  },
  methods: {
    items: { type: 'string', allowed: ['GET', 'HEAD', 'PUT', 'POST', 'PATCH', 'DELETE', 'OPTIONS', '*'] },
    default: ['GET'],
    min: 1,
    unordered: true,
    description: 'The HTTP methods that these origins may use.',
  },
  responseHeaders: {
    items: 'string',
    default: [],
    unordered: true,
    description: 'Additional headers that these origins may use.',
  },
  maxAgeSeconds: {
    type: 'integer',
    optional: true,
    min: 0,
    max: 2_147_483_647,
    description: 'The number of seconds for which a browser may cache the reply to a preflight request.',
  },
} as const;

export const corsInput = {
  items: { fields: corsFields },
  default: [],
  identifiedBy: ['origins'],
  description: 'CORS rules, which let other websites use the files from a browser.',
} as const;

type Cors = InferFields<typeof corsFields>;

export interface RemoteCors {
  readonly origin?: readonly string[];
  readonly method?: readonly string[];
  readonly responseHeader?: readonly string[];
  readonly maxAgeSeconds?: number | undefined;
}

export function corsBody({ origins, methods, responseHeaders, maxAgeSeconds }: Cors): RemoteCors {
  return { origin: origins, method: methods, responseHeader: responseHeaders, maxAgeSeconds };
}

export function readCors({ origin = [], method = [], responseHeader = [], maxAgeSeconds }: RemoteCors): Cors {
  return { origins: origin, methods: method as Cors['methods'], responseHeaders: responseHeader, maxAgeSeconds };
}
