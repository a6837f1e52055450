import { codeOf, Failure, messageOf } from '../../../core/diagnostic.js';
import { installError } from './install-error.js';

const SILENCE_LIMIT = 60_000;
const MOST_REDIRECTS = 10;
const MOST_DOCUMENT_BYTES = 32 * 2 ** 20;

export interface Client {
  readonly registry: URL;
  /** Sent to the registry itself, and never to a host that it points at. */
  readonly token: string | undefined;
  readonly signal: AbortSignal | undefined;
}

const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

/** A query may hold a signed token. */
const shown = (url: URL): string => `${url.protocol}//${url.host}${url.pathname}`;

export function registryError(message: string, hint?: string): Failure {
  const usual = 'Try again later. To work without the registry, set DRYSTONE_PROVIDER_MIRROR.';
  return installError('registry-error', message, hint ?? usual);
}

/** Resolves an address that the registry gave, or its own, and refuses one that others could listen in on. */
export function safeUrl(text: string, base: URL, registry: URL): URL {
  if (!URL.canParse(text, base.href)) throw registryError(`${shown(base)} gave an address that cannot be read`);
  const url = new URL(text, base);
  if (url.username || url.password) {
    throw registryError(`the address ${shown(url)} holds a password`, 'Give a token in TF_TOKEN_<host> instead.');
  }
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url) && isLoopback(registry))) return url;
  const hint = 'Providers are only fetched over https, or from a registry on this computer.';
  throw registryError(`${shown(url)} is not a secure address`, hint);
}

async function follow(first: URL, { registry, token }: Client, signal: AbortSignal): Promise<Response> {
  for (let url = first, hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const headers = token && url.origin === registry.origin ? { authorization: `Bearer ${token}` } : undefined;
    const response = await fetch(url, { redirect: 'manual', headers, signal });
    const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (location === null) return response;
    await response.body?.cancel();
    url = safeUrl(location, url, registry);
  }
  throw registryError(`${shown(first)} redirects without end`);
}

/** Passes a file to `take` piece by piece. False if there is no such file. `total` is 0 if it is not known. */
export async function fetchFile(
  url: URL,
  client: Client,
  take: (chunk: Uint8Array, total: number) => Promise<void> | void,
): Promise<boolean> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error('no answer for a minute')), SILENCE_LIMIT);
  try {
    const signal = AbortSignal.any([stop.signal, ...(client.signal ? [client.signal] : [])]);
    const { ok, status, body, headers } = await follow(url, client, signal);
    if (status === 404) return false;
    const denied = status === 401 || status === 403;
    const hint = denied
      ? 'If the registry is private, set its token in TF_TOKEN_<host>, with _ for each dot.'
      : undefined;
    if (!ok) throw registryError(`${shown(url)} answered with status ${status}`, hint);
    for await (const chunk of body ?? []) {
      timer.refresh();
      await take(chunk as Uint8Array, Number(headers.get('content-length')));
    }
    return true;
  } catch (thrown) {
    // A system error that is not wrapped comes from the disk.
    if (thrown instanceof Failure || (thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    const cause = (thrown as Error).cause ?? thrown;
    const hint = 'Check the connection and try again. To work without one, set DRYSTONE_PROVIDER_MIRROR.';
    throw registryError(`${shown(url)} could not be fetched: ${messageOf(cause) || codeOf(cause)}`, hint);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

export const missingFile = (url: URL): Failure => registryError(`there is nothing at ${shown(url)}`);

/** A small file, whole. Undefined if there is none. */
export async function fetchDocument(url: URL, client: Client): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const found = await fetchFile(url, client, (chunk) => {
    size += chunk.length;
    if (size > MOST_DOCUMENT_BYTES) throw registryError(`the answer of ${shown(url)} is over 32 MB`);
    chunks.push(chunk);
  });
  return found ? Buffer.concat(chunks) : undefined;
}
