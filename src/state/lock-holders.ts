import { unavailable, type StateStore } from './store.js';
import { isDead, type ProcessIdentity } from './this-process.js';

/** What a lock file says. */
export interface LockHolder extends ProcessIdentity {
  readonly format: number;
  readonly user: string;
  readonly operation: string;
  readonly since: string;
  readonly leaseMs: number;
}

/** A lock file as it was found. One that cannot be understood has no details, and still counts until it expires. */
export interface FoundLock extends Partial<LockHolder> {
  readonly token: string;
  /** Its last heartbeat, in milliseconds on the store's clock. */
  readonly renewed: number;
  /** Its holder ran on this computer and has ended. */
  readonly dead: boolean;
}

export const lockPath = (token: string): string => `locks/${token}.json`;

function parseHolder(text: string): LockHolder | undefined {
  try {
    const holder = JSON.parse(text) as LockHolder;
    const texts = [holder.user, holder.host, holder.operation, holder.since];
    const numbers = [holder.pid, holder.leaseMs];
    const whole = texts.every((item) => typeof item === 'string') && numbers.every((item) => item > 0);
    return whole ? holder : undefined;
  } catch {
    return undefined;
  }
}

export async function readLock(store: StateStore, token: string): Promise<FoundLock | undefined> {
  const [text, renewed] = await Promise.all([store.read(lockPath(token)), store.modified(lockPath(token))]);
  if (text === undefined || renewed === undefined) return undefined;
  const holder = parseHolder(text);
  return { ...holder, token, renewed, dead: holder !== undefined && isDead(holder) };
}

/** The locks among these names from the locks folder. */
export async function readLocks(store: StateStore, names: readonly string[]): Promise<FoundLock[]> {
  const tokens = names.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  return (await Promise.all(tokens.map((token) => readLock(store, token)))).filter((lock) => lock !== undefined);
}

/** Who holds the lock, or died holding it, without writing anything. */
export async function lockHolders(store: StateStore): Promise<FoundLock[]> {
  try {
    return await readLocks(store, await store.list('locks'));
  } catch (thrown) {
    throw unavailable(store, 'read', thrown);
  }
}

/**
 * Removes locks, and gives those that it removed. Pass the ones that the user was shown, so that a run which has
 * started since keeps its own. A holder that is still alive can write no more once another run has started.
 */
export async function forceUnlock(store: StateStore, locks?: readonly FoundLock[]): Promise<readonly FoundLock[]> {
  const unwanted = locks ?? (await lockHolders(store));
  try {
    await Promise.all(unwanted.map(({ token }) => store.remove(lockPath(token))));
    return unwanted;
  } catch (thrown) {
    throw unavailable(store, 'written', thrown);
  }
}

/** A clause for a message. */
export function describeHolder({ user, host, pid, operation, since }: Partial<LockHolder>): string {
  if (!pid) return 'another run holds it';
  return `${user} on ${host} (process ${pid}) has been running "${operation}" since ${since}`;
}
