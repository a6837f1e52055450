import { listNumbers, pathOf, type State, type StateStore } from '../../state/index.js';
import type { StackBackend } from '../../deploy/storage/stack-backend.js';

/** How often to ask a store that other computers can reach, where each look is a call to a cloud. */
const SHARED_INTERVAL_MS = 10_000;

/** Text that every write to the state changes. */
async function versionOf(store: StateStore): Promise<string> {
  try {
    const [journal, snapshots] = await Promise.all([listNumbers(store, 'journal'), listNumbers(store, 'snapshots')]);
    const newest = snapshots.at(-1);
    const written = newest === undefined ? undefined : await store.modified(pathOf('snapshots', newest));
    return `${journal.at(-1)} ${newest} ${written}`;
  } catch {
    return 'unreadable';
  }
}

interface Seen {
  /** All that decides where the state is, and whether it is the stack's own. */
  readonly settings: string;
  readonly place: Pick<StackBackend, 'store' | 'shared'>;
  readonly version: string;
  state?: State;
}

/** A stack's state, read again only when it has been written to. */
export class KeptState {
  #seen: Seen | undefined;
  #polled = { version: '', at: 0 };

  async read(backend: StackBackend): Promise<State> {
    const { sandbox, deployed, secrets } = backend.settings;
    const settings = JSON.stringify([backend.project, sandbox, backend.store.location, secrets?.text, deployed?.id]);
    const old = this.#seen?.settings === settings ? this.#seen : undefined;
    if (old?.state && old.place.shared) return old.state;

    const place = old?.place ?? { store: backend.store, shared: backend.shared };
    const version = await versionOf(place.store);
    if (old?.state && old.version === version) return old.state;
    const seen: Seen = { settings, place, version };
    this.#seen = seen;
    this.#polled = { version, at: Date.now() };
    seen.state = await backend.read();
    return seen.state;
  }

  /** True once another run has written the state and paused: planning after each of its steps would help nobody. */
  async poll(): Promise<boolean> {
    const seen = this.#seen;
    if (!seen) return false;
    const before = this.#polled;
    const quiet = before.version === seen.version;
    if (quiet && seen.place.shared && Date.now() - before.at < SHARED_INTERVAL_MS) return false;
    const version = await versionOf(seen.place.store);
    if (seen !== this.#seen) return false;
    this.#polled = { version, at: Date.now() };
    if (version === seen.version || version !== before.version) return false;
    this.#seen = { settings: seen.settings, place: seen.place, version };
    return true;
  }

  clear(): void {
    this.#seen = undefined;
  }
}
