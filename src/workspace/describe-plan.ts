import type { Diagnostic } from '../core/diagnostic.js';
import { display, mappingOf, UNKNOWN, type JsonObject, type Mapping } from '../core/value.js';
import type { Applied } from '../engine/apply/apply-plan.js';
import { diffValues } from '../engine/diff.js';
import type { Plan } from '../engine/plan/plan.js';
import { describeChanges } from './describe-changes.js';
import { describeDifference, type Viewer } from './describe-diff.js';
import { reportDiagnostics } from './report-diagnostics.js';
import type { Drift, Report } from './report.js';

export interface Subject extends Pick<Report, 'operation' | 'project' | 'stack' | 'sandbox'> {
  readonly plan: Plan;
  /** Those of the last deployment. */
  readonly oldOutputs: Mapping;
}

export interface Ending extends Pick<Report, 'status'> {
  readonly diagnostics: readonly Diagnostic[];
  readonly applied?: Applied | undefined;
  /** As they are in state after an apply. */
  readonly outputs?: Mapping | undefined;
}

function describeDrift({ drift }: Plan, viewer: Viewer): Drift[] {
  return drift
    .map(({ before, after }): Drift => {
      const { address, type } = before;
      if (!after) return { address, type, kind: 'deleted', diff: [] };
      const ofInputs = diffValues(before.inputs, after.inputs);
      const differences = ofInputs.length > 0 ? ofInputs : diffValues(before.outputs, after.outputs);
      return { address, type, kind: 'changed', diff: differences.map((one) => describeDifference(one, viewer)) };
    })
    .sort((a, b) => (a.address < b.address ? -1 : 1));
}

function plannedOutputs({ operation, plan, oldOutputs }: Subject): Mapping {
  if (operation === 'drift' || operation === 'refresh') return oldOutputs;
  const { values } = plan.graph;
  const entries = [...plan.outputs].filter(([, id]) => !plan.targeted || plan.steps.has(id));
  const planned = entries.map(([name, id]) => [name, values.has(id) ? (values.get(id) ?? null) : UNKNOWN] as const);
  return mappingOf(plan.targeted ? [...Object.entries(oldOutputs), ...planned] : planned);
}

/** A plan, or what came of it, as plain data with no secret in it unless the viewer asks for them. */
export function describePlan(subject: Subject, ending: Ending, viewer: Viewer): Report {
  const { operation, project, stack, sandbox, plan, oldOutputs } = subject;
  const changes = describeChanges(plan, viewer, operation === 'destroy', ending.applied);
  const summary = { create: 0, update: 0, replace: 0, delete: 0, import: 0, move: 0, unchanged: plan.resources.size };
  // A run that ended before its first step has done nothing of what it planned.
  const unstarted = ending.status === 'failed' || ending.status === 'interrupted' ? 'skipped' : 'done';
  for (const { action, status = unstarted } of changes) {
    if (action !== 'delete') summary.unchanged--;
    if (status === 'done') summary[action]++;
  }
  const outputs = ending.outputs ?? plannedOutputs(subject);
  return {
    operation,
    project,
    stack,
    sandbox,
    status: ending.status,
    changes,
    summary,
    drift: describeDrift(plan, viewer),
    outputs: display(outputs, viewer.showSecrets) as JsonObject,
    outputChanges: diffValues(oldOutputs, outputs).map((one) => describeDifference(one, viewer)),
    diagnostics: reportDiagnostics(ending.diagnostics, viewer.redactor),
  };
}
