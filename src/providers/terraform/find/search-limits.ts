import type { ProviderClient } from '../provider-client.js';
import { withTimeout } from '../with-timeout.js';

/** Some reads keep trying for minutes when there is no such object. */
const SEARCH_TIMEOUT_MS = 15_000;
const MAX_TIMEOUTS = 3;

/** Remembers which searches of one provider failed or timed out, so that they are not tried again. */
class SearchLimits {
  /** The types and forms of ids that the provider has turned down. */
  readonly wrongForms = new Set<string>();
  readonly #timedOut = new Set<string>();
  #hasAnswered = false;

  /**
   * Runs a search, and returns undefined if it times out. After several timeouts, a provider that has never
   * answered counts as offline.
   */
  async run<T>(
    subject: string,
    hasPlace: boolean,
    signal: AbortSignal,
    search: (until: AbortSignal) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const isOffline = !hasPlace && !this.#hasAnswered && this.#timedOut.size >= MAX_TIMEOUTS;
    if (isOffline || this.#timedOut.has(subject)) return undefined;
    return withTimeout(SEARCH_TIMEOUT_MS, signal, async (until) => {
      const found = await search(until);
      if (until.aborted && typeof found !== 'object') return void this.#timedOut.add(subject);
      this.#hasAnswered ||= found !== undefined;
      return found;
    });
  }
}

const limits = new WeakMap<ProviderClient, SearchLimits>();

export function limitsOf(client: ProviderClient): SearchLimits {
  const known = limits.get(client) ?? new SearchLimits();
  limits.set(client, known);
  return known;
}
