/** Text that is equal for equal data, whatever the order of keys. A field that is undefined counts as absent. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, part: unknown) =>
    typeof part === 'object' && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

export function same(a: unknown, b: unknown): boolean {
  return fingerprint(a) === fingerprint(b);
}
