import { SignInError } from '../../../../src/cloud/token-cache.js';
import { retry } from '../../../../src/plugin/index.js';
import { ApiFailure, signInFailure } from './api-failure.js';
import type { Client } from './client.js';
import type { Operation, RestRequest } from './request.js';

export interface Call {
  readonly client: Client;
  readonly signal: AbortSignal;
  readonly progress: (message: string) => void;
}

/** Against Google the pauses between the tries add up to about a minute and a half. */
const MAX_TRIES = 12;
const REPLY_TIMEOUT = 120_000;

/** Tries `attempt` again, a little later each time, while `shouldRetry` accepts its error. */
export function persist<T>(
  { client, signal }: Call,
  attempt: () => Promise<T>,
  shouldRetry: (thrown: unknown, tries: number) => boolean,
): Promise<T> {
  let tries = 0;
  const options = { signal, timeout: Infinity, interval: client.pause };
  return retry(attempt, (thrown) => ++tries < MAX_TRIES && shouldRetry(thrown, tries), options);
}

/** Every request is safe to repeat: a create is recognised by its mark, and a patch names the version that it read. */
export function callApi<T = unknown>(call: Call, operation: Operation, send: () => Promise<unknown>): Promise<T> {
  let uncertain = false;
  const attempt = async (): Promise<T> => {
    call.signal.throwIfAborted();
    try {
      const reply = await untilAborted(send(), call.signal);
      // A proxy's sign-in page has the status 200 too.
      if (operation.method !== 'DELETE' && typeof reply !== 'object') throw new Error('the reply was not JSON');
      return reply as T;
    } catch (thrown) {
      if (call.signal.aborted) throw thrown;
      if (thrown instanceof SignInError) throw signInFailure(thrown, uncertain);
      const failure = new ApiFailure(thrown, operation, call.client.project, uncertain);
      uncertain = failure.uncertain;
      throw failure;
    }
  };
  return persist(call, attempt, (thrown, tries) => {
    if (!(thrown instanceof ApiFailure)) return false;
    if (thrown.kind === 'throttled') call.progress('Google Cloud asked to slow down');
    return thrown.kind === 'unreachable' ? tries < 3 : thrown.kind !== 'refused';
  });
}

export function callRest<T>(call: Call, request: RestRequest): Promise<T> {
  return callApi<T>(call, request, () => call.client.request(request));
}

/** The SDKs take no signal, and BigQuery's ignores its own timeout. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    const timer = setTimeout(() => reject(new Error('no reply came in two minutes')), REPLY_TIMEOUT).unref();
    signal.addEventListener('abort', stop, { once: true });
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
    });
  });
}

/** A page may be short, or empty, and still have another after it. */
export async function* pagesOf<Page>(
  call: Call,
  request: Omit<RestRequest, 'method'>,
): AsyncGenerator<Page & { nextPageToken?: string }> {
  let pageToken: string | undefined;
  do {
    const query = pageToken ? { ...request.query, pageToken } : request.query;
    const page = await callRest<Page & { nextPageToken?: string }>(call, { ...request, method: 'GET', query });
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}
