import { useSyncExternalStore } from 'react';

export interface Store<T> {
  readonly get: () => T;
  readonly set: (value: T) => void;
  /** A hook that gives the value, and draws again when it changes. */
  readonly use: () => T;
}

/** One value that any code can set. */
export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  const get = (): T => current;
  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  function set(value: T): void {
    current = value;
    for (const listener of listeners) listener();
  }
  return { get, set, use: () => useSyncExternalStore(subscribe, get) };
}
