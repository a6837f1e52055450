/** Adapts a program's graph to one test. */
import { conformOutputs } from '../../core/conform-outputs.js';
import { error, Failure, isError, type Diagnostic } from '../../core/diagnostic.js';
import type { GraphNode, LookupNode, ResourceGraph, ResourceNode } from '../../core/graph.js';
import { didYouMean } from '../../core/spelling.js';
import { isMapping } from '../../core/value.js';
import { matcher } from '../../engine/index.js';
import { placeProblem, plainValue, type TestCase } from '../../language/index.js';

function mapNodes(nodes: readonly GraphNode[], map: (node: GraphNode) => GraphNode): GraphNode[] {
  return nodes.map((node) => {
    if (node.kind !== 'expansion') return map(node);
    return {
      ...node,
      async expand(values) {
        const expanded = await node.expand(values);
        return { ...expanded, value: mapNodes(expanded.value, map) };
      },
    };
  });
}

/** The node with the outputs that the test gives it. It throws if its type does not have them. */
function withOutputs<T extends ResourceNode | LookupNode>(node: T, test: TestCase): T {
  let { sandboxOutputs } = node;
  for (const { value: written } of test.sandboxOutputs.filter(({ key }) => matcher([key])(node.id))) {
    const given = plainValue(written, { fields: node.outputs });
    const { value, problems } = conformOutputs(given, node.outputs, node.type);
    if (problems.some(isError)) throw new Failure(problems.map((problem) => placeProblem(problem, written)));
    if (isMapping(value)) sandboxOutputs = { ...sandboxOutputs, ...value };
  }
  return { ...node, sandboxOutputs };
}

/**
 * A test deletes all that it manages, so it must adopt nothing: what the program imports is created instead. A test
 * that only plans lets no provider connect to a service.
 */
export function graphOfTest(graph: ResourceGraph, test: TestCase): ResourceGraph {
  const adapt = (node: GraphNode): GraphNode => {
    if (node.kind === 'provider' && test.run === 'preview') return { ...node, allowInSandbox: false };
    if (node.kind === 'lookup') return withOutputs(node, test);
    if (node.kind !== 'resource') return node;
    const { import: _id, ...options } = node.options;
    return withOutputs({ ...node, options }, test);
  };
  return { ...graph, nodes: mapNodes(graph.nodes, adapt) };
}

/** An error for each address under the test's `sandboxOutputs` that the program does not have. */
export function checkAddresses(nodes: Iterable<GraphNode>, test: TestCase): Diagnostic[] {
  const addresses = [...nodes].flatMap(({ kind, id }) => (kind === 'resource' || kind === 'lookup' ? id : []));
  return test.sandboxOutputs
    .filter(({ key }) => !addresses.some(matcher([key])))
    .map(({ key, keySpan: span }) =>
      error('invalid-option', `the program has no resource or lookup ${JSON.stringify(key)}`, {
        hint: didYouMean(key, addresses) ?? 'Write its address, such as orders, tables[carts] or site/bucket.',
        span,
      }),
    );
}
