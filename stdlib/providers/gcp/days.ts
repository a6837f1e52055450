const DAY = 86_400_000;

/** Google takes 64-bit numbers as text. */
export function toMilliseconds(days: number): string {
  return String(Math.round(days * DAY));
}

/** Google gives zero or nothing for "never". */
export function toDays(milliseconds: string | undefined): number | undefined {
  return Number(milliseconds) / DAY || undefined;
}

export const lifetimeInDays = { type: 'number', optional: true, max: 100_000, canonical: toMilliseconds } as const;
