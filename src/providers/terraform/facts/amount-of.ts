import type { Value } from '../../../core/value.js';

const DAY = 86_400;
const SECONDS: Readonly<Record<string, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: DAY,
  week: 7 * DAY,
  month: 30 * DAY,
  year: 365 * DAY,
};

/** The length of a unit such as `DAYS` or `d`, in seconds. Anything else counts as one. */
export function secondsIn(unit: Value | undefined): number {
  const start = typeof unit === 'string' ? unit.toLowerCase().replace(/(?<=.)s$/, '') : '';
  return Object.entries(SECONDS).find(([name]) => name.startsWith(start))?.[1] ?? 1;
}

function total(text: string, monthOrMinute: string): number {
  const parts = [...text.matchAll(/([\d.]+)([a-z])/gi)];
  return parts.reduce(
    (sum, [, count, unit]) => sum + Number(count) * secondsIn(unit === 'M' ? monthOrMinute : unit),
    0,
  );
}

/** A number, a date or a duration such as `600s` or `P7D`, as a number that can be compared with others of its form. */
export function amountOf(value: Value | undefined): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return undefined;
  if (/^-?[\d.]+$/.test(value)) return Number(value);
  if (/^\d{4}-\d\d-\d\d/.test(value)) return Date.parse(value);
  if (!/^P[\d.YMWDTHS]+$|^([\d.]+[dhms])+$/.test(value)) return undefined;
  const [date = '', time = ''] = value.split('T');
  return total(date, 'month') + total(time, 'minute');
}
