/** Named values, of which some are secrets that are written but never read back. */
import Type, { type Static } from 'typebox';
import { invalid } from '../http/refusal.js';
import { AnyJson, Fields, Named } from '../http/schemas.js';

export const Entry = Fields({
  value: Type.Optional(AnyJson),
  secret: Type.Optional(Type.Boolean({ description: 'A secret is read without its value. Send it so to keep it.' })),
});
export type Entry = Static<typeof Entry>;

export const Values = Named(Entry);
export type Values = Static<typeof Values>;

export function mapValues<T, U>(
  values: Readonly<Record<string, T>>,
  map: (value: T, name: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, map(value, name)]));
}

export function withoutSecrets(values: Values): Values {
  return mapValues(values, (entry) => (entry.secret ? { secret: true } : entry));
}

/** Fills in the secrets that were sent without a value. What replaces a secret is secret, unless it says otherwise. */
export function withKeptSecrets(given: Values, old: Values = {}): Values {
  return mapValues(given, ({ value, secret }, name) => {
    const before = Object.hasOwn(old, name) ? old[name] : undefined;
    if (value !== undefined) return (secret ?? before?.secret) ? { value, secret: true } : { value };
    if (secret && before) return { ...before, secret: true };
    throw invalid(`${JSON.stringify(name)} has no value`, 'Give it one, or leave it out.');
  });
}

export function changedNames(before: Values, after: Values): string[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = new Set([...old.keys(), ...current.keys()]);
  return [...names].filter((name) => JSON.stringify(old.get(name)) !== JSON.stringify(current.get(name))).sort();
}
