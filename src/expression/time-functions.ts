import { FunctionError } from './function-error.js';
import type { Original } from './load-jsonata.js';

const OFFSET = /^(?:UTC|GMT)?([+-]?)([01]?\d|2[0-3])(?::?([0-5]\d))?$/;

/** An offset such as `+02:00` in the only form that JSONata reads, `+0200`. Undefined for any other text. */
function plainOffset(zone: string): string | undefined {
  if (/^(?:Z|UTC|GMT)$/.test(zone)) return '+0000';
  const [, sign, hours, minutes = '00'] = OFFSET.exec(zone) ?? [];
  return hours && `${sign}${hours.padStart(2, '0')}${minutes}`;
}

/** The offset that a place has at that time. Short names are not looked up, since `BST` and `IST` have several meanings. */
function offsetOfPlace(timeZone: string, millis: number): string | undefined {
  if (!timeZone.includes('/')) return undefined;
  try {
    const parts = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).formatToParts(millis);
    const offset = parts.find(({ type }) => type === 'timeZoneName')?.value ?? '';
    return plainOffset(offset.slice(0, 'GMT+00:00'.length));
  } catch (thrown) {
    if (thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}

export function fromMillis(original: Original, millis: number, picture?: string, zone = 'UTC'): unknown {
  if (Number.isNaN(new Date(millis).getTime())) {
    const hint = 'It takes the milliseconds since 1970, which have 13 digits for a date of today.';
    throw new FunctionError(`$fromMillis was given ${millis}, which is beyond any date`, { hint });
  }
  const offset = plainOffset(zone) ?? offsetOfPlace(zone, millis);
  if (offset) return original('fromMillis', millis, picture, offset);
  const hint = "Write an offset such as '+02:00', or a place such as 'Europe/Paris'.";
  throw new FunctionError(`$fromMillis does not know the time zone ${JSON.stringify(zone)}`, { hint });
}

/** Undefined for a day that the calendar lacks, which JavaScript would move into the next month. */
function readIsoTime(original: Original, text: string): number | undefined {
  const millis = original('toMillis', /T[\d:.]+$/.test(text) ? `${text}Z` : text) as number;
  const date = /^\d{4}(?:-\d\d){0,2}/.exec(text)?.[0] ?? '';
  const midnight = new Date(date);
  return !Number.isNaN(millis + midnight.getTime()) && midnight.toISOString().startsWith(date) ? millis : undefined;
}

/**
 * Removes what a picture string allows to vary: letter case, punctuation, padding, and digits beyond the millisecond.
 */
function essenceOf(time: string): string {
  return time
    .toLowerCase()
    .replace(/([.,]\d{3})\d+/g, '$1')
    .replace(/[^\p{L}\p{N}]|0/gu, '');
}

/**
 * JSONata rolls an out-of-range day or hour over into the next. A time is valid if formatting it gives the same text
 * again.
 */
function readsBack(original: Original, millis: number, text: string, picture: string): boolean {
  if (Number.isNaN(millis)) return false;
  const zones = /\[\s*z/i.test(picture) ? (text.match(/[+-]\d{1,4}(?::\d\d)?/g) ?? []) : ['UTC'];
  const withMillis = picture.replace(/\[\s*f[^\]]*\]/g, '[f001]');
  return zones.some((zone) => {
    const written = original('fromMillis', millis, withMillis.replace(/(\[\s*z[^\]]*)t\]/gi, '$1]'), plainOffset(zone));
    return essenceOf(written as string) === essenceOf(text);
  });
}

/** Reads neither today's date nor this computer's time zone. */
export function toMillis(original: Original, text: string, picture?: string): number | undefined {
  if (picture === undefined) return readIsoTime(original, text) ?? refuseTime(text);
  if (!/\[\s*Y/.test(picture.replaceAll('[[', ''))) {
    const hint = 'Give a whole date, with [Y] in the picture.';
    throw new FunctionError("$toMillis would take the year from today's date", { code: 'expression-refused', hint });
  }
  const millis = original('toMillis', text, picture) as number | undefined;
  return millis === undefined || readsBack(original, millis, text, picture) ? millis : refuseTime(text);
}

function refuseTime(text: string): never {
  const hint = 'Check the day, the month and the hour, and that they are in the right order.';
  throw new FunctionError(`there is no such date or time as ${JSON.stringify(text.slice(0, 60))}`, { hint });
}
