import { Alert, Anchor, Button, Group, Stack as Column, Text } from '@mantine/core';
import { Check, Radar } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Run, RunBrief } from '../../server/runs/schemas.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { countOf } from '../../ui/phrases.js';
import { runAddress } from '../addresses.js';
import { useApi } from '../api/queries.js';
import { DriftList } from '../plan/changes.js';
import { Diagnostics } from '../plan/diagnostics.js';
import { STATUSES } from '../shared/badges.js';
import { Section } from '../shared/page.js';
import { Empty, Loaded } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';
import { Ask, Tab, urlOf, useRequest } from './actions.js';

const MEANING =
  'Drift is a change that someone made to a resource outside Drystone, such as in the cloud’s own console.';

function Findings({
  stack,
  last,
  check,
}: {
  readonly stack: Stack;
  readonly last: RunBrief;
  readonly check: ReactNode;
}): ReactNode {
  const query = useApi<Run>(`/api${runAddress(last)}`);
  const [asked, ask] = useState<'up' | 'refresh'>();
  const checked = (
    <>
      Checked <RelativeTime time={last.ended ?? last.created} />.
    </>
  );
  return (
    <Loaded query={query}>
      {({ plan }) => {
        const drift = plan?.report?.drift ?? [];
        return (
          <>
            <Diagnostics diagnostics={plan?.diagnostics ?? []} />
            {drift.length === 0 ? (
              <Empty icon={Check} color="green" title="Nothing has changed outside Drystone" action={check}>
                {checked}
              </Empty>
            ) : (
              <Section
                title={`${countOf(drift.length, 'resource')} changed outside Drystone`}
                description={checked}
                actions={check}
              >
                <DriftList drift={drift} />
                {check && (
                  <>
                    <Text size="sm" c="dimmed">
                      To keep a change for good, put it into the settings or the program. Otherwise the next deployment
                      undoes it, even if it is recorded.
                    </Text>
                    <Group gap="sm">
                      <Button onClick={() => ask('up')}>Undo with a deployment</Button>
                      <Button variant="default" onClick={() => ask('refresh')}>
                        Only record it
                      </Button>
                    </Group>
                  </>
                )}
              </Section>
            )}
            {asked && <Ask stack={stack} operation={asked} close={() => ask(undefined)} />}
          </>
        );
      }}
    </Loaded>
  );
}

function LastCheck({ stack }: { readonly stack: Stack }): ReactNode {
  const useNewest = (status?: 'done'): ReturnType<typeof useApi<{ items: RunBrief[] }>> =>
    useApi(`${urlOf(stack)}/runs`, { query: { operation: 'drift', limit: 1, status }, refetchInterval: 10_000 });
  const [finished, newest] = [useNewest('done'), useNewest().data?.items[0]];
  const request = useRequest(stack);
  const check = stack.allowed.includes('request') && (
    <Button
      variant="default"
      loading={request.isPending}
      onClick={() => request.mutate({ work: { operation: 'drift' } })}
    >
      Check now
    </Button>
  );
  return (
    <Column>
      {newest && newest.status !== 'done' && (
        <Alert
          role="status"
          color={STATUSES[newest.status].color}
          title={`The newest check ${newest.ended ? 'did not finish' : 'is under way'}`}
        >
          <Anchor component={Link} href={runAddress(newest)} inherit>
            Open run {newest.number}
          </Anchor>
        </Alert>
      )}
      <Loaded query={finished}>
        {({ items: [last] }) =>
          last && stack.drift ? (
            <Findings stack={stack} last={last} check={check} />
          ) : (
            <Empty
              icon={Radar}
              title={last ? 'Not checked since the stack last changed' : 'Not checked yet'}
              action={check}
            >
              {MEANING} A check finds it, and changes nothing.
            </Empty>
          )
        }
      </Loaded>
    </Column>
  );
}

export default function Drift(): ReactNode {
  return <Tab tab="drift" view={LastCheck} />;
}
