import {
  EMPTY_GRAPH,
  type Evaluated,
  type ExpansionNode,
  type GraphNode,
  type NodeId,
  type NodeValues,
} from '../core/graph.js';
import { handOver } from './gather-nodes.js';
import { compilePolicies, namesInPolicies } from './policies/compile-policies.js';
import type { Compilation, CompileRequest } from './request.js';
import { LiveCatalog } from './live-program.js';
import { expressionId, outputId, startCompiler, type Started } from './start-compiler.js';

/**
 * Compiles everything that needs no value from a resource or a lookup. If work remains, the graph ends in an expansion
 * node, which receives those values during the walk and runs the next round.
 */
async function compileGraph(request: CompileRequest): Promise<Omit<Compilation, 'policies'>> {
  const { program, built, live, expressions = [] } = request;
  // The read error has already been reported. Compiling would add one more for every name that is missing as a result.
  if (!program.complete)
    return { graph: EMPTY_GRAPH, diagnostics: [], expressions: expressions.map((_, at) => expressionId(at)) };

  let unused: Started | undefined = await startCompiler(request);
  const { nodes, diagnostics, wanted } = await unused.compiler.round();
  const { isLive } = unused.compiler;
  // A compiler holds the values of one walk. Each later walk gets a new compiler, which repeats the first round.
  const takeCompiler = async (): Promise<Started> => {
    const first = unused;
    unused = undefined;
    const started = first ?? (await startCompiler(request));
    if (!first) await started.compiler.round();
    return started;
  };
  const outputs = [...program.outputs.keys(), ...(built?.outputs.keys() ?? [])];
  return {
    graph: {
      nodes: wanted.length > 0 || live ? [...nodes, expansion(1, wanted, takeCompiler)] : nodes,
      outputs: new Map(outputs.map((name) => [name, outputId(name)])),
      ...((live ?? isLive) && { live: true }),
    },
    diagnostics,
    expressions: expressions.map((_, at) => expressionId(at)),
  };
}

function expansion(round: number, dependsOn: readonly NodeId[], takeCompiler: () => Promise<Started>): ExpansionNode {
  const expand = async (values: NodeValues): Promise<Evaluated<readonly GraphNode[]>> => {
    const started = await takeCompiler();
    const { compiler } = started;
    handOver(compiler, dependsOn, values);
    const { nodes, diagnostics, wanted } = await compiler.round();
    const next = wanted.length > 0 ? [expansion(round + 1, wanted, async () => started)] : (compiler.request.live?.(new LiveCatalog(started)) ?? []);
    // The diagnostics get a node without dependencies, because they may be unrelated to the nodes that this expansion
    // waited for.
    const evaluate = async (): Promise<Evaluated<null>> => ({ value: null, diagnostics });
    const report: GraphNode[] =
      diagnostics.length > 0 ? [{ kind: 'value', id: `report:${round}`, dependsOn: [], evaluate }] : [];
    return { value: [...report, ...nodes, ...next], diagnostics: [] };
  };
  return { kind: 'expansion', id: `round:${round}`, dependsOn, expand };
}

export async function compileProgram(request: CompileRequest): Promise<Compilation> {
  const { program, expressions: given = [] } = request;
  const names = namesInPolicies(request);
  const forPolicies = names.map((name) => ({ source: { path: program.file.path, text: `${name} ?? null` } }));
  const { graph, diagnostics, expressions } = await compileGraph({
    ...request,
    expressions: [...given, ...forPolicies],
  });
  const nodes = new Map(names.map((name, at) => [name, expressionId(given.length + at)]));
  const policies = program.complete ? await compilePolicies(request, nodes) : { value: [], diagnostics: [] };
  return {
    graph,
    diagnostics: [...diagnostics, ...policies.diagnostics],
    expressions: expressions.slice(0, given.length),
    policies: policies.value,
  };
}
