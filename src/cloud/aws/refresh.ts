import type { CredentialProvider, Credentials } from './client.js';

const REFRESH_MARGIN_MS = 5 * 60_000;

const timeLeft = ({ expiration }: Credentials): number => (expiration?.getTime() ?? Infinity) - Date.now();

/**
 * Keeps credentials until shortly before they expire, so that all clients act as the same identity. Calls that run at
 * the same time share one refresh. If a refresh fails, the old credentials are used for as long as they are valid.
 */
export function refreshing(source: CredentialProvider): CredentialProvider {
  let current: Credentials | undefined;
  let pending: Promise<Credentials> | undefined;
  return async () => {
    if (current && timeLeft(current) > REFRESH_MARGIN_MS) return current;
    try {
      pending ??= source().finally(() => (pending = undefined));
      current = await pending;
    } catch (thrown) {
      if (!current || timeLeft(current) <= 0) throw thrown;
    }
    return current;
  };
}
