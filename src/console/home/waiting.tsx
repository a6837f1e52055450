import { Badge, Button, Divider, Group, Stack, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunBrief } from '../../server/runs/schemas.js';
import { formatSummary } from '../../ui/phrases.js';
import { runAddress } from '../addresses.js';
import { OPERATIONS } from '../shared/badges.js';
import { Section } from '../shared/page.js';
import { RelativeTime } from '../shared/time.js';

function WaitingRun({ run }: { readonly run: RunBrief }): ReactNode {
  const { project, stack, number, summary } = run;
  const action = run.waitsForMe ? 'Review' : 'Open';
  return (
    <Group justify="space-between" gap="xs">
      <Stack gap={2} flex="1 1 260px" miw={0}>
        <Group gap="xs">
          <Text fw={600} miw={0}>
            {project} / {stack}
          </Text>
          {run.operation !== 'up' && (
            <Badge color={run.operation === 'destroy' ? 'red' : 'gray'}>{OPERATIONS[run.operation]}</Badge>
          )}
          {run.losesData && (
            <Badge color="red" variant="filled" leftSection={<TriangleAlert size={13} />}>
              Loses data
            </Badge>
          )}
        </Group>
        {run.message && <Text lineClamp={2}>{run.message}</Text>}
        <Text size="sm" c="dimmed">
          {run.requester} asked <RelativeTime time={run.created} />
          {summary && ` · ${formatSummary({ summary }, 'planned') || 'no resource changes'}`}
        </Text>
      </Stack>
      <Button
        component={Link}
        href={runAddress(run)}
        variant={run.waitsForMe ? 'filled' : 'default'}
        aria-label={`${action} run ${number} of ${project} / ${stack}`}
      >
        {action}
      </Button>
    </Group>
  );
}

/** Nothing if there are no runs. */
export function WaitingRuns({
  title,
  runs,
}: {
  readonly title: string;
  readonly runs: readonly RunBrief[];
}): ReactNode {
  if (runs.length === 0) return null;
  return (
    <Section title={title}>
      {runs.map((run, index) => (
        <Fragment key={runAddress(run)}>
          {index > 0 && <Divider />}
          <WaitingRun run={run} />
        </Fragment>
      ))}
    </Section>
  );
}
