import { Anchor, Badge, Text } from '@mantine/core';
import { Link } from 'wouter';
import type { StackSchedule } from '../../server/schedules/routes.js';
import { runAddress, stackApi } from '../addresses.js';
import { api } from '../api/client.js';
import { exactTime, RelativeTime } from '../shared/time.js';
import { sentence } from '../shared/words.js';
import type { Row, RowAction } from './list.js';
import { placeOf } from './places.js';
import { cronInWords } from './timing.js';

export const TASKS = { drift: 'Check for drift', up: 'Deploy', destroy: 'Destroy' };
const STATUSES = {
  scheduled: { label: 'Scheduled', color: 'green' },
  waiting: { label: 'Needs approval', color: 'yellow' },
  paused: { label: 'Paused', color: 'gray' },
  ended: { label: 'Ended', color: 'gray' },
};

export const scheduleApi = (schedule: StackSchedule): string => `${stackApi(schedule)}/schedules/${schedule.name}`;

export function whenInWords({ cron, timezone, at = '' }: Pick<StackSchedule, 'cron' | 'timezone' | 'at'>): string {
  return cron === undefined ? `once, on ${exactTime(at)}` : cronInWords(cron, timezone);
}

function approvalOf(schedule: StackSchedule): RowAction | false {
  const { allowed, version, maker } = schedule;
  const override = allowed.includes('override');
  const place = placeOf(schedule);
  const why = override
    ? 'Nobody else can approve this, so you may. The audit log records that.'
    : `This was set by ${maker}.`;
  return (
    (override || allowed.includes('approve')) && {
      label: 'Approve',
      primary: true,
      run: () => api.post(`${scheduleApi(schedule)}/approve`, { version, allowDataLoss: true, override }),
      question: {
        title: `Approve destroying ${place}?`,
        text: `It happens ${whenInWords(schedule)}. Everything that the stack then holds is deleted, with all its data, and nobody is asked again. ${why}`,
        action: 'Approve, and lose the data',
        typed: place,
      },
      done: 'The destroy is approved',
    }
  );
}

export function scheduleRow(schedule: StackSchedule): Row {
  const { name, operation, status, description, maker, approver, next, last, lastRun, problem } = schedule;
  const place = placeOf(schedule);
  return {
    key: `${place}/${name}`,
    title: `${place}: ${name}`,
    mark: schedule.mark,
    badges: (
      <>
        <Badge color={STATUSES[status].color}>{STATUSES[status].label}</Badge>
        {operation === 'destroy' && <Badge color="red">Destroys the stack</Badge>}
      </>
    ),
    lines: [
      `${TASKS[operation]} ${whenInWords(schedule)}`,
      description,
      <>
        Set by {maker}
        {approver && `, approved by ${approver}`}.
        {next && (
          <>
            {' '}
            Next: <RelativeTime time={next} />.
          </>
        )}
        {last && (
          <>
            {' '}
            Last: <RelativeTime time={last} />.
          </>
        )}{' '}
        {lastRun !== undefined && (
          <Anchor component={Link} href={runAddress({ ...schedule, number: lastRun })} inherit>
            Open run {lastRun}
          </Anchor>
        )}
      </>,
      problem && (
        <Text inherit c="red">
          It started no run. {sentence(problem)}
        </Text>
      ),
    ],
    actions: [approvalOf(schedule)],
  };
}
