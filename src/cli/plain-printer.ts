import type { Report, ReportedDiagnostic, StackEvent } from '../index.js';
import { escapeBlock } from '../ui/escape.js';
import { countOf } from '../ui/phrases.js';
import { renderDiagnostics } from '../ui/render-diagnostics.js';
import { renderDrift } from '../ui/render-drift.js';
import { renderPlan } from '../ui/render-plan.js';
import { renderResult } from '../ui/render-result.js';
import type { Flags } from './flags.js';
import { liveProgress } from './live-progress.js';
import { onlyUnseen, type Printer } from './printer.js';
import { Progress } from './progress.js';
import { say } from './say.js';
import { styleFor } from './style-for.js';
import type { Terminal } from './terminal.js';

/** Prints for people. Plans, progress and results go to standard output, diagnostics and notices to standard error. */
export function plainPrinter(terminal: Terminal, flags: Flags): Printer {
  const { stdout, stderr, screen } = terminal;
  const style = styleFor(stdout, terminal, flags);
  const progress = screen ? liveProgress(screen, stdout, style) : new Progress(stdout, style);
  let unseen = onlyUnseen();
  let planShown = false;

  function diagnose(diagnostics: readonly ReportedDiagnostic[]): void {
    const text = renderDiagnostics(unseen(diagnostics), styleFor(stderr, terminal, flags), stderr.columns);
    if (text) stderr.write(planShown ? `\n${text}` : text);
  }

  function showPlan(plan: Report): void {
    if (!planShown) say(stdout, renderPlan(plan, style, flags));
    planShown = true;
  }

  function conclude(report: Report, diagnostics: readonly ReportedDiagnostic[]): void {
    if (report.operation === 'drift' || report.operation === 'refresh') {
      say(stdout, renderDrift(report, style));
      diagnose(diagnostics);
      return;
    }
    const applying = report.operation !== 'preview';
    if (!applying || report.status === 'refused') showPlan(report);
    diagnose(diagnostics);
    if (applying) say(stdout, `\n${renderResult(report, style)}`);
  }

  function tell(event: StackEvent): void {
    progress.tell(event);
    switch (event.type) {
      case 'refresh-started':
        if (event.count > 0 && stderr.isTerminal) say(stderr, `Reading ${countOf(event.count, 'resource')}...\n`);
        return;
      case 'plan': {
        // Other commands print the final report instead, because events never contain the secrets that `--show-secrets`
        // asks for.
        const { operation, status, diagnostics } = event.plan;
        if (operation !== 'up' && operation !== 'destroy') return;
        // After a rename there is a second plan, which is shown in full like the first.
        planShown = false;
        unseen = onlyUnseen();
        showPlan(event.plan);
        if (status !== 'refused') diagnose(diagnostics);
        return;
      }
      case 'apply-started':
        if (event.steps > 0) stdout.write('\n');
        return;
      case 'stopping':
        if (event.running > 0) say(stderr, `Waiting for ${countOf(event.running, 'running step')} to end.\n`);
        return;
      case 'notice':
        say(stderr, `note: ${escapeBlock(event.message)}\n`);
        return;
      default:
    }
  }

  return {
    tell,
    end(outcome) {
      progress.stop();
      if (outcome.kind === 'value') {
        diagnose(outcome.warnings ?? []);
        const text = outcome.text(style, stdout.columns);
        if (!(outcome.paged && terminal.page?.(text))) stdout.write(text);
      } else if (outcome.kind === 'report') conclude(outcome.report, outcome.report.diagnostics);
      else if (outcome.report) conclude(outcome.report, outcome.diagnostics);
      else diagnose(outcome.diagnostics);
    },
  };
}
