import { entriesOf, isList, isMapping, mappingOf, Secret, UNKNOWN, type Value } from './value.js';

/** `top` is the key of the viewed mapping under which the value was read. */
export interface ReadWatcher {
  secret(value: Value): void;
  /** Called before the read throws, so the read is recorded even if the plugin catches the exception. */
  unknown(top: string | undefined): void;
}

const NOT_KNOWN = new Error('This value is not known until apply');

export function watchedRead(value: Value, watcher: ReadWatcher, top?: string): unknown {
  if (value instanceof Secret) {
    watcher.secret(value.reveal());
    return watchedRead(value.reveal(), watcher, top);
  }
  if (value !== UNKNOWN) return watchedView(value, watcher, top);
  watcher.unknown(top);
  throw NOT_KNOWN;
}

/** A plain copy for a plugin's code, in which each unknown or secret part is behind a getter. */
export function watchedView(value: Value, watcher: ReadWatcher, top?: string): unknown {
  if (!isList(value) && !isMapping(value)) return value;
  const entries = isList(value) ? value.map((item, index) => [String(index), item] as const) : entriesOf(value);
  const copy = isList(value) ? [...value] : mappingOf(entries);
  for (const [key, child] of entries) {
    if (typeof child !== 'object' || child === null) continue;
    const read = (): unknown => watchedRead(child, watcher, top ?? key);
    if (child === UNKNOWN || child instanceof Secret) Object.defineProperty(copy, key, { get: read });
    else (copy as Record<string, unknown>)[key] = read();
  }
  return copy;
}
