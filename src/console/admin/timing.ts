/** A schedule's time as the fields of a form, as a cron expression, and in words. */
import { listInWords } from './words.js';

/** In cron's order, and so with its numbers. */
export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export interface Timing {
  readonly repeat: 'once' | 'hour' | 'day' | 'week' | 'month' | 'cron';
  /** HH:MM. Each hour, only its minutes count. */
  readonly time: string;
  readonly weekdays: string[];
  /** A number, or L for the last. */
  readonly day: string;
  readonly cron: string;
}

export const DEFAULT_TIMING: Timing = {
  repeat: 'day',
  time: '06:00',
  weekdays: ['1', '2', '3', '4', '5'],
  day: '1',
  cron: '',
};

const NAMED: Readonly<Record<string, string>> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
};

const twoDigits = (number: string): string => number.padStart(2, '0');

/** Reads such as MON-FRI or 1,3. Empty for anything else. */
function weekdaysIn(field: string): string[] {
  const numbered = WEEKDAYS.reduce(
    (text, name, number) => text.replaceAll(name.slice(0, 3).toUpperCase(), String(number)),
    field.toUpperCase().replaceAll('-SUN', '-7'),
  );
  if (!/^[0-7](-[0-7])?(,[0-7](-[0-7])?)*$/.test(numbered)) return [];
  const ranges = numbered.split(',').map((range) => range.split('-').map(Number));
  const isIn = (day: number): boolean => ranges.some(([from = 0, to = from]) => from <= day && day <= to);
  return [1, 2, 3, 4, 5, 6, 0].filter((day) => isIn(day) || (day === 0 && isIn(7))).map(String);
}

/** What the form's other fields cannot say stays a cron expression. */
export function timingOf(cron: string): Timing {
  const custom: Timing = { ...DEFAULT_TIMING, repeat: 'cron', cron };
  const [, minute, hour = '', day = '', weekday = ''] =
    /^(\d+)\s+(\d+|\*)\s+(\d+|\*|L)\s+\*\s+(\S+)$/.exec(NAMED[cron] ?? cron.trim()) ?? [];
  if (minute === undefined) return custom;
  const isDaily = day === '*' && weekday === '*';
  if (hour === '*') return isDaily ? { ...custom, repeat: 'hour', time: `00:${twoDigits(minute)}` } : custom;
  const timed = { ...custom, time: `${twoDigits(hour)}:${twoDigits(minute)}` };
  if (isDaily) return { ...timed, repeat: 'day' };
  if (weekday === '*') return { ...timed, repeat: 'month', day: day.replace(/^0/, '') };
  const weekdays = weekdaysIn(weekday);
  return day === '*' && weekdays.length > 0 ? { ...timed, repeat: 'week', weekdays } : custom;
}

export function cronOf({ repeat, time, weekdays, day, cron }: Timing): string {
  if (repeat === 'cron') return cron.trim();
  const [hour, minute] = time.split(':').map(Number);
  const days = repeat === 'week' ? weekdays.toSorted().join(',') : '*';
  return `${minute} ${repeat === 'hour' ? '*' : hour} ${repeat === 'month' ? day : '*'} * ${days}`;
}

export const dayInWords = (day: string): string => (day === 'L' ? 'the last day' : `day ${day}`);

/** Such as "every Monday and Thursday at 06:30, Europe/Berlin time". */
export function cronInWords(cron: string, timezone = 'UTC'): string {
  const { repeat, time, weekdays, day } = timingOf(cron);
  const at = `at ${time}, ${timezone.replaceAll('_', ' ')} time`;
  if (repeat === 'hour')
    return time === '00:00' ? 'every hour, on the hour' : `every hour, at ${Number(time.slice(3))} past`;
  if (repeat === 'day') return `every day ${at}`;
  if (repeat === 'month') return `on ${dayInWords(day)} of each month ${at}`;
  if (repeat === 'week') {
    const names = weekdays.map((number) => WEEKDAYS[Number(number)] ?? '');
    return `${weekdays.join('') === '12345' ? 'Monday to Friday' : `every ${listInWords(names)}`} ${at}`;
  }
  const [, minutes] = /^\*\/(2|3|4|5|6|10|12|15|20|30)( \*){4}$/.exec(cron) ?? [];
  const [, hours] = /^0 \*\/(2|3|4|6|8|12)( \*){3}$/.exec(cron) ?? [];
  if (minutes ?? hours) return minutes ? `every ${minutes} minutes` : `every ${hours} hours`;
  return `at the times of the cron expression "${cron}", ${timezone} time`;
}
