import { useForceUpdate, useInterval } from '@mantine/hooks';
import type { ReactNode } from 'react';

const UNITS = [
  ['year', 365 * 24 * 60],
  ['month', 30 * 24 * 60],
  ['day', 24 * 60],
  ['hour', 60],
  ['minute', 1],
] as const;

const relative = new Intl.RelativeTimeFormat('en');
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

/** In the reader's time zone, which it names. */
export const exactTime = (time: string): string => exact.format(new Date(time));

function fromNow(time: string): string {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  const unit = UNITS.find(([, length]) => Math.abs(minutes) >= length);
  return unit ? relative.format(Math.round(minutes / unit[1]), unit[0]) : 'just now';
}

/** Such as "5 minutes ago" or "in 3 days". It keeps itself current. */
export function RelativeTime({ time }: { readonly time: string }): ReactNode {
  useInterval(useForceUpdate(), 30_000, { autoInvoke: true });
  return (
    <time dateTime={time} title={exactTime(time)}>
      {fromNow(time)}
    </time>
  );
}
