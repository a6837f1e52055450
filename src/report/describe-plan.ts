import type { Address } from '../core/address.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { display, mappingOf, UNKNOWN, type JsonObject, type Mapping } from '../core/value.js';
import { dataIn, diffValues, outputsWithout, type Applied, type Plan } from '../engine/index.js';
import { actionOf, describeChanges, lossOf } from './describe-changes.js';
import { describeDifference, type Viewer } from './describe-diff.js';
import { reportDiagnostics } from './report-diagnostics.js';
import type { AtRisk, Change, Drift, HeldBack, PropertyChange, Report, SimulatedProvider } from './report.js';

export interface Subject extends Pick<Report, 'operation' | 'project' | 'stack' | 'sandbox'> {
  readonly plan: Plan;
  /** The plan is that of a destroy, or of its preview. */
  readonly destroys: boolean;
  /** In a sandbox: the resources that are real all the same. */
  readonly real: ReadonlySet<Address>;
  readonly simulated: readonly SimulatedProvider[];
  /** Those of the last deployment. */
  readonly oldOutputs: Mapping;
}

export interface Ending extends Pick<Report, 'status'> {
  readonly diagnostics: readonly Diagnostic[];
  readonly applied?: Applied | undefined;
  /** As they are in state after an apply. */
  readonly outputs?: Mapping | undefined;
  readonly sandboxStack?: string | undefined;
}

function describeDrift({ drift }: Plan, viewer: Viewer): Drift[] {
  return drift
    .map(({ before, after, differences }): Drift => {
      const { address, type } = before;
      if (!after) return { address, type, kind: 'deleted', diff: [] };
      const diff = differences.map((one): PropertyChange => ({
        ...describeDifference(one, viewer),
        ...(one.left && { left: true }),
      }));
      return { address, type, kind: 'changed', diff };
    })
    .sort((a, b) => (a.address < b.address ? -1 : 1));
}

function describeAtRisk({ atRisk }: Plan): AtRisk[] {
  return atRisk.map(({ object, resource, parent }) => ({
    address: resource?.node.id ?? object.address,
    type: object.type,
    parent: parent.successor ?? parent.object.address,
    ...lossOf(dataIn(object, resource)),
  }));
}

function describeHeldBack({ heldBack }: Plan): HeldBack[] {
  return heldBack.map(({ address, change, excluded }) =>
    'node' in change
      ? { address, type: change.node.type, action: actionOf(change) ?? 'update', excluded }
      : { address, type: change.object.type, action: 'delete', excluded },
  );
}

function plannedOutputs({ operation, plan, oldOutputs }: Subject): Mapping {
  if (operation === 'drift' || operation === 'refresh') return oldOutputs;
  const { values } = plan.graph;
  const entries = [...plan.outputs].filter(([, id]) => !plan.targeted || plan.steps.has(id));
  const planned = entries.map(([name, id]) => [name, values.has(id) ? (values.get(id) ?? null) : UNKNOWN] as const);
  return mappingOf(
    plan.targeted ? [...outputsWithout([...plan.deletions.values()], oldOutputs, plan), ...planned] : planned,
  );
}

/** A plan, or what came of it, as plain data with no secret in it unless the viewer asks for them. */
export function describePlan(subject: Subject, ending: Ending, viewer: Viewer): Report {
  const { operation, project, stack, sandbox, plan, oldOutputs, real, simulated, destroys } = subject;
  const changes = describeChanges(plan, viewer, destroys, ending.applied).map((change): Change =>
    real.has(change.address) ? { ...change, real: true } : change,
  );
  const summary = { create: 0, update: 0, replace: 0, delete: 0, import: 0, move: 0, unchanged: plan.resources.size };
  // A run that ended before its first step has done nothing of what it planned.
  const unstarted = ending.status === 'failed' || ending.status === 'interrupted' ? 'skipped' : 'done';
  let forget = 0;
  for (const { action, retained, status = unstarted } of changes) {
    if (action !== 'delete') summary.unchanged--;
    if (status !== 'done') continue;
    if (action === 'delete' && retained) forget++;
    else summary[action]++;
  }
  const outputs = ending.outputs ?? plannedOutputs(subject);
  return {
    operation,
    ...(destroys && operation === 'preview' && { destroy: true }),
    project,
    stack,
    sandbox,
    ...(real.size > 0 && { real: true }),
    ...(ending.sandboxStack !== undefined && { sandboxStack: ending.sandboxStack }),
    ...(simulated.length > 0 && { simulated }),
    status: ending.status,
    changes,
    ...(plan.atRisk.length > 0 && { atRisk: describeAtRisk(plan) }),
    ...(plan.heldBack.length > 0 && { heldBack: describeHeldBack(plan) }),
    summary: forget > 0 ? { ...summary, forget } : summary,
    drift: describeDrift(plan, viewer),
    outputs: display(outputs, viewer.showSecrets) as JsonObject,
    outputChanges: diffValues(oldOutputs, outputs).map((one) => describeDifference(one, viewer)),
    diagnostics: reportDiagnostics(ending.diagnostics, viewer.redactor, viewer.showSecrets),
  };
}
