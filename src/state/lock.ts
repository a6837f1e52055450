/**
 * Whoever wants the lock writes a file of their own and then looks for others. Of two who come together at least one
 * sees the other, so at most one goes ahead. A file's age is judged against another file's, on the store's one clock.
 *
 * The lock only keeps runs from getting in each other's way. What keeps state safe from a holder who was paused and
 * comes back is the journal's create-only numbering.
 */
import { randomBytes } from 'node:crypto';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { error, Failure } from '../core/diagnostic.js';
import { FORMAT_VERSION } from './format.js';
import { unavailable, type StateStore } from './store.js';
import { isDead, thisProcess, type ProcessIdentity } from './this-process.js';

export const DEFAULT_LEASE_MS = 60_000;
/** How often those who collided step back and try again. */
const TRIES = 6;

export interface LockHolder extends ProcessIdentity {
  readonly format: number;
  readonly user: string;
  readonly operation: string;
  readonly since: string;
  readonly leaseMs: number;
}

export interface Lock {
  readonly token: string;
  /** False once someone else has taken over. */
  isHeld(): Promise<boolean>;
  release(): Promise<void>;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'someone';
  }
}

function parseHolder(text: string): Partial<LockHolder> {
  try {
    return { ...(JSON.parse(text) as LockHolder) };
  } catch {
    return {};
  }
}

/** The first holder other than `own` that is still alive. The files of the dead are removed on the way. */
async function findRival(store: StateStore, own: string): Promise<Partial<LockHolder> | undefined> {
  const now = (await store.modified(own)) ?? 0;
  for (const name of await store.list('locks')) {
    const path = `locks/${name}`;
    if (path === own || !name.endsWith('.json')) continue;
    const [text, modified] = await Promise.all([store.read(path), store.modified(path)]);
    if (text === undefined || modified === undefined) continue;
    const holder = parseHolder(text);
    const expired = now - modified > (holder.leaseMs ?? DEFAULT_LEASE_MS);
    if (!expired && !(holder.pid && isDead(holder as LockHolder))) return holder;
    await store.remove(path);
  }
  return undefined;
}

function locked({ user, host, pid, operation, since, leaseMs = DEFAULT_LEASE_MS }: Partial<LockHolder>): Failure {
  const who = pid
    ? `${user} on ${host} (process ${pid}) has been running "${operation}" since ${since}`
    : 'by another run';
  return new Failure(
    error('state-locked', `this stack is locked: ${who}`, {
      hint: `Wait for that run to end. If it has died, the lock frees itself within ${Math.ceil(leaseMs / 1000)} seconds.`,
    }),
  );
}

function hold(store: StateStore, token: string, path: string, text: string, leaseMs: number): Lock {
  const isHeld = async (): Promise<boolean> => (await store.modified(path)) !== undefined;
  const renew = async (): Promise<void> => {
    if (await isHeld()) await store.replace(path, text);
  };
  let beating: Promise<void> = Promise.resolve();
  // A missed beat is not fatal: either the next one works, or the journal refuses the next write.
  const heartbeat = setInterval(() => void (beating = beating.then(renew).catch(() => undefined)), leaseMs / 4).unref();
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

export async function acquireLock(store: StateStore, operation: string, leaseMs = DEFAULT_LEASE_MS): Promise<Lock> {
  const since = new Date().toISOString();
  const holder: LockHolder = { format: FORMAT_VERSION, user: userName(), ...thisProcess(), operation, since, leaseMs };
  const text = JSON.stringify(holder);
  try {
    for (let tries = 1; ; tries++) {
      const token = randomBytes(8).toString('hex');
      const path = `locks/${token}.json`;
      await store.replace(path, text);
      const rival = await findRival(store, path);
      if (!rival) return hold(store, token, path, text, leaseMs);
      await store.remove(path);
      if (tries === TRIES) throw locked(rival);
      await sleep(Math.random() * 20 * tries);
    }
  } catch (thrown) {
    throw unavailable(store, 'written', thrown);
  }
}
