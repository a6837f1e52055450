import { randomUUID } from 'node:crypto';
import { error, Failure, hasErrors } from '../core/diagnostic.js';
import { listWords } from '../core/spelling.js';
import { containsSecret } from '../core/value.js';
import { applyAndVerify, type EngineContext } from '../engine/index.js';
import { sandboxStackIn } from '../project/sandbox-stack.js';
import { DEFAULT_LOCATION, localFolder } from '../project/state-location.js';
import { holdsResources, type LockedState, type State } from '../state/index.js';
import type { RefreshOptions, UpOptions } from './types.js';
import { refuseDataLoss } from './checks/data-loss.js';
import type { Ending } from '../report/describe-plan.js';
import { beginHistory } from './history.js';
import { deliver, engineOptions, planStack, reportOf, type Planned, type Prepared } from './plan-stack.js';
import { checkFilesUnchanged } from './checks/provider-files.js';
import type { Report } from '../report/report.js';
import { stepWaits } from '../report/step-waits.js';
import { withEngine } from '../project/with-engine.js';

type Writing = 'up' | 'destroy' | 'refresh';
type Replanner = (state: State, context: EngineContext) => Promise<Planned>;

function reuse(planned: Planned, operation: Writing, state: State): Planned {
  if (planned.lineage === state.identity?.lineage && planned.serial === state.serial) return { ...planned, operation };
  const hint = 'Make a new preview, and apply that.';
  throw new Failure(error('plan-outdated', 'the stack has changed since this plan was made', { hint }));
}

/** Shows the plan and gets it approved. It gives an ending if the run is to go no further. */
async function review(planned: Planned, options: UpOptions): Promise<Ending | undefined> {
  const { workspace } = planned.prepared;
  const { host } = workspace.handle;
  const guarded = planned.operation === 'up' && !host.ask;
  const diagnostics = [...planned.diagnostics, ...(guarded ? refuseDataLoss(planned.plan, options.allowDataLoss) : [])];
  const ending: Ending = { status: hasErrors(diagnostics) ? 'refused' : 'planned', diagnostics };
  if (!host.tell && !host.ask) return ending.status === 'refused' ? ending : undefined;

  const plan = reportOf(planned, ending);
  workspace.tell({ type: 'plan', plan });
  if (ending.status === 'refused') return ending;
  if (!host.ask || plan.changes.length === 0 || (await host.ask({ type: 'approve', plan })) === true) return undefined;
  if (!options.signal?.aborted) return { status: 'declined', diagnostics };
  return {
    status: 'interrupted',
    diagnostics: [...diagnostics, error('interrupted', 'stopped before anything was changed')],
  };
}

/** Proves the key before any work starts, if the work may need it. */
function prepareKey({ plan, prepared: { backend } }: Planned): void {
  const values = [...plan.resources.values()].map(({ value, planned }) => [value, planned.inputs]);
  const outputs = [...plan.outputs.values()].map((id) => plan.graph.values.get(id) ?? null);
  const configs = [...plan.providers.values()].map(({ config }) => config);
  // A provider's own notes on an object are always encrypted, and no plan foresees them.
  const keepsNotes = [...plan.resources.values()].some(({ info }) => info.traits.keepsPrivateNotes);
  const { secrets, sandbox } = backend.settings;
  const hasKeySource = secrets || (backend.server && !sandbox);
  if (hasKeySource || keepsNotes || containsSecret([values, outputs, configs])) backend.keyring.prepare();
}

async function carryOut(
  planned: Planned,
  { journal, state }: LockedState,
  context: EngineContext,
  options: UpOptions,
): Promise<Ending> {
  const { plan, operation, project, stack, sandbox } = planned;
  const { backend, workspace } = planned.prepared;
  // The apply judges what the plan had to put off.
  const diagnostics = planned.diagnostics.filter(({ code }) => code !== 'policy-deferred');
  if (operation === 'refresh') {
    for (const entry of plan.findings) journal.record(entry);
    return { status: 'done', diagnostics };
  }

  if (operation === 'up' && (plan.resources.size > 0 || plan.outputs.size > 0)) {
    const old = state.identity;
    // Another project of this name may have noted the empty state. A new lineage keeps it away from our resources.
    const isNew = !old || (backend.lacksNote && !holdsResources(state));
    const identity = { lineage: isNew ? randomUUID() : old.lineage, project, stack, sandbox };
    if (isNew || old.project !== project || old.stack !== stack || old.sandbox !== sandbox)
      journal.record({ kind: 'identity', identity });
    // The note comes after the state that it names, and before the first resource.
    if (!(await journal.flush())) return { status: 'failed', diagnostics };
    diagnostics.push(...backend.noteDeployed(identity.lineage));
  }

  const { checks } = planned;
  const tell: EngineContext['tell'] = (event) =>
    event.type === 'apply-started' ? workspace.tell({ ...event, waitsFor: stepWaits(plan) }) : context.tell(event);
  const inspector = checks.onStep.bind(checks);
  const waited = workspace.handle.host.ask !== undefined || typeof options.plan === 'object';
  const approved = { ...planned.request, plan, waited, inspector, keepGoing: options.keepGoing };
  const applied = await applyAndVerify(approved, journal, { ...context, tell });
  if (
    !sandbox &&
    backend.place === DEFAULT_LOCATION &&
    !holdsResources(state) &&
    holdsResources(journal.state.state())
  ) {
    const message = `The only record of what this stack has made is in ${localFolder(stack)}, which git ignores. Back that folder up, or move it to shared storage: drystone state migrate --help`;
    workspace.tell({ type: 'notice', code: 'local-state', message });
  }
  if (applied.status === 'done') diagnostics.push(...(await checks.onEnd(applied.values)));
  if (operation === 'destroy' && applied.status === 'done' && !holdsResources(journal.state.state())) {
    diagnostics.push(...backend.noteDeployed(undefined));
  }
  // A failed step repeats, as an error, the warning that the plan gave for it.
  const failed = new Set(applied.diagnostics.map(({ message }) => message));
  const all = [...diagnostics.filter(({ message }) => !failed.has(message)), ...applied.diagnostics];
  const status = applied.status === 'done' && hasErrors(all) ? 'failed' : applied.status;
  return { status, diagnostics: all, applied, outputs: journal.state.outputs };
}

async function withHistory(
  planned: Planned,
  locked: LockedState,
  { connections }: EngineContext,
  { message }: UpOptions,
  work: () => Promise<Ending>,
): Promise<Ending> {
  const { workspace, backend } = planned.prepared;
  const shown = reportOf(planned, { status: 'planned', diagnostics: [] });
  if (shown.changes.length + shown.drift.length + shown.outputChanges.length === 0) return work();
  const redact = (text: string): string => workspace.redactor.redact(text);
  // A provider may connect only during the apply, so this is asked again at the end.
  const end = await beginHistory(backend, locked, workspace.handle, planned.operation, shown, async () => {
    const identities = planned.sandbox ? [] : await connections.identities();
    return {
      message: message?.trim() ? redact(message.trim()) : undefined,
      identities: identities.length > 0 ? identities.map(redact) : undefined,
    };
  });
  const ending = await work();
  await end(reportOf(planned, ending));
  return ending;
}

/** Holds the lock from reading the state, through planning and approval, to saving the result. */
export async function deployStack(
  prepared: Prepared,
  operation: Writing,
  options: UpOptions,
  previewed?: Planned | Replanner,
): Promise<Report> {
  const { workspace, backend } = prepared;
  const plan: Replanner = async (state, context) => {
    if (typeof previewed === 'function') return previewed(state, context);
    return previewed ? reuse(previewed, operation, state) : planStack(prepared, operation, state, options, context);
  };
  const [[planned, reached], unsaved] = await backend.locked(
    operation,
    (locked) => {
      const engine = engineOptions(prepared, locked.state, options, true);
      return withEngine(workspace, engine, async (context) => {
        const made = await plan(locked.state, context);
        const stopped = await review(made, options);
        if (!stopped) {
          await checkFilesUnchanged(made.plan, made.files, workspace.handle.dir);
          prepareKey(made);
        }
        return [
          made,
          stopped ??
            (await withHistory(made, locked, context, options, () => carryOut(made, locked, context, options))),
        ] as const;
      });
    },
    { signal: options.signal },
  );

  const status = hasErrors(unsaved) ? 'failed' : reached.status;
  const isRealUp = operation === 'up' && status === 'done' && !planned.sandbox;
  const sandboxStack = isRealUp ? sandboxStackIn(workspace.handle.dir) : undefined;
  const ending = { ...reached, status, sandboxStack, diagnostics: [...reached.diagnostics, ...unsaved] };
  const told = reportOf(planned, ending);
  workspace.tell({ type: 'result', result: told });
  return deliver(planned, ending, options.showSecrets, told);
}

export function refreshStack(prepared: Prepared, { drift, ...options }: RefreshOptions): Promise<Report> {
  return deployStack(prepared, 'refresh', options, async (state, context) => {
    const planned = await planStack(prepared, 'refresh', state, options, context);
    if (!drift || hasErrors(planned.diagnostics)) return planned;
    const found = reportOf(planned, { status: 'planned', diagnostics: [] }, options.showSecrets).drift;
    const [before, now] = [drift, found].map((list) => new Set(list.map((one) => JSON.stringify(one))));
    const others = [...drift, ...found].filter((one) => ![before, now].every((set) => set?.has(JSON.stringify(one))));
    if (others.length === 0) return planned;
    const addresses = listWords([...new Set(others.map(({ address }) => address))]);
    const hint = 'Nothing has been recorded. Start the refresh again, and review what it finds.';
    throw new Failure(error('plan-outdated', `something outside has changed ${addresses} since the check`, { hint }));
  });
}
