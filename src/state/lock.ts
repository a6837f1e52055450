/**
 * Whoever wants the lock writes a file of their own and then looks for others. Of two who come together at least one
 * sees the other, so at most one goes ahead. A file's age is judged against another file's, on the store's one clock.
 *
 * The lock only keeps runs from getting in each other's way. What keeps state safe from a holder who was paused and
 * comes back is the journal's create-only numbering.
 */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { error, Failure } from '../core/diagnostic.js';
import { FORMAT_VERSION } from './format.js';
import { describeHolder, lockPath, readLock, readLocks, type FoundLock, type LockHolder } from './lock-holders.js';
import { unavailable, type StateStore } from './store.js';
import { thisProcess, userName } from './this-process.js';

const DEFAULT_LEASE_MS = 60_000;
/** How often those who collided step back and try again. */
const TRIES = 30;
/** Each try has a new token, so one that is met this often belongs to a holder and not to someone who is trying too. */
const SIGHTINGS = 3;
const POLL_MS = 500;

export interface LockOptions {
  readonly leaseMs?: number | undefined;
  /** How long to wait for another holder. Not at all, if left out. */
  readonly timeoutMs?: number | undefined;
  /** Told once of each holder that is waited for. */
  readonly onWait?: ((holder: FoundLock) => void) | undefined;
  /** Ends the wait. */
  readonly signal?: AbortSignal | undefined;
}

export interface Lock {
  readonly token: string;
  /** False once someone else has taken over. */
  isHeld(): Promise<boolean>;
  release(): Promise<void>;
}

const leaseOf = (lock: FoundLock): number => lock.leaseMs ?? DEFAULT_LEASE_MS;

/** The others who are still alive. The files and drafts of the dead are removed on the way. */
async function findRivals(store: StateStore, own: string): Promise<FoundLock[]> {
  const names = (await store.list('locks')).filter((name) => name !== `${own}.json`);
  if (names.length === 0) return [];
  const [others, now = 0] = await Promise.all([readLocks(store, names), store.modified(lockPath(own))]);
  for (const draft of names.filter((name) => name.endsWith('.tmp')).map((name) => `locks/${name}`)) {
    if (now - ((await store.modified(draft)) ?? now) > DEFAULT_LEASE_MS) await store.remove(draft);
  }
  const isOver = (lock: FoundLock): boolean => lock.dead || now - lock.renewed > leaseOf(lock);
  await Promise.all(others.filter(isOver).map(({ token }) => store.remove(lockPath(token))));
  return others.filter((lock) => !isOver(lock));
}

function locked(holder: FoundLock): Failure {
  const seconds = Math.ceil(leaseOf(holder) / 1000);
  return new Failure(
    error('state-locked', `this stack is locked: ${describeHolder(holder)}`, {
      hint: `Wait for that run to end, or let --lock-timeout wait for you. If it has died, the lock frees itself within ${seconds} seconds.`,
    }),
  );
}

function hold(store: StateStore, token: string, holder: LockHolder): Lock {
  const path = lockPath(token);
  const isHeld = async (): Promise<boolean> => (await store.modified(path)) !== undefined;
  const renew = async (): Promise<void> => {
    if (await isHeld()) await store.replace(path, JSON.stringify(holder));
  };
  let beating: Promise<void> | undefined;
  const beat = (): void => {
    // A missed beat is not fatal: either the next one works, or the journal refuses the next write.
    beating ??= renew()
      .catch(() => undefined)
      .finally(() => (beating = undefined));
  };
  const heartbeat = setInterval(beat, holder.leaseMs / 4).unref();
  return {
    token,
    isHeld,
    async release() {
      clearInterval(heartbeat);
      await beating;
      // A file that cannot be removed expires.
      await store.remove(path).catch(() => undefined);
    },
  };
}

/** Gives the lock, or who has it. */
async function contend(store: StateStore, operation: string, leaseMs: number): Promise<Lock | FoundLock> {
  const since = new Date().toISOString();
  const holder: LockHolder = { format: FORMAT_VERSION, user: userName(), ...thisProcess(), operation, since, leaseMs };
  const sightings = new Map<string, number>();
  for (let tries = 1; ; tries++) {
    const started = performance.now();
    const token = randomBytes(8).toString('hex');
    await store.replace(lockPath(token), JSON.stringify(holder));
    const rivals = await findRivals(store, token).catch(async (thrown: unknown) => {
      await store.remove(lockPath(token)).catch(() => undefined);
      throw thrown;
    });
    if (rivals.length === 0) return hold(store, token, holder);
    await store.remove(lockPath(token));
    for (const rival of rivals) {
      sightings.set(rival.token, (sightings.get(rival.token) ?? 0) + 1);
      if (sightings.get(rival.token) === SIGHTINGS || tries >= TRIES) return rival;
    }
    // The slower the store and the bigger the crowd, the further apart the next tries have to be.
    const took = Math.min(Math.max(performance.now() - started, 10), 1000);
    await sleep(Math.random() * took * (rivals.length + tries));
  }
}

/** Only reads, so that those who wait do not collide. It ends when the lock is worth another try. */
async function watch(store: StateStore, holder: FoundLock, deadline: number, signal?: AbortSignal): Promise<void> {
  const until = Math.min(deadline, performance.now() + leaseOf(holder) / 4);
  while (performance.now() < until) {
    const pause = Math.min(POLL_MS * (0.5 + Math.random()), until - performance.now());
    await sleep(Math.max(pause, 1), undefined, { signal }).catch(() => {
      throw new Failure(error('interrupted', 'stopped while waiting for the lock, before anything was changed'));
    });
    const found = await readLock(store, holder.token);
    if (!found || found.dead) return;
  }
}

export async function acquireLock(store: StateStore, operation: string, options: LockOptions = {}): Promise<Lock> {
  const { leaseMs = DEFAULT_LEASE_MS, timeoutMs = 0, onWait, signal } = options;
  const deadline = performance.now() + timeoutMs;
  try {
    for (let awaited: string | undefined; ;) {
      const outcome = await contend(store, operation, leaseMs);
      if ('release' in outcome) return outcome;
      if (performance.now() >= deadline) throw locked(outcome);
      if (awaited !== outcome.token) onWait?.(outcome);
      awaited = outcome.token;
      await watch(store, outcome, deadline, signal);
    }
  } catch (thrown) {
    throw unavailable(store, 'written', thrown);
  }
}
