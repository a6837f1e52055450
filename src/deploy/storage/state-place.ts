import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import type { Text } from '../../language/index.js';
import { describeHolder } from '../../state/lock-holders.js';
import type { LockOptions } from '../../state/lock.js';
import type { StateStore } from '../../state/store.js';
import { localStore } from '../../state/stores/local-store.js';
import { remoteStore } from '../../state/stores/remote-store.js';
import { looksLikeAddress, parseStoreAddress } from '../../state/stores/store-address.js';
import { DATA_FOLDER } from '../../project/project-folder.js';
import type { Session, StackHandle } from '../../project/session.js';

export const DEFAULT_PLACE = `${DATA_FOLDER}/`;

/** A stack's own folder under `.drystone/`. */
export const localFolder = (stack: string): string => `${DATA_FOLDER}/stacks/${stack}`;

export interface StatePlace {
  /** It connects when it is first used, and keeps no process alive. */
  readonly store: StateStore;
  /** The setting as it may be noted and shown: never with a password. */
  readonly text: string;
  readonly shared: boolean;
}

/** The store that a `state:` setting names for one stack. */
export function statePlace(
  setting: (Pick<Text, 'text'> & Partial<Text>) | undefined,
  { dir, name, env }: Pick<StackHandle, 'dir' | 'name' | 'env'>,
): StatePlace {
  const inFolder = (folder: string, text: string): StatePlace => ({
    store: localStore(resolve(dir, folder), folder),
    text,
    shared: false,
  });
  const root = setting?.text.replace(/^file:\/\//i, '').replace(/[\\/]+$/, '') ?? DATA_FOLDER;
  if (!setting || root.replace(/^\.\//, '') === DATA_FOLDER) return inFolder(localFolder(name), DEFAULT_PLACE);
  if (!looksLikeAddress(root)) return inFolder(`${root}/${name}`, setting.text);
  const address = parseStoreAddress(setting.text, { span: setting.span });
  return { store: remoteStore(address, name, env), text: address.text, shared: true };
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
export function lockSettings(session: Session, signal?: AbortSignal): LockOptions {
  const { env, lockTimeout = 0 } = session.handle;
  if (!(lockTimeout >= 0)) throw new Failure(error('usage', 'lockTimeout must be a number of seconds, 0 or more'));
  return {
    leaseMs: leaseOf(env.DRYSTONE_LOCK_LEASE),
    signal,
    timeoutMs: lockTimeout * 1000,
    onWait(holder) {
      const message = `Waiting up to ${lockTimeout} seconds for the lock on this stack: ${describeHolder(holder)}.`;
      session.tell({ type: 'notice', code: 'waiting-for-lock', message });
    },
  };
}
