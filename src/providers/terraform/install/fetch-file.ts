import { setTimeout as sleep } from 'node:timers/promises';
import { isLoopback, proxiedFetch } from '../../../cloud/proxy.js';
import { codeOf, Failure, messageOf } from '../../../core/diagnostic.js';
import { installError } from './install-error.js';
import type { Environment } from '../../../core/environment.js';

const IDLE_TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [500, 2000];
const MAX_RETRY_AFTER_MS = 30_000;
const MAX_REDIRECTS = 10;
const MAX_DOCUMENT_BYTES = 32 * 2 ** 20;
const BROKEN_CONNECTION =
  /^(ECONN\w+|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/;

export interface RegistryClient {
  readonly registry: URL;
  readonly token: string | undefined;
  /** The origins that get the token: the registry and its API. Other hosts, such as those of downloads, do not. */
  readonly tokenOrigins: readonly string[];
  readonly env: Environment;
  readonly signal: AbortSignal | undefined;
}

/** Reads a response from its start. It is called again for each retry. `size` is 0 if the server did not give it. */
type BodyReader<T> = (chunks: AsyncIterable<Uint8Array>, size: number) => Promise<T>;

/** A request failed in a way that another try may cure. */
interface TransientFailure {
  readonly failure: Failure;
  readonly retryAfterMs: number;
}

/** Leaves out the query, which may hold a signed token. */
const displayUrl = (url: URL): string => `${url.protocol}//${url.host}${url.pathname}`;

export function registryError(message: string, hint?: string): Failure {
  const usual = 'Try again later. To work without the registry, set DRYSTONE_PROVIDER_MIRROR.';
  return installError('registry-error', message, hint ?? usual);
}

/** Resolves an address against `base`. It must use https, unless both it and the registry are on loopback. */
export function safeUrl(text: string, base: URL, registry: URL): URL {
  if (!URL.canParse(text, base.href)) throw registryError(`${displayUrl(base)} gave an address that cannot be read`);
  const url = new URL(text, base);
  if (url.username || url.password) {
    throw registryError(`the address ${displayUrl(url)} holds a password`, 'Give a token in TF_TOKEN_<host> instead.');
  }
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url) && isLoopback(registry))) return url;
  const hint = 'Providers are only fetched over https, or from a registry on this computer.';
  throw registryError(`${displayUrl(url)} is not a secure address`, hint);
}

async function followRedirects(first: URL, client: RegistryClient, signal: AbortSignal): Promise<Response> {
  const { registry, token, tokenOrigins, env } = client;
  for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const headers = token && tokenOrigins.includes(url.origin) ? { authorization: `Bearer ${token}` } : undefined;
    const response = await proxiedFetch(url, { redirect: 'manual', headers, signal }, env);
    const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (location === null) return response;
    await response.body?.cancel();
    url = safeUrl(location, url, registry);
  }
  throw registryError(`${displayUrl(first)} redirects without end`);
}

function statusError(url: URL, status: number): Failure {
  const isDenied = status === 401 || status === 403;
  const hint = 'If the registry is private, set its token in TF_TOKEN_<host>, with _ for each dot.';
  return registryError(`${displayUrl(url)} answered with status ${status}`, isDenied ? hint : undefined);
}

async function* refreshing(timer: NodeJS.Timeout, body: Response['body']): AsyncIterable<Uint8Array> {
  for await (const chunk of body ?? []) {
    timer.refresh();
    yield chunk as Uint8Array;
  }
}

async function fetchOnce<T>(
  url: URL,
  client: RegistryClient,
  read: BodyReader<T>,
): Promise<{ readonly value: T | undefined } | TransientFailure> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error('no answer for a minute')), IDLE_TIMEOUT_MS);
  try {
    const signal = AbortSignal.any([stop.signal, ...(client.signal ? [client.signal] : [])]);
    const { ok, status, body, headers } = await followRedirects(url, client, signal);
    if (ok) return { value: await read(refreshing(timer, body), Number(headers.get('content-length'))) };
    if (status === 404) return { value: undefined };
    if (status !== 429 && status < 500) throw statusError(url, status);
    return { failure: statusError(url, status), retryAfterMs: Number(headers.get('retry-after')) * 1000 || 0 };
  } catch (thrown) {
    // fetch wraps network errors, so a bare system error comes from writing to the disk.
    if (thrown instanceof Failure || (thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    let cause = thrown;
    while (cause instanceof Error && cause.cause) cause = cause.cause;
    const hint =
      'Check the connection, and HTTPS_PROXY if you use a proxy. To work without the registry, set DRYSTONE_PROVIDER_MIRROR.';
    const failure = registryError(
      `${displayUrl(url)} could not be fetched: ${messageOf(cause) || codeOf(cause)}`,
      hint,
    );
    if (stop.signal.aborted || BROKEN_CONNECTION.test(codeOf(cause) ?? '')) return { failure, retryAfterMs: 0 };
    throw failure;
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** Returns what `read` makes of a file, or undefined for status 404. It retries 429, 5xx and broken connections. */
export async function fetchFile<T>(url: URL, client: RegistryClient, read: BodyReader<T>): Promise<T | undefined> {
  for (let retries = 0; ; retries++) {
    const result = await fetchOnce(url, client, read);
    if ('value' in result) return result.value;
    const delay = RETRY_DELAYS_MS[retries];
    if (delay === undefined) throw result.failure;
    const retryAfter = Math.min(result.retryAfterMs, MAX_RETRY_AFTER_MS);
    await sleep(Math.max(delay, retryAfter), undefined, { signal: client.signal });
  }
}

export const missingFile = (url: URL): Failure => registryError(`there is nothing at ${displayUrl(url)}`);

/** Reads a small file into memory. Undefined if there is no such file. */
export function fetchDocument(url: URL, client: RegistryClient): Promise<Buffer | undefined> {
  return fetchFile(url, client, async (body) => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MAX_DOCUMENT_BYTES) throw registryError(`the answer of ${displayUrl(url)} is over 32 MB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  });
}
