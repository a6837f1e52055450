import { Cron } from 'croner';
import { messageOf } from '../../core/diagnostic.js';
import { invalid } from '../http/refusal.js';

export interface Timing {
  readonly cron?: string;
  readonly timezone?: string;
  readonly at?: string;
}

const EXAMPLE = 'Give the minute, hour, day, month and weekday. "30 6 * * MON-FRI" is 06:30 on working days.';

/** The first time after `now`, or null if there is none. */
export function nextTime({ cron, timezone = 'UTC', at = '' }: Timing, now: number): number | null {
  if (cron === undefined) return Date.parse(at) > now ? Date.parse(at) : null;
  return new Cron(cron, { timezone, mode: '5-part' }).nextRun(new Date(now))?.getTime() ?? null;
}

export function checkTiming(timing: Timing, now: number): void {
  const { cron, timezone, at } = timing;
  if ((cron === undefined) === (at === undefined)) {
    throw invalid('a schedule needs either cron or at', 'Use cron to repeat it, and at for one time.');
  }
  if (cron === undefined) {
    if (timezone === undefined) return;
    throw invalid('timezone goes with cron', 'Write the offset into at, such as 2030-01-31T18:00:00+01:00.');
  }
  try {
    new Date(now).toLocaleString('en', { timeZone: timezone ?? 'UTC' });
  } catch {
    throw invalid(`there is no time zone ${JSON.stringify(timezone)}`, 'Use a name such as Europe/Berlin.');
  }
  // The library would take text with a colon for a date.
  if (cron.includes(':')) throw invalid(`${JSON.stringify(cron)} is not a cron expression`, EXAMPLE);
  let next: number | null;
  try {
    next = nextTime(timing, now);
  } catch (thrown) {
    const why = messageOf(thrown).replace(/^CronPattern: |\.$/g, '');
    throw invalid(`${JSON.stringify(cron)} is not a cron expression: ${why}`, EXAMPLE);
  }
  if (next === null) throw invalid(`the time ${JSON.stringify(cron)} never comes`, EXAMPLE);
}
