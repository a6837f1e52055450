import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { stateLocation, type StateSetting } from '../../project/state-location.js';
import { describeHolder, localStore, remoteStore, type LockOptions, type StateStore } from '../../state/index.js';
import type { Workspace, StackHandle } from '../../project/workspace.js';

export interface OpenedStore {
  /** It connects when it is first used, and keeps no process alive. */
  readonly store: StateStore;
  /** The setting as it may be noted and shown: never with a password. */
  readonly text: string;
  readonly shared: boolean;
}

/** The store that a `state:` setting names for one stack. */
export function openStore(
  setting: StateSetting | undefined,
  { dir, name, env, login }: Pick<StackHandle, 'dir' | 'name' | 'env' | 'login'>,
): OpenedStore {
  const location = stateLocation(setting, name);
  const { text } = location;
  return 'address' in location
    ? { store: remoteStore({ ...location.address, login }, name, env), text, shared: true }
    : { store: localStore(resolve(dir, location.folder), location.folder), text, shared: false };
}

function leaseOf(text: string | undefined): number | undefined {
  if (!text) return undefined;
  const seconds = Number(text.replace(/s$/, ''));
  if (seconds >= 1 && seconds <= 86_400) return seconds * 1000;
  throw new Failure(
    error('usage', 'DRYSTONE_LOCK_LEASE is not a number of seconds', { hint: 'Give one from 1 to 86400.' }),
  );
}

/** `signal` ends a wait for the lock. */
export function lockSettings(workspace: Workspace, signal?: AbortSignal): LockOptions {
  const { env, lockTimeout = 0 } = workspace.handle;
  if (!(lockTimeout >= 0)) throw new Failure(error('usage', 'lockTimeout must be a number of seconds, 0 or more'));
  return {
    leaseMs: leaseOf(env.DRYSTONE_LOCK_LEASE),
    signal,
    timeoutMs: lockTimeout * 1000,
    onWait(holder) {
      const message = `Waiting up to ${lockTimeout} seconds for the lock on this stack: ${describeHolder(holder)}.`;
      workspace.tell({ type: 'notice', code: 'waiting-for-lock', message });
    },
  };
}
