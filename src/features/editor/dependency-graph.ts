import { addressOf, parseAddress, type Address } from '../../core/address.js';
import { Failure, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import type { GraphNode, LookupNode, NodeId, ResourceNode } from '../../core/graph.js';
import { compileStack } from '../../programs/index.js';
import { checkOffline } from '../../project/check-offline.js';
import { loadStack, type LoadedStack } from '../../project/load-stack.js';
import type { ProjectOptions, StackChoice } from '../../project/options.js';
import type { ReportedDiagnostic } from '../../report/report.js';
import { Workspace, withoutWorkspace } from '../../project/workspace.js';
import { projectHandle, stackHandle } from '../../project/stack-names.js';

export interface GraphItem {
  readonly address: string;
  readonly kind: 'resource' | 'lookup';
  readonly type: string;
  /** The address of the innermost group around it. */
  readonly group?: string;
  /** The resources and lookups that it reads, directly or through variables, inputs and providers' settings. */
  readonly dependsOn: readonly string[];
}

export interface GraphGroup {
  readonly address: string;
  readonly kind: 'loop' | 'component';
  /** The address of the group around it. */
  readonly group?: string;
}

export interface DependencyGraph {
  readonly project: string;
  readonly stack: string;
  readonly nodes: readonly GraphItem[];
  readonly groups: readonly GraphGroup[];
  /** Warnings. A program with an error gives no graph. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

type Expansions = Map<NodeId, readonly GraphNode[]>;

const isDrawn = (node: GraphNode | undefined): node is ResourceNode | LookupNode =>
  node?.kind === 'resource' || node?.kind === 'lookup';

/** The same nodes, except that each expansion notes what it adds. */
function observed(nodes: readonly GraphNode[], expansions: Expansions): GraphNode[] {
  return nodes.map((node) => {
    if (node.kind !== 'expansion') return node;
    return {
      kind: node.kind,
      id: node.id,
      dependsOn: node.dependsOn,
      async expand(values) {
        const { value, diagnostics } = await node.expand(values);
        expansions.set(node.id, value);
        return { value: observed(value, expansions), diagnostics };
      },
    };
  });
}

/** Every node but the expansions, in the order of the program. */
function flatten(roots: readonly GraphNode[], expansions: Expansions): Map<NodeId, GraphNode> {
  const nodes = new Map<NodeId, GraphNode>();
  const pending = roots.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.kind !== 'expansion') nodes.set(node.id, node);
    else for (const child of expansions.get(node.id)?.toReversed() ?? []) pending.push(child);
  }
  return nodes;
}

/** For each node, the nearest resources and lookups that it depends on. */
function nearestDrawn(nodes: ReadonlyMap<NodeId, GraphNode>): Map<NodeId, readonly Address[]> {
  const found = new Map<NodeId, readonly Address[]>();
  const pending = [...nodes.values()];
  for (let node = pending.at(-1); node; node = pending.at(-1)) {
    const needed = found.has(node.id) ? [] : node.dependsOn.flatMap((id) => nodes.get(id) ?? []);
    const open = needed.filter((one) => !isDrawn(one) && !found.has(one.id));
    for (const one of open) pending.push(one);
    if (open.length > 0) continue;
    pending.pop();
    if (found.has(node.id)) continue;
    found.set(node.id, [...new Set(needed.flatMap((one) => (isDrawn(one) ? one.id : (found.get(one.id) ?? []))))]);
  }
  return found;
}

/** Notes the loops and components that the address lies in, and gives the innermost. */
function noteGroups(address: Address, groups: Map<Address, GraphGroup>): Address | undefined {
  const parts = parseAddress(address) ?? [];
  let group: Address | undefined;
  const enter = (inner: Address, kind: GraphGroup['kind']): Address => {
    groups.set(inner, { address: inner, kind, ...(group && { group }) });
    return inner;
  };
  for (const [index, { name, key }] of parts.entries()) {
    const parent = group;
    if (key !== undefined) group = enter(addressOf(parent, name), 'loop');
    if (index < parts.length - 1) group = enter(addressOf(parent, name, key), 'component');
  }
  return group;
}

/** A lenient compile passes in silence over what needs a lookup, state or a secret. A strict one names each place. */
async function undecided(workspace: Workspace, loaded: LoadedStack): Promise<Diagnostic[]> {
  const { files, plugins, handle } = workspace;
  const { program, config } = loaded;
  const strict = await compileStack({ program, config, stack: handle.name, files, plugins, validating: false });
  const message = 'this is not known without a plan, so the graph may lack what it decides';
  const hint = 'For every resource, run: drystone preview';
  return (await checkOffline(workspace, { ...loaded, ...strict }))
    .filter(({ code }) => code === 'not-known-yet')
    .map((diagnostic) => ({ ...diagnostic, severity: 'warning', message, hint }));
}

async function drawStack(workspace: Workspace): Promise<DependencyGraph> {
  const loaded = await loadStack(workspace, { missing: 'warning', tryServer: true });
  const expansions: Expansions = new Map();
  const graph = { ...loaded.graph, nodes: observed(loaded.graph.nodes, expansions) };
  const diagnostics = await checkOffline(workspace, { ...loaded, graph });
  if (hasErrors(diagnostics)) throw new Failure(diagnostics);

  const all = flatten(loaded.graph.nodes, expansions);
  const edges = nearestDrawn(all);
  const groups = new Map<Address, GraphGroup>();
  const nodes = [...all.values()].filter(isDrawn).map(({ id, kind, type }): GraphItem => {
    const group = noteGroups(id, groups);
    return { address: id, kind, type, ...(group && { group }), dependsOn: edges.get(id) ?? [] };
  });
  const subject = { project: loaded.program.name, stack: workspace.handle.name };
  const warnings = workspace.report([...diagnostics, ...(await undecided(workspace, loaded))]);
  return { ...subject, nodes, groups: [...groups.values()], diagnostics: warnings };
}

export function dependencyGraph(options: ProjectOptions & StackChoice): Promise<DependencyGraph> {
  return withoutWorkspace(() => new Workspace(stackHandle(projectHandle(options), options)).run(drawStack));
}
