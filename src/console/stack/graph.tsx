import { Graph as Layout, layout, type NodeLabel } from '@dagrejs/dagre';
import { Autocomplete, Button, Group, Stack as Column, Text } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { Background, Controls, MarkerType, Position, ReactFlow, type Edge, type Node } from '@xyflow/react';
import { Search } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Stack } from '../../server/stacks/schemas.js';
import type { Resource } from '../../server/state/view-routes.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { stackAddress, type StackName } from '../addresses.js';
import { withQuery } from '../api/client.js';
import { useAddressState } from '../shared/address-state.js';
import { useStackName } from '../shared/stack-page.js';
import { Tab } from './actions.js';
import { WithResources } from './resource-details.js';
import { neighbourhood, wholeGraph, type Box, type Drawing } from './resource-groups.js';
import '@xyflow/react/dist/style.css';

const SIZE = { width: 200, height: 52 };
const GAP = 16;
/** How many of a resource's dependencies the server lists. */
const LISTED = 100;
const SUGGESTED = 20;

/** A group leads to its rows in the table, a resource to its neighbours, and the one in the centre to its values. */
function BoxLink({ box: { id, group, members }, name }: { readonly box: Box; readonly name: StackName }): ReactNode {
  const { address, type, key } = members[0] as Resource;
  const isGroup = members.some((member) => member.address !== address);
  const href = isGroup
    ? withQuery(stackAddress(name, 'resources'), { group })
    : withQuery(stackAddress(name, 'graph'), { focus: address, resource: id === 'centre' ? key : undefined });
  const label = escapeLine(isGroup ? group : address);
  return (
    <Link
      href={href}
      title={label}
      className="graph-box"
      data-group={isGroup || undefined}
      data-centre={id === 'centre' || undefined}
    >
      <strong>{label}</strong> <span>{isGroup ? countOf(members.length, 'resource') : type}</span>
    </Link>
  );
}

function place({ boxes, arrows }: Drawing, name: StackName, isNarrow: boolean): { nodes: Node[]; edges: Edge[] } {
  const joined = new Set(arrows.flat());
  const graph = new Layout().setGraph({ rankdir: 'LR', nodesep: GAP, ranksep: 56 });
  for (const id of joined) graph.setNode(id, { ...SIZE });
  for (const [from, to] of arrows) graph.setEdge(from, to, {});
  layout(graph);
  // Boxes without an arrow go into rows below the others. In one column, they would make the picture tiny.
  const loose = boxes.filter(({ id }) => !joined.has(id));
  const columns = isNarrow ? 2 : Math.max(3, Math.ceil(Math.sqrt(loose.length / 2)));
  const top = joined.size > 0 ? (graph.graph().height ?? 0) + SIZE.height : 0;
  const inRows = (index: number): { x: number; y: number } => ({
    x: SIZE.width / 2 + (index % columns) * (SIZE.width + GAP),
    y: top + Math.floor(index / columns) * (SIZE.height + GAP),
  });
  const nodes = boxes.map((box): Node => {
    const { x = 0, y = 0 } = joined.has(box.id) ? (graph.node(box.id) as NodeLabel) : inRows(loose.indexOf(box));
    return {
      id: box.id,
      ...SIZE,
      position: { x, y },
      sourcePosition: Position.Right,
      targetPosition: Position.Left,
      data: { label: <BoxLink box={box} name={name} /> },
    };
  });
  const markerEnd = { type: MarkerType.ArrowClosed, width: 18, height: 18 };
  return { nodes, edges: arrows.map(([source, target], index) => ({ id: String(index), source, target, markerEnd })) };
}

function Finder({
  resources,
  choose,
}: {
  readonly resources: readonly Resource[];
  readonly choose: (address: string) => void;
}): ReactNode {
  const [text, setText] = useState('');
  const words = text.trim().toLowerCase();
  const found = resources.filter(({ address }) => address.toLowerCase().includes(words)).slice(0, SUGGESTED);
  return (
    <Autocomplete
      aria-label="Find a resource"
      placeholder="Find a resource"
      leftSection={<Search size={16} />}
      flex="1 1 240px"
      maw={420}
      data={[...new Set(found.map(({ address }) => address))]}
      value={text}
      onChange={setText}
      onOptionSubmit={choose}
    />
  );
}

function Picture({ resources }: { readonly resources: readonly Resource[] }): ReactNode {
  const { project, stack } = useStackName();
  const [, navigate] = useLocation();
  const [focus] = useAddressState('focus');
  const isNarrow = useMediaQuery('(width < 36em)', false, { getInitialValueInEffect: false });
  const centre = resources.find(({ address }) => address === focus);
  const drawn = useMemo(
    () => place(centre ? neighbourhood(resources, centre) : wholeGraph(resources), { project, stack }, isNarrow),
    [resources, centre, project, stack, isNarrow],
  );
  const whole = stackAddress({ project, stack }, 'graph');
  const notes = [
    focus && !centre && 'The resource in the address no longer exists.',
    'An arrow leads from a resource to one that needs it.',
    centre ? 'Choose the one in the middle to see its values.' : 'Choose a resource to see only its neighbours.',
    !centre && drawn.nodes.length < resources.length && 'Resources that belong together share a box.',
    resources.some(({ dependsOn }) => dependsOn.length >= LISTED) &&
      `Where a resource needs more than ${LISTED} others, only the first ${LISTED} are drawn.`,
  ];
  return (
    <Column gap="sm">
      <Group gap="sm">
        <Finder resources={resources} choose={(address) => navigate(withQuery(whole, { focus: address }))} />
        {centre && (
          <Button component={Link} href={whole} variant="default">
            Show the whole stack
          </Button>
        )}
      </Group>
      <div className="graph">
        <ReactFlow
          key={`${focus} ${isNarrow} ${drawn.nodes.length}`}
          {...drawn}
          fitView
          fitViewOptions={{ maxZoom: 1 }}
          minZoom={0.1}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          zoomOnScroll={false}
          preventScrolling={false}
        >
          <Background />
          <Controls showInteractive={false} />
        </ReactFlow>
      </div>
      <Text size="sm" c="dimmed">
        {notes.filter(Boolean).join(' ')}
      </Text>
    </Column>
  );
}

function All({ stack }: { readonly stack: Stack }): ReactNode {
  return <WithResources stack={stack}>{(resources) => <Picture resources={resources} />}</WithResources>;
}

export default function Graph(): ReactNode {
  return <Tab tab="graph" view={All} />;
}
