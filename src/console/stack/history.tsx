import { Badge, Group, NativeSelect, Paper, Stack as Column, Text } from '@mantine/core';
import { History as HistoryIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunBrief } from '../../server/runs/schemas.js';
import type { Stack } from '../../server/stacks/schemas.js';
import type { PastRun } from '../../server/state/view-routes.js';
import { fieldOf } from '../../core/value.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf, formatSummary } from '../../ui/phrases.js';
import { usePages } from '../api/queries.js';
import { Few } from '../plan/few.js';
import { Fold, Lines } from '../plan/properties.js';
import { useAddressState } from '../shared/address-state.js';
import { OPERATIONS } from '../shared/badges.js';
import { Empty, Paged } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';
import { Tab, urlOf } from './actions.js';
import { RunList } from './run-list.js';

const SHOWN = [
  { value: '', label: 'All runs on this server' },
  { value: 'up', label: 'Deployments' },
  { value: 'preview', label: 'Previews' },
  { value: 'drift', label: 'Drift checks' },
  { value: 'state', label: 'All changes, also from terminals' },
];

const NOTHING = (
  <Empty icon={HistoryIcon} title="Nothing here yet">
    Each run appears here, with who asked for it and why. For changes made from a terminal, choose “All changes”.
  </Empty>
);

function Runs({ url, operation }: { readonly url: string; readonly operation: string }): ReactNode {
  const runs = usePages<RunBrief>(`${url}/runs`, { query: { limit: 30, operation }, refetchInterval: 10_000 });
  return (
    <Paged<RunBrief> query={runs} empty={NOTHING}>
      {(items) => (
        <Paper withBorder p="md">
          <RunList runs={items} />
        </Paper>
      )}
    </Paged>
  );
}

function PastChange({ entry }: { readonly entry: PastRun }): ReactNode {
  const { operation, status, user, message, started, ended, summary, changes, commit } = entry;
  const details = [
    commit && `commit ${commit.slice(0, 8)}`,
    summary && formatSummary({ summary }, ended ? 'done' : 'planned'),
  ];
  const lines = changes.map((change) => ({
    text: `${change.action} ${escapeLine(change.address)}${change.status && change.status !== 'done' ? ` (${change.status})` : ''}`,
  }));
  return (
    <li>
      <Group gap="xs" justify="space-between">
        <Text fw={600}>{fieldOf<string>(OPERATIONS, operation) ?? operation}</Text>
        <Badge color={status === 'done' ? 'green' : status === 'running' ? 'blue' : 'red'} tt="capitalize">
          {status}
        </Badge>
      </Group>
      {message && <Text className="written">{message}</Text>}
      <Text size="sm" c="dimmed">
        {user}, <RelativeTime time={started} />
        {details.map((text) => text && ` · ${text}`)}
      </Text>
      {lines.length > 0 && (
        <Fold label={countOf(lines.length, 'resource')}>
          {() => <Few items={lines}>{(shown) => <Lines lines={shown} />}</Few>}
        </Fold>
      )}
    </li>
  );
}

function PastChanges({ url }: { readonly url: string }): ReactNode {
  const history = usePages<PastRun>(`${url}/history`, { query: { limit: 30 } });
  return (
    <Paged<PastRun> query={history} empty={<Empty icon={HistoryIcon} title="Nothing has changed this stack yet" />}>
      {(items) => (
        <Paper withBorder p="md">
          <ul className="entries">
            {items.map((entry) => (
              <PastChange key={entry.number} entry={entry} />
            ))}
          </ul>
        </Paper>
      )}
    </Paged>
  );
}

function Lists({ stack }: { readonly stack: Stack }): ReactNode {
  const [shown, show] = useAddressState('show');
  return (
    <Column>
      <NativeSelect
        aria-label="Show"
        data={SHOWN}
        value={shown}
        onChange={({ target }) => show(target.value)}
        maw={320}
      />
      {shown === 'state' ? <PastChanges url={urlOf(stack)} /> : <Runs url={urlOf(stack)} operation={shown} />}
    </Column>
  );
}

export default function History(): ReactNode {
  return <Tab tab="history" view={Lists} />;
}
