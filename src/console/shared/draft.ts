import { useForceUpdate } from '@mantine/hooks';
import { useMe } from '../api/session.js';

/** Holds every draft of this page, and is the only place for those that are secret. */
const inMemory = new Map<string, unknown>();

function read(key: string): unknown {
  if (!inMemory.has(key)) inMemory.set(key, JSON.parse(sessionStorage.getItem(key) ?? 'null'));
  return inMemory.get(key);
}

/**
 * Like `useState`, but it outlasts a move to another screen, a reload and an expired sign-in. It belongs to one person
 * and one tab. A `secret` one is never stored, so a reload loses it. The third item discards the draft.
 */
export function useDraft<T>(
  name: string,
  initial: T,
  { secret = false }: { readonly secret?: boolean } = {},
): [T, (value: T | ((old: T) => T)) => void, () => void] {
  const key = `draft1 ${useMe().name} ${name}`;
  const redraw = useForceUpdate();
  const current = (): T => (read(key) as T | null) ?? initial;
  function keep(value: T | null): void {
    inMemory.set(key, value);
    redraw();
    if (value === null) sessionStorage.removeItem(key);
    else if (!secret) sessionStorage.setItem(key, JSON.stringify(value));
  }
  const set = (value: T | ((old: T) => T)): void => keep(value instanceof Function ? value(current()) : value);
  return [current(), set, () => keep(null)];
}
