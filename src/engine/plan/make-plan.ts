import type { Address } from '../../core/address.js';
import { error, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import type { ResourceGraph } from '../../core/graph.js';
import { walkGraph, type WalkedGraph } from '../../core/walk-graph.js';
import { valuesOf } from '../../state/compact.js';
import type { State } from '../../state/records.js';
import { textOf } from '../../state/reducer.js';
import type { EngineContext } from '../context.js';
import { diagnose } from '../problems.js';
import { outcomeUnknown } from '../recovery.js';
import { checkAliases, suggestAliases } from './aliases.js';
import { checkClaims } from './claims.js';
import { checkProtection, findDoomed } from './doom.js';
import { Instances } from './instances.js';
import { Observer } from './observe.js';
import { orderSteps } from './order.js';
import type { Plan, PlannedResource } from './plan.js';
import { Reach } from './reach.js';
import { ResourcePlanner, type PlannerSetting } from './resource-planner.js';
import { StateReader } from './state-reader.js';
import { applyTargets, checkNamed, matcher } from './target.js';

export interface PlanRequest {
  /** `destroy` plans against an empty graph and `refresh` only observes. Both ignore mistakes in the program. */
  readonly mode: 'up' | 'destroy' | 'refresh';
  readonly graph: ResourceGraph;
  readonly state: State;
  readonly refresh: boolean;
  readonly targets?: readonly string[] | undefined;
  readonly replace?: readonly string[] | undefined;
  /** Keys for new objects, by address, from an earlier plan that this one is to repeat. */
  readonly keys?: ReadonlyMap<Address, string> | undefined;
}

interface Desired {
  readonly graph: WalkedGraph;
  /** In the order of the program. */
  readonly resources: Map<Address, PlannedResource>;
  readonly deferred: ReadonlySet<string>;
}

const NOTHING: Desired = {
  graph: { nodes: new Map(), values: new Map(), upstream: new Map(), diagnostics: [] },
  resources: new Map(),
  deferred: new Set(),
};

/** A child that names its parent in plain text may be planned before it. If the parent is replaced, walk again. */
async function planResources(graph: ResourceGraph, setting: PlannerSetting): Promise<Desired> {
  for (;;) {
    const planner = new ResourcePlanner(setting);
    const walked = await walkGraph(graph, planner, setting.context);
    const resources = new Map<Address, PlannedResource>();
    for (const id of walked.nodes.keys()) {
      const resource = planner.resources.get(id);
      if (resource) resources.set(id, resource);
    }
    const missed = [...resources.values()].some(
      ({ prior, imported, causes }) =>
        !imported && setting.replaced.has(textOf(prior?.parent) ?? '') && !causes.some(({ kind }) => kind === 'parent'),
    );
    if (!missed || hasErrors(walked.diagnostics)) return { graph: walked, resources, deferred: planner.deferred };
  }
}

/** Decides every change before any is made. It reads the real world, and writes nothing. */
export async function makePlan(request: PlanRequest, context: EngineContext): Promise<Plan> {
  const { mode, graph, state, refresh, targets = [], replace = [] } = request;
  context.redactor.learn(valuesOf(state));
  if (refresh && state.objects.length > 0) context.tell({ type: 'refresh-started', count: state.objects.length });

  const declared = new Set(graph.nodes.flatMap((node) => (node.kind === 'provider' ? node.name : [])));
  const instances = new Instances(context);
  const doubt = { objects: state.objects, response: mode === 'up' ? 'stop' : 'use-stored' } as const;
  const reach = new Reach(context, instances, declared, mode === 'refresh' ? undefined : doubt);
  const observer = new Observer(context, state, reach, refresh);
  const reader = new StateReader(instances, observer.state);
  const setting = {
    context,
    instances,
    observer,
    declared,
    mustReplace: matcher(replace),
    keys: request.keys,
    replaced: new Map(),
  };

  const desired = mode === 'up' ? await planResources(graph, setting) : NOTHING;
  const { nodes } = mode === 'up' ? desired.graph : await walkGraph(graph, reader, context);
  await observer.finish(instances.all());

  const diagnostics: Diagnostic[] = context.signal.aborted
    ? [error('interrupted', 'stopped before anything was changed')]
    : [
        ...new Set([...desired.graph.diagnostics, ...instances.diagnostics, ...reach.diagnostics]),
        ...observer.failures.flatMap(({ address, problems }) => diagnose(problems, nodes.get(address), address)),
        ...(mode === 'refresh' ? [] : observer.suspectLosses()),
        ...checkAliases(desired.graph.nodes),
      ];
  const observed: Plan = {
    ...desired,
    diagnostics,
    whole: !hasErrors(diagnostics),
    findings: observer.findings,
    drift: observer.drift,
    outputs: mode === 'up' ? graph.outputs : new Map(),
    providers: instances.bindings,
    reach: reach.bindings,
    doomed: new Map(),
    steps: new Map(),
    prerequisites: new Set(),
    targeted: false,
  };
  if (!observed.whole || mode === 'refresh') return observed;

  const { resources } = desired;
  const all = [...resources.values()];
  const { objects } = observer.state.state();
  const guarded = objects.map((object) => {
    const wanted = object.retired ? undefined : reader.guards.get(object.address);
    if (!wanted) return object;
    return {
      ...object,
      protect: object.protect || wanted.protect,
      retainOnDelete: object.retainOnDelete || wanted.retainOnDelete,
    };
  });
  const doomed = findDoomed(guarded, all);
  const retried = new Set(all.map(({ retry }) => retry?.key));
  const unsettled = [
    ...[...observer.absent.values()]
      .filter(({ key }) => !retried.has(key))
      .map((intent) => ({ intent, blocked: false })),
    ...[...observer.blocked.values()].map((intent) => ({ intent, blocked: true })),
  ];
  const steps = orderSteps({
    nodes: desired.graph.nodes,
    resources,
    doomed,
    objects,
    state: observer.state,
    unsettled,
  });
  const whole = { ...observed, doomed, steps };
  const plan = targets.length > 0 ? applyTargets(whole, targets) : whole;

  const claims = checkClaims(all, doomed, observer.state, ({ provider }) => instances.bindings.get(provider)?.place);
  const warned = new Set(all.map(({ blockedBy }) => blockedBy));
  const locate = (address: Address): Diagnostic['span'] => {
    const node = nodes.get(address);
    return node?.kind === 'resource' ? node.locate(['options', 'protect']) : undefined;
  };
  return {
    ...plan,
    diagnostics: [
      ...plan.diagnostics,
      ...checkNamed(replace, [...resources.keys()], 'replace'),
      ...claims,
      ...checkProtection(plan.doomed.values(), resources, locate),
      ...(claims.length > 0 ? [] : suggestAliases(plan.resources.values(), plan.doomed.values())),
      ...[...observer.blocked.values()]
        .filter((intent) => !warned.has(intent))
        .flatMap((intent) => diagnose([outcomeUnknown(intent, 'warning')], undefined, intent.address)),
    ],
  };
}
