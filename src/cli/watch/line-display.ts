import type { Host, Report, WatchUpdate } from '../../index.js';
import { safeJson } from '../../ui/escape.js';
import { renderDiagnostics } from '../../ui/render-diagnostics.js';
import { renderPlan } from '../../ui/render-plan.js';
import { deltaLines, formatApplied, formatCause, formatWatchHeader } from '../../ui/render-watch.js';
import { PLAIN } from '../../ui/style.js';
import { approve, canAsk } from '../approval.js';
import type { Context } from '../context.js';
import { isCi } from '../is-ci.js';
import { say } from '../say.js';
import { styleFor } from '../style-for.js';
import type { WatchDisplay } from './display.js';

/** Returns the same document as `preview --json`, with the details of the update under `watch`. */
function documentOf(update: WatchUpdate): object {
  const { stack, diagnostics, cause, files, milliseconds, applied } = update;
  const watch = { cause, files, milliseconds, applied };
  if (update.type === 'mistake') return { stack, status: 'refused', diagnostics, watch };
  return { ...update.report, watch: { ...watch, delta: update.delta } };
}

function printPlainly({ terminal, flags }: Context, update: WatchUpdate): void {
  const { stdout, stderr } = terminal;
  const style = styleFor(stdout, terminal, flags);
  const diagnose = (diagnostics: WatchUpdate['diagnostics']): void => {
    if (diagnostics.length > 0)
      stderr.write(`${renderDiagnostics(diagnostics, styleFor(stderr, terminal, flags), stderr.columns)}\n`);
  };
  if (update.applied) {
    say(stdout, `\n${formatApplied(update.applied, style)}\n\n`);
    diagnose(update.applied.diagnostics);
  }
  const delta = update.type === 'plan' && update.delta ? deltaLines(update.delta, style) : [];
  say(stdout, [`--- ${formatCause(update)}`, ...delta, '\n'].join('\n'));
  say(stdout, `${update.type === 'plan' ? renderPlan(update.report, style) : formatWatchHeader(update, style)}\n`);
  diagnose(update.diagnostics);
}

/** Prints each update below the last. If nobody can be asked, the API skips any plan that needs approval. */
export function lineDisplay(context: Context): WatchDisplay {
  const { flags, terminal, project } = context;
  const print = (document: object): void => terminal.stdout.write(`${safeJson(document)}\n`);
  const ask: Host['ask'] = ({ plan }) => approve(context, plan);
  const wording = (plan: Report): string => renderPlan(plan, PLAIN) + renderDiagnostics(plan.diagnostics, PLAIN);
  let printed: Report | undefined;
  const tell: Host['tell'] = (event) => {
    // An apply makes a new plan. It is printed only if it differs from the plan that was just printed.
    if (event.type !== 'plan' || !printed || wording(event.plan) !== wording(printed)) project.host?.tell?.(event);
  };
  return {
    host: { tell, ...(canAsk(terminal) && !isCi(terminal.env) && { ask }) },
    onUpdate(update) {
      if (flags.json) print(documentOf(update));
      else if (flags.events) print({ type: 'watch', update, time: new Date().toISOString() });
      else {
        printPlainly(context, update);
        printed = update.type === 'plan' ? update.report : undefined;
      }
    },
    run: (watcher) => watcher.closed,
  };
}
