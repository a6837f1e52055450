import { Anchor, Badge, Button, Drawer, Group, Stack as Column, Text, Title } from '@mantine/core';
import { Boxes } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Stack } from '../../server/stacks/schemas.js';
import type { Resource, ResourceDetails } from '../../server/state/view-routes.js';
import { escapeLine } from '../../ui/escape.js';
import { stackAddress } from '../addresses.js';
import { withQuery } from '../api/client.js';
import { useAll, useApi } from '../api/queries.js';
import { Few } from '../plan/few.js';
import { Values } from '../plan/properties.js';
import { useAddressState } from '../shared/address-state.js';
import { Empty, Loaded } from '../shared/states.js';
import { nameOf, urlOf } from './actions.js';

const UNUSUAL = {
  pending: ['Being created', 'Its creation has begun, and its outcome is not recorded yet.'],
  incomplete: ['Incomplete', 'Its creation did not finish. Deploy again.'],
  retired: ['To be deleted', 'Another has replaced it. The next deployment deletes it.'],
} as const;

export function Marks({ resource: { status, protect } }: { readonly resource: Resource }): ReactNode {
  return (
    <>
      {status !== 'deployed' && <Badge color="yellow">{UNUSUAL[status][0]}</Badge>}
      {protect && <Badge color="gray">Protected</Badge>}
    </>
  );
}

function Details({ stack, resourceKey }: { readonly stack: Stack; readonly resourceKey: string }): ReactNode {
  const query = useApi<ResourceDetails>(`${urlOf(stack)}/resources/${encodeURIComponent(resourceKey)}`);
  const inGraph = (focus: string): string => withQuery(stackAddress(nameOf(stack), 'graph'), { focus });
  return (
    <Loaded query={query}>
      {(resource) => (
        <Column>
          <Group gap="xs">
            <Text c="dimmed" className="written">
              {resource.type}
            </Text>
            <Marks resource={resource} />
          </Group>
          {resource.status !== 'deployed' && <Text>{UNUSUAL[resource.status][1]}</Text>}
          <Button component={Link} href={inGraph(resource.address)} variant="default" w="fit-content">
            Show in the graph
          </Button>
          <Title order={3}>Properties</Title>
          <Values values={resource.inputs} />
          <Title order={3}>Outputs</Title>
          <Values values={{ ...(resource.id !== undefined && { id: resource.id }), ...resource.outputs }} />
          {resource.dependsOn.length > 0 && <Title order={3}>It needs</Title>}
          <Few items={resource.dependsOn} first={20}>
            {(shown) =>
              shown.map((address) => (
                <Anchor key={address} component={Link} href={inGraph(address)} size="sm" className="written">
                  {escapeLine(address)}
                </Anchor>
              ))
            }
          </Few>
        </Column>
      )}
    </Loaded>
  );
}

/** Reads all of a stack's resources for a view. `?resource=KEY` opens the values of one beside that view. */
export function WithResources({
  stack,
  children,
}: {
  readonly stack: Stack;
  readonly children: (resources: readonly Resource[]) => ReactNode;
}): ReactNode {
  const query = useAll<Resource>(`${urlOf(stack)}/resources`);
  const [key, open] = useAddressState('resource');
  // The list may be long, so it is read again only when a run has moved on.
  const news = `${stack.lastRun?.number} ${stack.lastRun?.status}`;
  const seen = useRef(news);
  useEffect(() => {
    if (seen.current !== news) void query.refetch();
    seen.current = news;
  });
  const chosen = key ? query.data?.find((resource) => resource.key === key) : undefined;
  const none = (
    <Empty icon={Boxes} title="This stack has no resources">
      They appear here after a deployment.
    </Empty>
  );
  return (
    <>
      <Loaded query={query} empty={none}>
        {children}
      </Loaded>
      <Drawer
        opened={chosen !== undefined}
        onClose={() => open(null)}
        position="right"
        size="lg"
        title={escapeLine(chosen?.address ?? '')}
        classNames={{ title: 'mantine-Modal-title' }}
        closeButtonProps={{ 'aria-label': 'Close' }}
      >
        {chosen && <Details stack={stack} resourceKey={chosen.key} />}
      </Drawer>
    </>
  );
}
