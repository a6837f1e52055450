import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'wouter';
import type { Stack } from '../../server/stacks/schemas.js';
import { stackAddress, stackApi, type StackName, type StackTab } from '../addresses.js';
import { useApi } from '../api/queries.js';
import { EndBadge, KindBadge } from './badges.js';
import { LinkTabs, Page } from './page.js';
import { Loaded } from './states.js';

const TABS: readonly { readonly label: string; readonly tab?: StackTab }[] = [
  { label: 'Overview' },
  { label: 'Settings', tab: 'settings' },
  { label: 'Resources', tab: 'resources' },
  { label: 'Graph', tab: 'graph' },
  { label: 'History', tab: 'history' },
  { label: 'Drift', tab: 'drift' },
  { label: 'Compare', tab: 'compare' },
  { label: 'Manage', tab: 'manage' },
];

/** The stack that the address names. */
export function useStackName(): StackName {
  const { project = '', stack = '' } = useParams();
  return { project, stack };
}

export const useStack = (): UseQueryResult<Stack> => useApi(stackApi(useStackName()), { refetchInterval: 10_000 });

interface StackPageProps {
  readonly tab?: StackTab;
  readonly actions?: (stack: Stack) => ReactNode;
  readonly children: (stack: Stack) => ReactNode;
}

/** The heading and the tabs around each screen of a stack. */
export function StackPage({ tab, actions, children }: StackPageProps): ReactNode {
  const name = useStackName();
  const query = useStack();
  const { data } = query;
  const title = `${name.project} / ${name.stack}`;
  const shown = TABS.filter((one) => one.tab !== 'manage' || data?.allowed.includes('administer'));
  const tabs = shown.map((one) => ({ label: one.label, href: stackAddress(name, one.tab) }));
  return (
    <Page
      title={title}
      windowTitle={`${TABS.find((one) => one.tab === tab)?.label} · ${title}`}
      description={data?.description}
      badges={
        data && (
          <>
            <KindBadge sandbox={data.sandbox} />
            <EndBadge order={data.order} />
          </>
        )
      }
      actions={data && actions?.(data)}
    >
      {data && <LinkTabs label="Stack" tabs={tabs} current={stackAddress(name, tab)} />}
      <Loaded query={query}>{children}</Loaded>
    </Page>
  );
}
