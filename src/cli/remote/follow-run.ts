/** Shows a run on the server as if it ran here. */
import type { Report, ReportedDiagnostic, StackEvent } from '../../index.js';
import type { RunEvents } from '../../server/runs/event-routes.js';
import type { Run } from '../../server/runs/schemas.js';
import { escapeLine } from '../../ui/escape.js';
import { hasChanges } from '../../ui/plan-words.js';
import type { Context } from '../context.js';
import { EXIT, proseOutcome, type Outcome } from '../outcome.js';
import { say } from '../say.js';
import type { RemoteStack } from './remote-stack.js';

const WAIT_SECONDS = 5;

export const linesOf = (lines: readonly string[] = []): string => lines.map((line) => `${escapeLine(line)}\n`).join('');

/** The run's plan, under the name of its operation. */
export function planOf({ operation, plan }: Run): Report | undefined {
  return plan?.report && (operation === 'up' || operation === 'destroy') ? { ...plan.report, operation } : plan?.report;
}

export interface Follower {
  /** Passes events on until the run has ended or, with `toApproval`, waits for a person. */
  follow(toApproval: boolean): Promise<Run>;
  showPlan(run: Run): void;
}

export function follower({ project, terminal }: Context, stack: RemoteStack, { number, operation }: Run): Follower {
  const onlyPlans = operation === 'preview' || operation === 'drift';
  let after = 0;
  let planShown = false;
  let reason: string | undefined;
  function tell(event: StackEvent, phase: string | undefined): void {
    // The apply makes the plan again, and only its result is the run's.
    const isInterim = phase === 'plan' ? !onlyPlans && (event.type === 'plan' || event.type === 'result') : false;
    if (!isInterim && !(event.type === 'plan' && planShown)) project.host?.tell?.(event);
  }
  return {
    async follow(toApproval) {
      for (;;) {
        const page = await stack.get<RunEvents>(`/runs/${number}/events?after=${after}&waitSeconds=${WAIT_SECONDS}`);
        for (const { event, phase } of page.items) if (event) tell(event, phase);
        after = page.items.at(-1)?.number ?? after;
        const mayWait = page.items.length === 0 || page.items.some(({ status }) => status === 'waiting');
        if (!page.ended && !mayWait) continue;
        const run = await stack.get<Run>(`/runs/${number}`);
        if (page.ended || (toApproval && run.status === 'waiting')) return run;
        if (run.reason && run.reason !== reason) say(terminal.stderr, linesOf([run.reason]));
        reason = run.reason;
      }
    },
    showPlan(run) {
      const plan = planOf(run);
      planShown = true;
      const header = { version: 1, run: String(number), number: 1, time: new Date().toISOString() } as const;
      if (plan) project.host?.tell?.({ type: 'plan', plan, ...header });
    },
  };
}

/** How a run that has ended, or that waits, ends the command. */
export function outcomeOf({ flags }: Context, stack: RemoteStack, run: Run): Outcome {
  const { number, status, reason, operation } = run;
  const { report, summary, diagnostics = [] } = run.result ?? run.plan ?? {};
  if (status === 'waiting') {
    const text = linesOf([
      ...(summary ?? []),
      '',
      `Run ${number} has changed nothing yet. ${reason ?? ''}`,
      `To approve it: ${stack.command('approve', number)}`,
      `To wait for its end: ${stack.command('show', number)} --wait`,
    ]);
    return { kind: 'value', data: run, text: () => text, status: EXIT.changesFound };
  }
  if (status === 'done') {
    if (!report) return proseOutcome(run, linesOf(summary), diagnostics);
    const changesFound = operation === 'drift' ? report.drift.length > 0 : flags.expectNoChanges && hasChanges(report);
    // An up that has nothing to do needs no apply.
    const shown: Report = operation === 'up' && !run.result ? { ...report, operation, status } : report;
    return { kind: 'report', report: shown, changesFound };
  }
  const code = status === 'outdated' ? 'plan-outdated' : status === 'cancelled' ? 'interrupted' : 'job-failed';
  const ending: ReportedDiagnostic = {
    severity: 'error',
    code,
    message: `run ${number} ended as ${status}`,
    hint: reason,
  };
  if (!diagnostics.some(({ severity }) => severity === 'error'))
    return { kind: 'failure', diagnostics: [ending], body: run };
  return { kind: 'failure', diagnostics, report };
}
