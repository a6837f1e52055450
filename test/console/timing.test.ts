import { Cron } from 'croner';
import { expect, test } from 'vitest';
import { cronInWords, cronOf, timingOf } from '../../src/console/admin/timing.js';

const timesOf = (cron: string) => new Cron(cron, { timezone: 'UTC', mode: '5-part' }).nextRuns(15, new Date(0));

test.each([
  ['@daily', 'every day at 00:00, UTC time'],
  ['@weekly', 'every Sunday at 00:00, UTC time'],
  ['15 * * * *', 'every hour, at 15 past'],
  ['30 6 * * mon-fri', 'Monday to Friday at 06:30, UTC time'],
  ['0 9 * * FRI-SUN', 'every Friday, Saturday and Sunday at 09:00, UTC time'],
  ['0 9 * * 7,3', 'every Wednesday and Sunday at 09:00, UTC time'],
  ['5 18 L * *', 'on the last day of each month at 18:05, UTC time'],
  ['*/15 * * * *', 'every 15 minutes'],
  ['*/7 * * * *', 'at the times of the cron expression "*/7 * * * *", UTC time'],
  ['0 9 1 * MON', 'at the times of the cron expression "0 9 1 * MON", UTC time'],
  ['0 * * * MON', 'at the times of the cron expression "0 * * * MON", UTC time'],
])('%s is said in words, and the form saves it with the same times', (cron, words) => {
  expect(cronInWords(cron)).toBe(words);
  expect(timesOf(cronOf(timingOf(cron)))).toEqual(timesOf(cron));
});
