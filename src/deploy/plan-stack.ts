import { Failure, hasErrors, warning, type Diagnostic } from '../core/diagnostic.js';
import { EMPTY_GRAPH, type ResourceGraph } from '../core/graph.js';
import { isChanged, makePlan, type Approved, type EngineContext, type PlanRequest } from '../engine/index.js';
import { checkOffline } from '../project/check-offline.js';
import { holdsResources, type State } from '../state/index.js';
import { findHome, loadWithHome } from './storage/find-home.js';
import { storedData } from './storage/stored-data.js';
import type { PreviewOptions } from './types.js';
import { describePlan, type Ending, type Subject } from '../report/describe-plan.js';
import { checkOverrides } from './history.js';
import type { LoadedStack, LoadOptions } from '../project/load-stack.js';
import { PolicyChecks } from './checks/policy-checks.js';
import { digestProviderFiles } from './checks/provider-files.js';
import { realResources } from './checks/real-resources.js';
import { DrystoneError, type Operation, type Report } from '../report/report.js';
import type { Digests } from './saved-plan/plan-file.js';
import type { Session } from '../project/session.js';
import { checkSharedImports } from './checks/shared-imports.js';
import type { StackHome } from './storage/stack-home.js';
import { withEngine, type EngineOptions } from '../project/with-engine.js';

/** A stack's files, read and found good enough for an operation. */
export interface Prepared extends Pick<
  LoadedStack,
  'graph' | 'expressions' | 'policies' | 'diagnostics' | 'recompile'
> {
  readonly session: Session;
  readonly home: StackHome;
}

export interface Planned extends Subject {
  readonly prepared: Prepared;
  readonly request: Pick<Approved, 'mode' | 'graph' | 'refresh' | 'targets'>;
  /** Digests of the files that providers will read by themselves. */
  readonly files: Digests;
  readonly checks: PolicyChecks;
  /** Of the state that it was made from. */
  readonly lineage: string | undefined;
  readonly serial: number;
  readonly diagnostics: readonly Diagnostic[];
}

/** It throws with every mistake that can be found, unless the program is good. */
export async function prepareProgram(session: Session, options?: LoadOptions): Promise<Prepared> {
  const loaded = await loadWithHome(session, options);
  return requireGood(session, loaded, loaded.home);
}

async function requireGood(session: Session, loaded: LoadedStack, home: StackHome | undefined): Promise<Prepared> {
  if (home && !hasErrors(loaded.diagnostics)) return { ...loaded, session, home };
  const diagnostics = await checkOffline(session, loaded);
  // Without state every output is unknown, so a loop over one may be fine in a real plan.
  throw new Failure(diagnostics.filter((one) => one.code !== 'not-known-yet' || loaded.diagnostics.includes(one)));
}

/** The program compiled again, if a file that it took for a plain one has turned out to be secret. */
export async function withSecretFiles({ session, home, recompile }: Prepared): Promise<Prepared | undefined> {
  return recompile && session.secretSources.files.overlooked()
    ? requireGood(session, await recompile(), home)
    : undefined;
}

/** A broken program locks nobody out of `destroy`, so its policies are then only named. */
function destroyPolicies(
  { program, policies, diagnostics }: LoadedStack,
  stack: string,
): Pick<Prepared, 'policies' | 'diagnostics'> {
  if (!hasErrors(diagnostics)) return { policies, diagnostics: [] };
  const hint = 'To have it judge this run, fix the errors first. To see them, run: drystone preview';
  const skipped = [...program.policies.values()]
    .filter(({ name, onDestroy }) => onDestroy ?? policies.find((policy) => policy.name === name)?.onDestroy)
    .filter(({ stacks }) => stacks?.some(({ text }) => text === stack) ?? true)
    .map(({ name, nameSpan: span }) =>
      warning('policy-unchecked', `the policy ${name} does not run, because the program has errors`, { hint, span }),
    );
  return { policies: [], diagnostics: skipped };
}

/** For operations on state alone. They use the program for its providers' settings, as far as it can be read. */
export async function prepareState(session: Session, operation?: 'destroy'): Promise<Prepared> {
  const loaded = await loadWithHome(session);
  const home = loaded.home && !hasErrors(loaded.diagnostics) ? loaded.home : findHome(session);
  const graph: ResourceGraph = loaded.program.name ? loaded.graph : EMPTY_GRAPH;
  const rules =
    operation === 'destroy' ? destroyPolicies(loaded, session.handle.name) : { policies: [], diagnostics: [] };
  return { session, home, graph, expressions: [], ...rules };
}

export function engineOptions(
  { session, home }: Prepared,
  state: State,
  { signal, parallel }: PreviewOptions,
  writable = false,
): EngineOptions {
  const project = home.project || (state.identity?.project ?? '');
  return { project, stored: storedData(session, home, writable), sandbox: home.settings.sandbox, signal, parallel };
}

const MODES = { preview: 'up', up: 'up', destroy: 'destroy', drift: 'refresh', refresh: 'refresh' } as const;

export async function planStack(
  prepared: Prepared,
  operation: Operation,
  state: State,
  options: PreviewOptions & Pick<PlanRequest, 'keys'>,
  context: EngineContext,
): Promise<Planned> {
  const { refresh = true, targets, replace, keys } = options;
  const request = { mode: MODES[operation], graph: prepared.graph, refresh, targets };
  const { secretSources } = prepared.session;
  secretSources.learnState(state);
  const plan = await makePlan(
    { ...request, state, replace, keys, formerKeys: () => prepared.home.formerKeys() },
    context,
  );
  const corrected = await withSecretFiles(prepared);
  if (corrected) return planStack(corrected, operation, state, options, context);
  secretSources.learnPlan(plan);
  // What the plan takes for removed may stand in a file that was skipped for its ending, emptied or moved away.
  const removes = [...plan.doomed.values()].some(({ why }) => why === 'removed');
  const ofFiles = prepared.diagnostics.map((one): Diagnostic =>
    removes && (one.code === 'skipped-file' || one.code === 'empty-include') ? { ...one, severity: 'error' } : one,
  );
  const diagnostics = [...ofFiles, ...plan.diagnostics];
  if (operation !== 'drift') diagnostics.push(...prepared.home.requireNote(state));
  if (!plan.whole) throw new Failure(diagnostics);
  if (!hasErrors(diagnostics)) diagnostics.push(...(await checkSharedImports(prepared.session, plan, context)));
  if (
    request.mode === 'up' &&
    holdsResources(state) &&
    (plan.doomed.size > 0 || [...plan.resources.values()].some(isChanged))
  ) {
    diagnostics.push(...(await checkOverrides(prepared.home.store, prepared.session.handle)));
  }
  const checks = new PolicyChecks(prepared.policies, plan);
  for (const diagnostic of await checks.onPlan(operation === 'destroy')) diagnostics.push(diagnostic);
  const { project, sandbox } = engineOptions(prepared, state, options);
  const subject = { operation, project, stack: prepared.session.handle.name, sandbox, plan, oldOutputs: state.outputs };
  const files = await digestProviderFiles(plan, prepared.session.handle.dir);
  return {
    ...subject,
    real: await realResources(plan, state, context),
    prepared,
    request,
    files,
    checks,
    lineage: state.identity?.lineage,
    serial: state.serial,
    diagnostics,
  };
}

export function reportOf(planned: Planned, ending: Ending, showSecrets = false): Report {
  return describePlan(planned, ending, { redactor: planned.prepared.session.redactor, showSecrets });
}

/** Gives the report, or throws it if it holds an error. `told` is the same report without secrets. */
export function deliver(planned: Planned, ending: Ending, showSecrets: boolean | undefined, told?: Report): Report {
  const report = told && !showSecrets ? told : reportOf(planned, ending, showSecrets);
  if (hasErrors(ending.diagnostics)) throw new DrystoneError(report.diagnostics, report);
  return report;
}

/** Plans without the lock, and writes nothing. */
export async function previewStack(
  prepared: Prepared,
  operation: 'preview' | 'drift',
  options: PreviewOptions,
): Promise<[Report, Planned]> {
  const { session, home } = prepared;
  const state = await home.read();
  const planned = await withEngine(session, engineOptions(prepared, state, options), (context) =>
    planStack(prepared, operation, state, options, context),
  );
  const { diagnostics } = planned;
  const ending: Ending = { status: hasErrors(diagnostics) ? 'refused' : 'planned', diagnostics };
  const told = reportOf(planned, ending);
  session.tell({ type: 'plan', plan: told });
  session.tell({ type: 'result', result: told });
  return [deliver(planned, ending, options.showSecrets, told), planned];
}
