/** Requests to an API server. Every one that is made here is safe to repeat. */
import http from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { json, text as textOf } from 'node:stream/consumers';
import { ProviderError, retry, type Json, type JsonObject } from '../../../../src/plugin/index.js';
import { objectAt, textAt } from '../object.js';

export interface Access {
  readonly server: string;
  readonly signIn: () => Promise<RequestOptions>;
}

export interface Client {
  readonly send: (request: Request, signal: AbortSignal) => Promise<JsonObject>;
  readonly close: () => void;
  readonly isSandbox: boolean;
  /** Answers that hold for the whole run, by path. */
  readonly cache: Map<string, Promise<JsonObject | undefined>>;
  /** The custom kinds whose definitions the plan changes. */
  readonly redefined: Set<string>;
}

export interface Call {
  readonly client: Client;
  readonly signal: AbortSignal;
}

export interface Request {
  readonly method?: 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Json;
}

const SILENCE_MS = 70_000;
const RETRY_MS = 20_000;
const SIGN_IN_MS = 60_000;
const PASSING = /^(?:ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN)$/;

const CODES = { 401: 'no-credentials', 403: 'permission-denied', 404: 'not-found', 422: 'invalid-value' } as const;
const HINTS: Readonly<Record<number, string>> = {
  401: 'Sign in to the cluster again, or get a new kubeconfig.',
  403: 'If a permission is missing, ask the cluster’s administrator for it.',
};

/** An answer that is no success. `body` is the server's `Status`, and is empty if something else answered. */
export class Refusal extends ProviderError {
  readonly status: number;
  readonly body: JsonObject;
  /** The server's own words. */
  readonly said: string;

  constructor(status: number, body: JsonObject) {
    const said = textAt(body, 'message') ?? `HTTP status ${status}`;
    super(`the cluster refused the request: ${said}`, {
      code: CODES[status as keyof typeof CODES],
      hint: HINTS[status],
      uncertain: status >= 500 && !isUnfit(said),
    });
    this.status = status;
    this.body = body;
    this.said = said;
  }
}

/** The server gives status 500 for an object that does not fit its schema. */
export const isUnfit = (message: string): boolean => message.includes('failed to create typed patch object');

export const refusedWith = (thrown: unknown, ...statuses: readonly number[]): thrown is Refusal =>
  thrown instanceof Refusal && statuses.includes(thrown.status);

function passes(thrown: unknown): boolean {
  if (refusedWith(thrown, 500)) return /etcdserver|try again/i.test(thrown.said);
  return refusedWith(thrown, 429, 502, 503, 504) || PASSING.test(codeOf(thrown));
}

const codeOf = (thrown: unknown): string => String((thrown as { code?: unknown }).code);

export function createClient({ server, signIn }: Access, isSandbox: boolean): Client {
  const url = new URL(server);
  const transport = url.protocol === 'https:' ? https : http;
  const agent = new transport.Agent({ keepAlive: true });
  let session: { readonly options: Promise<RequestOptions>; readonly until: number } | undefined;

  async function exchange({ method, path, query, headers, body }: Request, signal: AbortSignal): Promise<JsonObject> {
    if (!session || session.until < performance.now())
      session = { options: signIn(), until: performance.now() + SIGN_IN_MS };
    const signedIn = await session.options;
    const options: RequestOptions = {
      ...signedIn,
      agent: signedIn.agent ?? agent,
      method,
      path: `${url.pathname.replace(/\/$/, '')}${path}${query ? `?${new URLSearchParams(query).toString()}` : ''}`,
      headers: { ...objectAt(signedIn, 'headers'), 'user-agent': 'drystone', accept: 'application/json', ...headers },
      timeout: SILENCE_MS,
      // Many requests may share the signal, and Node warns of more than ten listeners on one.
      signal: AbortSignal.any([signal]),
    } as RequestOptions;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = transport.request(url, options, resolve).on('error', reject);
      request.on('timeout', () => request.destroy(Object.assign(new Error('no answer'), { code: 'ETIMEDOUT' })));
      const text = body === undefined ? '' : JSON.stringify(body);
      if (text) request.setHeader('content-length', Buffer.byteLength(text));
      if (text && !request.hasHeader('content-type')) request.setHeader('content-type', 'application/json');
      request.end(text);
    });
    const { statusCode = 0 } = response;
    if (statusCode >= 300) throw new Refusal(statusCode, objectAt(await json(response).catch(() => undefined)));
    if (!query?.['watch']) return objectAt(await json(response));
    const lines = (await textOf(response)).split('\n').filter(Boolean);
    return { items: lines.map((line) => JSON.parse(line) as Json) };
  }

  async function send(request: Request, signal: AbortSignal): Promise<JsonObject> {
    let mayHaveActed = false;
    const attempt = (): Promise<JsonObject> =>
      exchange(request, signal).catch((thrown: unknown) => {
        mayHaveActed ||= passes(thrown) && !refusedWith(thrown, 429);
        if (!refusedWith(thrown, 401)) throw thrown;
        // The token may just have run out.
        session = undefined;
        return exchange(request, signal);
      });
    try {
      return await retry(attempt, passes, { signal, timeout: RETRY_MS, interval: 100 });
    } catch (thrown) {
      if (thrown instanceof ProviderError || signal.aborted) throw thrown;
      const reason = thrown instanceof SyntaxError ? 'its answer is not JSON' : (thrown as Error).message;
      throw new ProviderError(`cannot reach the cluster at ${url.origin}: ${reason || codeOf(thrown)}`, {
        hint: 'Check that the cluster is running, that this computer can reach it, and that the kubeconfig is current.',
        uncertain: mayHaveActed || codeOf(thrown) !== 'ECONNREFUSED',
      });
    }
  }

  return { send, close: () => agent.destroy(), isSandbox, cache: new Map(), redefined: new Set() };
}
