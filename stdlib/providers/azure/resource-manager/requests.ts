/** Requests to Resource Manager for any type. They pass through the SDK's pipeline, for its sign-in and retries. */
import { randomUUID } from 'node:crypto';
import type { ResourceManagementClient } from '@azure/arm-resources';
import { ProviderError, type Json, type JsonObject } from '../../../../src/plugin/index.js';
import { failureOf } from '../client/failure.js';
import { ask } from '../client/send.js';
import type { Call } from '../define.js';
import { isList, jsonAt, textAt } from './json.js';
import { adviseOn } from './remedies.js';
import { isObject } from '../../is-object.js';

type SdkRequest = Parameters<ResourceManagementClient['sendRequest']>[0];
export type Method = SdkRequest['method'];

export interface Reply {
  readonly status: number;
  readonly header: (name: string) => string | undefined;
  readonly body: JsonObject | undefined;
}

export function urlOf({ client }: Call, path: string, version: string): string {
  const encoded = path.split('/').map(encodeURIComponent).join('/').replaceAll('%40', '@').replaceAll('%24', '$');
  return `${client.endpoint}${encoded}?api-version=${encodeURIComponent(version)}`;
}

/** The token is sent only to these. */
export function isOwnUrl({ client }: Call, url: string): boolean {
  return URL.canParse(url) && new URL(url).origin === client.endpoint;
}

function parse(text: string | null | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text ?? '');
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The real cause is often in the details. */
function messagesOf(error: Json | undefined): string[] {
  const details = jsonAt(error, 'details');
  const own = textAt(error, 'message') ?? textAt(error, 'Message') ?? [];
  return [own, ...(isList(details) ? details.flatMap(messagesOf) : [])].flat();
}

/** An error in the form of the SDK's own. */
export function refusal(statusCode: number, body: JsonObject | undefined, request: object, otherwise: string): Error {
  const error = jsonAt(body, 'error') ?? body;
  const message = [...new Set(messagesOf(error))].join(' ') || otherwise;
  const code = textAt(error, 'code') ?? textAt(error, 'Code') ?? '';
  return Object.assign(new Error(message), { statusCode, code, request });
}

/** It throws unless Azure accepts the request. */
export async function exchange(
  call: Call,
  method: Method,
  url: string,
  body?: JsonObject,
  conditions: Readonly<Record<string, string>> = {},
): Promise<Reply> {
  if (!isOwnUrl(call, url)) throw new ProviderError('Azure named an address on another host, which was not called');
  const headers = new Headers({
    accept: 'application/json',
    ...(body && { 'content-type': 'application/json' }),
    ...conditions,
  });
  const request = {
    method,
    url,
    headers: Object.assign(headers, { toJSON: () => Object.fromEntries(headers) }) as unknown as SdkRequest['headers'],
    body: body ? JSON.stringify(body) : null,
    timeout: 0,
    withCredentials: false,
    requestId: randomUUID(),
    abortSignal: call.signal,
    allowInsecureConnection: url.startsWith('http:'),
  };
  const response = await (await call.client.resources()).sendRequest(request);
  const { status } = response;
  const reply = { status, header: (name: string) => response.headers.get(name), body: parse(response.bodyAsText) };
  if (status < 300) return reply;
  // Some services give a 404 no body. The header tells it from that of a proxy or a wrong endpoint.
  const isBare = status === 404 && !reply.body && reply.header('x-ms-correlation-request-id') !== undefined;
  throw refusal(status, isBare ? { code: 'NotFound' } : reply.body, request, `status ${status}`);
}

/** Each service has its own codes for "not found". A wrong subscription, type or version gives a 404 too. */
export function isAbsent(thrown: unknown): boolean {
  const { status, code, request } = failureOf(thrown);
  // Topics and API gateways have subscriptions of their own.
  if (code === 'SubscriptionNotFound') return /\/providers\/.*\/subscriptions\//i.test(request?.url ?? '');
  return status === 404 && /not_?found|not_?exist|^404$/i.test(code) && !/provider|resourceType|apiVersion/i.test(code);
}

/** Undefined only if Azure says that there is no such thing. */
export function fetchBody(
  call: Call,
  doing: string,
  method: Method,
  path: string,
  version: string,
): Promise<JsonObject | undefined> {
  const request = async (): Promise<JsonObject | undefined> => {
    try {
      const { status, body, header } = await exchange(call, method, urlOf(call, path, version));
      if (status === 204) return undefined;
      if (!body)
        throw new ProviderError(`could not ${doing}: the answer is not JSON`, {
          hint: 'Check the provider\'s "endpoint".',
        });
      const etag = textAt(body, 'etag') ?? textAt(body, 'eTag') ?? header('etag');
      return method === 'GET' && etag ? { ...body, etag } : body;
    } catch (thrown) {
      if (isAbsent(thrown)) return undefined;
      throw thrown;
    }
  };
  return ask(call, doing, request, adviseOn(path));
}
