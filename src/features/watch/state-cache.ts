import { listNumbers, pathOf, type State } from '../../state/index.js';
import type { StackBackend } from '../../deploy/storage/stack-backend.js';

/** How often to poll a shared store, where each poll is a call to a cloud. */
const SHARED_INTERVAL_MS = 10_000;

/** Text that every write to the state changes, and every change to what a team server adds. */
async function versionOf({ store, server }: Entry['storage']): Promise<string> {
  try {
    if (server) return String(await server.revision());
    const [journal, snapshots] = await Promise.all([listNumbers(store, 'journal'), listNumbers(store, 'snapshots')]);
    const newest = snapshots.at(-1);
    const written = newest === undefined ? undefined : await store.modified(pathOf('snapshots', newest));
    return `${journal.at(-1)} ${newest} ${written}`;
  } catch {
    return 'unreadable';
  }
}

interface Entry {
  /** Everything that decides where the state is, and whether it is the stack's own. */
  readonly settings: string;
  readonly storage: Pick<StackBackend, 'store' | 'shared' | 'server'>;
  readonly version: string;
  state?: State;
}

/** A stack's state, read again only when it has been written to. */
export class StateCache {
  #entry: Entry | undefined;
  #polled = { version: '', at: 0 };

  async read(backend: StackBackend): Promise<State> {
    const { sandbox, deployed, secrets } = backend.settings;
    const settings = JSON.stringify([backend.project, sandbox, backend.store.location, secrets?.text, deployed?.id]);
    const old = this.#entry?.settings === settings ? this.#entry : undefined;
    if (old?.state && old.storage.shared) return old.state;

    const storage = old?.storage ?? { store: backend.store, shared: backend.shared, server: backend.server };
    const version = await versionOf(storage);
    if (old?.state && old.version === version) return old.state;
    const entry: Entry = { settings, storage, version };
    this.#entry = entry;
    this.#polled = { version, at: Date.now() };
    entry.state = await backend.read();
    return entry.state;
  }

  /** True once another run has written the state and then paused, so that its every step does not cause a plan. */
  async poll(): Promise<boolean> {
    const entry = this.#entry;
    if (!entry) return false;
    const before = this.#polled;
    const quiet = before.version === entry.version;
    if (quiet && entry.storage.shared && Date.now() - before.at < SHARED_INTERVAL_MS) return false;
    const version = await versionOf(entry.storage);
    if (entry !== this.#entry) return false;
    this.#polled = { version, at: Date.now() };
    if (version === entry.version || version !== before.version) return false;
    this.#entry = { settings: entry.settings, storage: entry.storage, version };
    return true;
  }

  clear(): void {
    this.#entry = undefined;
  }
}
