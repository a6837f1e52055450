import type { Path, ReplaceCause } from '../../../src/plugin/index.js';

const DAY = 86_400_000;

/** Google takes 64-bit numbers as text. */
export function toMilliseconds(days: number): string {
  return String(Math.round(days * DAY));
}

/** Google gives zero or nothing for "never". */
export function toDays(milliseconds: string | undefined): number | undefined {
  return Number(milliseconds) / DAY || undefined;
}

export function inDays(days: number): string {
  return days === 1 ? '1 day' : `${rounded(days)} days`;
}

const rounded = (days: number): number => Number(days.toFixed(3));

/** A cause of data loss if a lifetime is new or shorter. Undefined stands for no limit. */
export function shortened(
  path: Path,
  from: number | undefined,
  to: number | undefined,
  effect: string,
): ReplaceCause[] {
  if (to === undefined || (from !== undefined && to >= from)) return [];
  const change = from === undefined ? `is set to ${inDays(to)}` : `is cut from ${inDays(from)} to ${rounded(to)}`;
  return [{ path, reason: `${change}, so ${effect}` }];
}

export const lifetimeInDays = { type: 'number', optional: true, max: 100_000, canonical: toMilliseconds } as const;
