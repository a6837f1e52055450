import { sameValue, type Json, type Value } from './value.js';

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

// Each of these gives undefined for a value that cannot be read as its type.

export function toText(value: Value): string | undefined {
  return typeof value === 'object' ? undefined : String(value);
}

export function toNumber(value: Value): number | undefined {
  const number = typeof value === 'string' && NUMBER.test(value.trim()) ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export function toInteger(value: Value): number | undefined {
  const number = toNumber(value);
  return Number.isSafeInteger(number) ? number : undefined;
}

export function toBoolean(value: Value): boolean | undefined {
  if (typeof value === 'string') return BOOLEANS.get(value.trim().toLowerCase());
  return typeof value === 'boolean' ? value : undefined;
}

/** The choice that the value stands for, in the choice's own spelling. An exact match wins. */
export function toChoice(value: Value, choices: readonly Json[]): Json | undefined {
  const exact = choices.find((choice) => sameValue(choice, value));
  if (exact !== undefined) return exact;
  const folded = toText(value)?.toLowerCase();
  return choices.find((choice) => {
    if (typeof choice === 'number') return choice === toNumber(value);
    if (typeof choice === 'boolean') return choice === toBoolean(value);
    return typeof choice === 'string' && choice.toLowerCase() === folded;
  });
}
