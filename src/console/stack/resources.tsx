import { Button, Group, NativeSelect, Stack as Column, Text, TextInput } from '@mantine/core';
import { useCallbackRef } from '@mantine/hooks';
import { useVirtualizer } from '@tanstack/react-virtual';
import { Search, SearchX, X } from 'lucide-react';
import { memo, useEffect, useMemo, useRef, type ReactNode } from 'react';
import type { Stack } from '../../server/stacks/schemas.js';
import type { Resource } from '../../server/state/view-routes.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { useAddressState } from '../shared/address-state.js';
import { Empty } from '../shared/states.js';
import { Tab } from './actions.js';
import { Marks, WithResources } from './resource-details.js';
import { isInGroup } from './resource-groups.js';

const ROW_HEIGHT = 52;

const Row = memo(function Row({
  resource,
  index,
  open,
}: {
  readonly resource: Resource;
  readonly index: number;
  readonly open: (key: string) => void;
}): ReactNode {
  const { key, address, type, id } = resource;
  return (
    <div role="row" aria-rowindex={index + 2} style={{ height: ROW_HEIGHT, top: index * ROW_HEIGHT }}>
      <div role="cell">
        <button type="button" title={address} onClick={() => open(key)}>
          {escapeLine(address)}
        </button>
        <Marks resource={resource} />
      </div>
      <div role="cell">{type}</div>
      <div role="cell" className="monospace" title={id}>
        {id}
      </div>
    </div>
  );
});

/** Only the rows that are in view exist. */
function Table({ resources, filter }: { readonly resources: readonly Resource[]; readonly filter: string }): ReactNode {
  const open = useCallbackRef(useAddressState('resource')[1]);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: resources.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [filter]);
  return (
    <div ref={scroller} className="resources" role="table" aria-label="Resources" aria-rowcount={resources.length + 1}>
      <div role="row" aria-rowindex={1}>
        <div role="columnheader">Name</div>
        <div role="columnheader">Type</div>
        <div role="columnheader">ID</div>
      </div>
      <div role="rowgroup" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index }) => {
          const resource = resources[index] as Resource;
          return <Row key={resource.key} resource={resource} index={index} open={open} />;
        })}
      </div>
    </div>
  );
}

function Filtered({ resources }: { readonly resources: readonly Resource[] }): ReactNode {
  const [search, setSearch] = useAddressState('search');
  const [type, setType] = useAddressState('type');
  const [group, setGroup] = useAddressState('group');
  const types = useMemo(() => [...new Set(resources.map((one) => one.type))].sort(), [resources]);
  const searchable = useMemo(
    () =>
      resources
        .filter((one) => (!type || one.type === type) && (!group || isInGroup(one, group)))
        .map((one) => ({ one, text: `${one.address} ${one.type} ${one.id ?? ''}`.toLowerCase() })),
    [resources, type, group],
  );
  const words = search.toLowerCase().split(/\s+/);
  const found = searchable.filter(({ text }) => words.every((word) => text.includes(word))).map(({ one }) => one);
  const all = countOf(resources.length, 'resource');
  return (
    <Column gap="sm">
      <Group gap="sm">
        <TextInput
          type="search"
          aria-label="Filter the resources"
          placeholder="Filter by name, type or ID"
          leftSection={<Search size={16} />}
          flex="1 1 240px"
          maw={420}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <NativeSelect
          aria-label="Type"
          data={[{ value: '', label: 'All types' }, ...types]}
          maw={220}
          value={type}
          onChange={({ target }) => setType(target.value)}
        />
        {group && (
          <Button
            variant="light"
            maw="100%"
            rightSection={<X size={14} />}
            title="Show all"
            onClick={() => setGroup(null)}
          >
            Only {group}
          </Button>
        )}
        <Text role="status" size="sm" c="dimmed" ml="auto">
          {found.length < resources.length ? `${found.length} of ${all}` : all}
        </Text>
      </Group>
      {found.length > 0 ? (
        <Table resources={found} filter={[search, type, group].join()} />
      ) : (
        <Empty icon={SearchX} title="No resource matches">
          Try fewer words, or another type.
        </Empty>
      )}
    </Column>
  );
}

function All({ stack }: { readonly stack: Stack }): ReactNode {
  return <WithResources stack={stack}>{(resources) => <Filtered resources={resources} />}</WithResources>;
}

export default function Resources(): ReactNode {
  return <Tab tab="resources" view={All} />;
}
