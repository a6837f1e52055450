import type { GraphNode, ResourceGraph } from '../../core/graph.js';

function withoutImport(node: GraphNode): GraphNode {
  if (node.kind === 'resource') {
    const { import: _id, ...options } = node.options;
    return { ...node, options };
  }
  if (node.kind !== 'expansion') return node;
  return {
    ...node,
    async expand(values) {
      const expanded = await node.expand(values);
      return { ...expanded, value: expanded.value.map(withoutImport) };
    },
  };
}

/** A test deletes all that it manages, so it must adopt nothing: what the program imports is created instead. */
export function withoutImports(graph: ResourceGraph): ResourceGraph {
  return { ...graph, nodes: graph.nodes.map(withoutImport) };
}
