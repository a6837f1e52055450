import type { ErrorCode } from '../../core/codes/index.js';
import { DrystoneError, type Host, type Question, type Report } from '../../report/report.js';
import { numberEvents } from '../../report/run-host.js';
import { RunnerEnded } from '../../runner/runner.js';
import { comparePlans } from './compare-plans.js';
import { riskSince, riskIn, type Baseline } from './needs-review.js';
import type { PlanInputs } from './plan-inputs.js';
import { unlessAborted } from './unless-aborted.js';
import type { WatchApplied } from './watch-types.js';
import type { WatchedStack } from './watched-stack.js';

export interface ApplyRequest {
  readonly stack: WatchedStack;
  /** Records the files that the apply reads. */
  readonly inputs: PlanInputs;
  readonly host: Host;
  readonly signal: AbortSignal;
  /** A save started it, and not a call of `apply()`. */
  readonly automatic: boolean;
  readonly baseline: Baseline | undefined;
  /** The plan that was shown last, if it had no errors, and the files that it was made from. */
  readonly shown: { readonly report: Report; readonly inputs: PlanInputs } | undefined;
}

export function skipped(code: ErrorCode, why: string, hint: string): WatchApplied {
  const message = `nothing was applied, because ${why}`;
  return { status: 'skipped', diagnostics: [{ severity: 'warning', code, message, hint }] };
}

function refuseUnasked(why: string | undefined): WatchApplied | undefined {
  if (why === undefined) return undefined;
  return skipped('needs-terminal', `${why}, and there is nobody to ask`, 'To review and approve it, run: drystone up');
}

function refuseUnseen(plan: Report, { shown }: ApplyRequest): WatchApplied | undefined {
  const delta =
    shown?.report.stack === plan.stack && shown.inputs.changed().length === 0 && comparePlans(shown.report, plan);
  if (delta && delta.appeared.length + delta.differ.length + delta.went.length === 0) return undefined;
  return skipped(
    'plan-outdated',
    'the plan is no longer the one that was shown',
    'Look at the new plan, and apply again.',
  );
}

/** Applies what the user has allowed, judged by the plan that is made under the lock. */
export async function applyWatched(request: ApplyRequest): Promise<WatchApplied> {
  const { stack, inputs, host, signal, automatic, shown, baseline } = request;
  const earlyRefusal = automatic && !host.ask && shown && refuseUnasked(riskIn(shown.report));
  if (earlyRefusal) return earlyRefusal;
  let refusal: WatchApplied | undefined;

  async function ask(question: Question): Promise<boolean> {
    const { plan } = question;
    const isReal = !plan.sandbox || plan.changes.some(({ real }) => real);
    const why =
      riskIn(plan) ?? (automatic && baseline && isReal ? await riskSince(baseline, inputs, stack.handle) : undefined);
    if (automatic && [inputs, shown?.inputs].some((seen) => seen?.changed().length !== 0)) {
      // The file may have been half written, and the newer save gets its own turn.
      refusal = skipped('plan-outdated', 'a file was saved again meanwhile', 'The newer save is next.');
      return false;
    }
    const risk = refuseUnasked(why);
    if (automatic && !risk) return true;
    if (!host.ask) refusal = risk ?? refuseUnseen(plan, request);
    else if ((await unlessAborted(host.ask(question), signal, false)) !== true) return false;
    else if (risk && inputs.changed().length > 0) {
      // The newer save may have put back what this plan would delete.
      refusal = skipped('plan-outdated', 'a file was saved during the review', 'Look at the new plan.');
    }
    return !refusal;
  }

  try {
    const report = await stack.apply(inputs, numberEvents({ tell: (event) => host.tell?.(event), ask }), signal);
    return refusal ? { ...refusal, report } : outcomeOf(report);
  } catch (thrown) {
    if (!(thrown instanceof DrystoneError)) throw thrown;
    if (thrown instanceof RunnerEnded) return { status: 'failed', diagnostics: thrown.diagnostics };
    return thrown.report ? outcomeOf(thrown.report) : { status: 'refused', diagnostics: thrown.diagnostics };
  }
}

function outcomeOf(report: Report): WatchApplied {
  return { status: report.status === 'planned' ? 'refused' : report.status, report, diagnostics: report.diagnostics };
}
