import type { ReactNode } from 'react';
import type { StackSchedule } from '../../server/schedules/routes.js';
import { useAll } from '../api/queries.js';
import { Section } from '../shared/page.js';
import { Rows } from './list.js';
import { scheduleRow } from './schedule-row.js';

/** For Home: the scheduled destroys that this person may approve. Nothing if there are none. */
export function WaitingSchedules(): ReactNode {
  const { data = [] } = useAll<StackSchedule>('/api/schedules', {
    query: { operation: 'destroy' },
    refetchInterval: 30_000,
  });
  const waiting = data.filter(({ allowed }) => allowed.includes('approve') || allowed.includes('override'));
  if (waiting.length === 0) return null;
  return (
    <Section title="Schedules waiting for you">
      <Rows rows={waiting.map(scheduleRow)} />
    </Section>
  );
}
