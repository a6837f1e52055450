/** How an Azure or Google access token is kept, renewed and asked for again after a fault. */
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * `missing`: no source has credentials. `refused`: there are some, and they do not work. `unreachable`: the sign-in
 * service gave no answer, or a server error.
 */
type Reason = 'missing' | 'refused' | 'unreachable';

/** A failed sign-in. The message and the hint are written for the user, and quote no secret. */
export class SignInError extends Error {
  readonly reason: Reason;
  readonly hint: string;

  constructor(reason: Reason, message: string, hint: string) {
    super(message);
    this.reason = reason;
    this.hint = hint;
  }
}

export function signInUnreachable(cloud: string, detail: string): SignInError {
  const hint = 'Check the network connection and the proxy, then run the command again.';
  return new SignInError('unreachable', `the sign-in service of ${cloud} cannot be reached (${detail})`, hint);
}

/** Whether a request that got this HTTP status may succeed later. 0 stands for no answer. */
export const isTransient = (status: number): boolean => [0, 408, 429].includes(status) || status >= 500;

export interface Token<T> {
  readonly value: T;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
}

/** The SDKs and command-line tools hand back their cached token until it has about five minutes left. */
const RENEW_BEFORE_MS = 3 * 60_000;
/** A token with less time left than this could expire while a request is on its way. */
const LAST_USE_MS = 30_000;
/** The pauses between the tries add up to about eight seconds. */
const TRIES = 6;

/**
 * Keeps a token until shortly before it expires. Callers that need a new one at the same time share one request. If
 * that fails with a fault that may pass, the old token is used while it lasts, and after that the request is retried.
 */
export function cachedToken<T>(
  request: (signal?: AbortSignal) => Promise<Token<T>>,
): (signal?: AbortSignal) => Promise<T> {
  let token: Token<T> | undefined;
  let renewing: Promise<Token<T>> | undefined;
  const validFor = (ms: number): Token<T> | undefined =>
    token && token.expiresAt > Date.now() + ms ? token : undefined;

  async function renew(signal?: AbortSignal): Promise<Token<T>> {
    for (let tries = 1; ; tries++) {
      try {
        token = await request(signal);
        return token;
      } catch (thrown) {
        // A tool such as `az` reports a network fault as missing credentials, so that counts once it has worked.
        const mayPass =
          thrown instanceof SignInError && (thrown.reason === 'unreachable' || (thrown.reason === 'missing' && token));
        if (!mayPass) throw thrown;
        const old = validFor(LAST_USE_MS);
        if (old) return old;
        if (tries === TRIES) throw thrown;
        await sleep(125 * 2 ** tries, undefined, { signal });
      }
    }
  }

  return async (signal) => {
    const fresh = validFor(RENEW_BEFORE_MS);
    if (fresh) return fresh.value;
    renewing ??= renew(signal).finally(() => (renewing = undefined));
    return (await renewing).value;
  };
}
