import type { Session } from '../session.js';
import { withinTime } from '../within-time.js';

/** Some reads keep trying for minutes when there is no such object. */
const LONGEST_SEARCH_MS = 15_000;
const MOST_SILENCES = 3;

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
    const isOffline = !hasPlace && !this.#hasAnswered && this.#timedOut.size >= MOST_SILENCES;
    if (isOffline || this.#timedOut.has(subject)) return undefined;
    return withinTime(LONGEST_SEARCH_MS, signal, async (until) => {
      const found = await search(until);
      if (until.aborted && typeof found !== 'object') return void this.#timedOut.add(subject);
      this.#hasAnswered ||= found !== undefined;
      return found;
    });
  }
}

const limits = new WeakMap<Session, SearchLimits>();

export function limitsOf(session: Session): SearchLimits {
  const known = limits.get(session) ?? new SearchLimits();
  limits.set(session, known);
  return known;
}
