/** Names for what an import adds to a program. */
import type { ProjectFiles } from '../../core/files.js';
import { programFromData } from '../../language/index.js';

/** The words as one name that a program accepts, unless it is reserved. */
export function nameOf(words: readonly (string | number)[]): string {
  const name = words
    .join('-')
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w]+/g, '-')
    .replace(/^-|-$/g, '');
  return /^[A-Za-z]/.test(name) ? name : `tf${name && '-'}${name}`;
}

export function isReserved(name: string, files: ProjectFiles): boolean {
  return (
    /^[a-z]+$/.test(name) && programFromData(files, { name: 'p', variables: { [name]: 1 } }).diagnostics.length > 0
  );
}

/** Hands out names that differ from each other and from those given, also as environment variables. */
export function namer(taken: Iterable<string>): (wanted: string) => string {
  const fold = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');
  const used = new Set(Array.from(taken, fold));
  const counts = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    while (used.has(fold(name))) {
      const count = (counts.get(wanted) ?? 1) + 1;
      counts.set(wanted, count);
      name = `${wanted}-${count}`;
    }
    used.add(fold(name));
    return name;
  };
}
