/**
 * Applies a plan, and checks the result. A call may change or delete other objects than its own, and some providers do
 * not say which. So the objects are read and planned again. What the run itself changed is recorded, and is thus no
 * drift later. What it undid is put back, if that takes nothing but what was approved.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Address } from '../../core/address.js';
import { error, Failure, hasErrors, isError, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { NodeValues } from '../../core/graph.js';
import { Reducer, type Entry, type Journal, type ObjectKey, type State } from '../../state/index.js';
import { applyPlan, type Applied, type ApplyOptions } from '../apply/apply-plan.js';
import type { EngineContext } from '../context.js';
import { makePlan, type PlanRequest } from '../plan/make-plan.js';
import { deleteStepId, type Plan } from '../plan/plan.js';
import { matcher } from '../plan/target.js';
import { neighboursOf } from './neighbours.js';
import { obstacles, pendingIn } from './obstacles.js';

export interface Approved extends Pick<PlanRequest, 'mode' | 'graph' | 'targets' | 'exclude'>, ApplyOptions {
  readonly plan: Plan;
  /** False if the run was asked not to read every object. */
  readonly refresh: boolean;
  /** Time has passed since the plan was made, as in a review. */
  readonly waited: boolean;
}

/** A service may show the old state for a moment after a change. */
const SETTLING_MS = 2000;
const MOST_REPAIRS = 2;

async function hasUnknownEffects(plan: Plan, { connections }: EngineContext): Promise<boolean> {
  if (plan.deletions.size === 0 && pendingIn(plan).length === 0) return false;
  const bindings = [...plan.providers.values(), ...plan.recordBindings.values()];
  const providers = await Promise.all(bindings.map((binding) => connections.providerOf(binding)));
  return providers.some((provider) => provider?.traits.unknownRelations);
}

function keysAt({ objects }: State, addresses: ReadonlySet<Address>): Set<ObjectKey> {
  return new Set(objects.flatMap(({ key, address }) => (addresses.has(address) ? key : [])));
}

/** The addresses at which a difference after the run is the run's own doing. */
async function ownRange(run: Approved, journal: Journal, context: EngineContext): Promise<Set<Address>> {
  const { plan, graph } = run;
  const found = new Reducer(journal.state.state());
  for (const entry of plan.findings) found.apply(entry);
  const state = found.state();
  const range = neighboursOf(plan, state);
  const refresh = keysAt(state, range);
  if ((run.refresh && !run.waited) || refresh.size === 0) return range;

  // What has changed outside since it was last read must not pass for an effect of this run.
  const recheck = { lookups: plan.graph.values };
  const before = await makePlan({ mode: 'refresh', graph, state, refresh, recheck }, context);
  if (!before.whole) throw new Failure(before.diagnostics);
  for (const {
    before: { address },
  } of before.drift) {
    if ((plan.resources.get(address)?.action ?? 'none') === 'none') range.delete(address);
  }
  return range;
}

/** Leaves out the outside changes, so that the next plan shows them. */
function ownFindings({ findings, drift }: Plan, range: ReadonlySet<Address>): Entry[] {
  const foreign = new Set(drift.flatMap(({ before }) => (range.has(before.address) ? [] : before.key)));
  return findings.filter((entry) => entry.kind !== 'put' || !foreign.has(entry.object.key));
}

/** What a live program has turned out to add or to drop. It is for the next run, of which the user has been told. */
function leftForLater({ resources, deletions }: Plan, approved: Plan, { steps }: Applied): Address[] {
  const added = [...resources.keys()].filter((address) => !approved.graph.nodes.has(address));
  const dropped = [...deletions].filter(([key, { why }]) => why === 'removed' && !steps.has(deleteStepId(key)));
  return [...added, ...dropped.map(([, { object }]) => object.address)];
}

function unchecked(failures: readonly Diagnostic[]): Diagnostic[] {
  const message = 'the changes were made, but their result could not be checked';
  const hint = 'What was done has been saved. To check it, run: drystone preview';
  return [error('not-settled', message, { hint }), ...failures.filter(({ code }) => code !== 'interrupted')];
}

async function verify(
  run: Approved,
  applied: Applied,
  range: ReadonlySet<Address>,
  journal: Journal,
  context: EngineContext,
): Promise<Applied> {
  const { plan, graph } = run;
  const addresses = [...plan.resources.keys()];
  const targets = run.targets?.filter((target) => addresses.some(matcher([target])));
  const replans = run.mode === 'up' && applied.status === 'done' && (!targets || targets.length > 0);
  const exclude = run.exclude && [...run.exclude, ...plan.heldBack.map(({ address }) => address)];
  const look = async (): Promise<Plan> => {
    // An open intent is left to the next run, since its call may still be at work.
    const state = { ...journal.state.state(), intents: [] };
    const request = { graph, state, targets, exclude, refresh: run.refresh || keysAt(state, range) };
    const again = { ...request, mode: replans ? 'up' : 'refresh', recheck: { lookups: applied.values } } as const;
    let next = await makePlan(again, context);
    const later = graph.live ? leftForLater(next, plan, applied) : [];
    if (later.length > 0) next = await makePlan({ ...again, exclude: [...(exclude ?? []), ...later] }, context);
    return { ...next, findings: ownFindings(next, range) };
  };
  const repaired = new Map<Address, string>();
  const ending = (more: readonly Diagnostic[], values: NodeValues = applied.values): Applied => {
    const notes = [...repaired]
      .filter(([address]) => !more.some((one) => one.address === address))
      .map(([address, what]) =>
        warning('not-settled', `${address} ${what}`, { address, hint: 'Nothing more is needed.' }),
      );
    const diagnostics = [...applied.diagnostics, ...notes, ...more];
    if (!hasErrors(more)) return { ...applied, diagnostics, values };
    return { ...applied, diagnostics, status: context.signal.aborted ? 'interrupted' : 'failed' };
  };
  // The user has seen the run start, and a second start would reset the display.
  const tell: EngineContext['tell'] = (event) => {
    if (event.type !== 'apply-started') context.tell(event);
  };

  for (let round = 0; ; round++) {
    let next = await look();
    if (pendingIn(next).length > 0 || next.drift.some(({ after }) => !after)) {
      await sleep(SETTLING_MS);
      next = await look();
    }
    const failures = next.diagnostics.filter(isError);
    const mayRepair = (address: Address): boolean =>
      round < MOST_REPAIRS && range.has(address) && !repaired.has(address);
    const found = next.whole ? obstacles(next, plan, mayRepair) : [];
    if (!replans || found.length + failures.length > 0) {
      // What seems gone stays recorded, for the next plan to read once more and to show.
      if (next.whole) {
        for (const entry of next.findings)
          if (entry.kind === 'put' && !journal.state.intent(entry.object.key)) journal.record(entry);
      }
      if (applied.status !== 'done') return applied;
      return ending(found.length > 0 || failures.length === 0 ? found : unchecked(failures));
    }

    const pending = pendingIn(next);
    const inspector = pending.length > 0 ? run.inspector : undefined;
    const again = await applyPlan(next, journal, { ...context, tell }, { inspector });
    if (again.status !== 'done') return { ...ending(again.diagnostics), status: again.status };
    if (pending.length === 0) return ending([], again.values);
    for (const { node, action } of pending) {
      const isNew = action === 'create';
      repaired.set(
        node.id,
        isNew ? 'was gone after the other changes, and has been created again' : 'needed a further update',
      );
    }
  }
}

/** The status is `done` only if nothing is left to do. */
export async function applyAndVerify(run: Approved, journal: Journal, context: EngineContext): Promise<Applied> {
  const range = (await hasUnknownEffects(run.plan, context)) ? await ownRange(run, journal, context) : undefined;
  const applied = await applyPlan(run.plan, journal, context, run);
  if (!range || applied.status === 'interrupted' || journal.failure) return applied;
  return journal.state.state().objects.length > 0 ? verify(run, applied, range, journal, context) : applied;
}
