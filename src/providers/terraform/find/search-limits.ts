import type { ProviderClient } from '../provider-client.js';
import { withTimeout } from '../with-timeout.js';

/** Some reads keep trying for minutes when there is no such object. */
const SEARCH_TIMEOUT_MS = 15_000;
const MAX_TIMEOUTS = 3;

/** What one provider's searches have shown not to be worth waiting for again. */
export class SearchLimits {
  /** The types and forms of ids that the provider has turned down. */
  readonly wrongForms = new Set<string>();
  readonly #timedOut = new Set<string>();
  #hasAnswered = false;

  /** Undefined if it takes too long. A provider that has never answered, not even about its place, counts as offline. */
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
