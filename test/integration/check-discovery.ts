import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { condaEnvironment } from '../support/conda.js';

export interface Exchange {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly request?: unknown;
  readonly status: number;
  readonly reply?: unknown;
}

interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  enum?: string[];
  readOnly?: boolean;
  required?: boolean;
  location?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  annotations?: { required?: string[] };
}
interface Method {
  id: string;
  httpMethod: string;
  path: string;
  parameters?: Record<string, Schema>;
  request?: Schema;
  response?: Schema;
}
interface Document {
  servicePath: string;
  parameters: Record<string, Schema>;
  schemas: Record<string, Schema>;
  resources: Record<string, { methods?: Record<string, Method> }>;
}

const FORMATS: Record<string, RegExp> = {
  int64: /^-?\d+$/,
  uint64: /^\d+$/,
  date: /^\d{4}-\d\d-\d\d$/,
  'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/,
};

/** Google's own descriptions of the two services, from its Python client. */
export async function loadDiscovery() {
  const files = globSync('**/googleapiclient/discovery_cache/documents/{bigquery.v2,storage.v1}.json', {
    cwd: await condaEnvironment(),
    absolute: true,
    followSymbolicLinks: false,
  });
  if (files.length !== 2) throw new Error(`Expected two discovery documents, found ${files.length}`);
  return files.map((file) => JSON.parse(readFileSync(file, 'utf8')) as Document);
}

/** The method that an exchange calls, and every way in which it departs from that method's description. */
export function checkDiscovery(documents: Document[], exchange: Exchange) {
  const url = new URL(exchange.path, 'http://127.0.0.1');
  for (const document of documents) {
    for (const method of Object.values(document.resources).flatMap(({ methods }) => Object.values(methods ?? {}))) {
      const pattern = new RegExp(`^/${document.servicePath}${method.path.replace(/\{[^}]+\}/g, '[^/]+')}$`);
      if (method.httpMethod !== exchange.method || !pattern.test(url.pathname)) continue;
      const faults = [...queryFaults(document, method, url.searchParams), ...bodyFaults(document, method, exchange)];
      return { method: method.id, faults };
    }
  }
  return { method: undefined, faults: [`no method ${exchange.method} ${url.pathname}`] };
}

function* queryFaults(document: Document, method: Method, query: URLSearchParams) {
  const parameters = new Map(Object.entries({ ...document.parameters, ...method.parameters }));
  for (const [name, text] of query) {
    const schema = parameters.get(name);
    if (schema?.location !== 'query') yield `query.${name} is unknown`;
    else {
      const literal = schema.type !== 'string' && /^(true|false|\d+)$/.test(text);
      yield* valueFaults({ document }, schema, literal ? JSON.parse(text) : text, `query.${name}`);
    }
  }
  for (const [name, { required, location }] of parameters) {
    if (required && location === 'query' && !query.has(name)) yield `query.${name} is missing`;
  }
}

function* bodyFaults(document: Document, method: Method, { request, status, reply }: Exchange) {
  if (method.request) yield* valueFaults({ document, sentTo: method }, method.request, request, 'request');
  else if (request !== undefined) yield 'request should have no body';

  if (status >= 400) {
    // The documents do not describe errors, which have one shape in all of Google's JSON APIs.
    const { code, message, errors } = (reply as { error?: Record<string, never> } | undefined)?.error ?? {};
    if (code !== status || typeof message !== 'string' || typeof errors?.[0]?.['reason'] !== 'string') {
      yield 'reply is not an error in Google’s shape';
    }
  } else if (method.response) yield* valueFaults({ document }, method.response, reply, 'reply');
  else if (reply !== undefined) yield 'reply should have no body';
}

function* valueFaults(
  scope: { document: Document; sentTo?: Method },
  given: Schema,
  value: unknown,
  at: string,
): Generator<string> {
  const { document, sentTo } = scope;
  if (sentTo && given.readOnly) yield `${at} is read-only`;
  if (value === null && sentTo?.httpMethod === 'PATCH') return;
  const schema = given.$ref ? document.schemas[given.$ref]! : given;
  const type =
    value === null ? 'null' : Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  if (type !== schema.type && !(type === 'integer' && schema.type === 'number')) {
    yield `${at} is ${type}, not ${schema.type}`;
  } else if (typeof value === 'string') {
    if (FORMATS[schema.format ?? '']?.test(value) === false) yield `${at} is no ${schema.format}`;
    if (schema.enum?.includes(value) === false) yield `${at} is none of its choices`;
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* valueFaults(scope, schema.items!, item, `${at}[${index}]`);
  } else if (type === 'object') {
    const fields = new Map(Object.entries(schema.properties ?? {}));
    for (const [name, inner] of Object.entries(value as object)) {
      const field = fields.get(name) ?? schema.additionalProperties;
      if (field) yield* valueFaults(scope, field, inner, `${at}.${name}`);
      else yield `${at}.${name} is unknown`;
    }
    for (const [name, { annotations }] of fields) {
      if (sentTo && annotations?.required?.includes(sentTo.id) && !(name in (value as object))) {
        yield `${at}.${name} is missing`;
      }
    }
  }
}
