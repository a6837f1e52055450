// Runs the model again, with the dependencies of every resource stored as a dependency set.
import { vi } from 'vitest';
import type { GraphNode } from '../../src/core/graph.js';
import type * as programs from './model-program.js';
import './model.test.js';

vi.mock('../../src/core/nested.js', async (original) => ({ ...(await original<object>()), LONGEST_COPIED: 0 }));

vi.mock('./model-program.js', async (original) => {
  const real = await original<typeof programs>();
  const evaluate = async () => ({ value: null, diagnostics: [] });
  const join = (id: string, dependsOn: readonly string[]): GraphNode => ({ kind: 'value', id, dependsOn, evaluate });

  // A list becomes a set only if it is reached in two ways.
  const throughJoins = (node: GraphNode): GraphNode[] => {
    if (node.kind !== 'resource') return [node];
    const all = join(`all:${node.id}`, node.dependsOn);
    const ways = ['left', 'right'].map((side) => join(`${side}:${node.id}`, [all.id]));
    return [all, ...ways, { ...node, dependsOn: [node.provider, ...ways.map(({ id }) => id)] }];
  };
  const graphOf: typeof real.graphOf = (program) => {
    const graph = real.graphOf(program);
    return { ...graph, nodes: graph.nodes.flatMap(throughJoins) };
  };
  return { ...real, graphOf };
});
