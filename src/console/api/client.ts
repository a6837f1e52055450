/** Calls to the REST API. The session is a cookie, which the browser adds. */
import { createStore } from '../shared/store.js';

/** A refusal by the server, or status 0 where it could not be reached. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly hint: string | undefined;

  constructor(status: number, code: string, message: string, hint?: string) {
    super(message);
    this.status = status;
    this.code = code;
    this.hint = hint;
  }
}

export const hasCode = (error: unknown, code: string): boolean => error instanceof ApiError && error.code === code;

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** True from the first refusal for want of a session, until the server knows the caller again. */
export const signedOut = createStore(false);

/** Leaves out what is undefined or empty. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : path;
}

function unreachable(): ApiError {
  return new ApiError(0, 'unreachable', 'the server cannot be reached', 'Check your connection, and try again.');
}

async function call<T>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const content = body !== undefined && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await fetch(path, { method, signal, ...content }).catch((thrown: unknown) => {
    throw signal?.aborted ? thrown : unreachable();
  });
  // A proxy answers with a page of its own while the server is down.
  const answer = (await response.json().catch(() => undefined)) as { error?: Partial<ApiError> } | undefined;
  if (response.ok && answer !== undefined) return answer as T;
  const { code, message, hint } = answer?.error ?? {};
  if (code === undefined || message === undefined) throw unreachable();
  if (code !== 'not-signed-in') throw new ApiError(response.status, code, message, hint);
  signedOut.set(true);
  throw new ApiError(
    response.status,
    code,
    'your sign-in had ended, so nothing was done',
    'Try again once you are signed in.',
  );
}

/** Each takes the type of the answer, as the server exports it, and throws an `ApiError`. */
export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> =>
    call('GET', withQuery(path, query), undefined, signal),
  post: <T = object>(path: string, body?: unknown, signal?: AbortSignal): Promise<T> =>
    call('POST', path, body, signal),
  put: <T = object>(path: string, body?: unknown, signal?: AbortSignal): Promise<T> => call('PUT', path, body, signal),
  patch: <T = object>(path: string, body?: unknown): Promise<T> => call('PATCH', path, body),
  delete: <T = object>(path: string): Promise<T> => call('DELETE', path),
};
