import type { Host, Report } from '../index.js';
import { approvalQuestion, isYes } from '../ui/approval-question.js';
import { escapeLine } from '../ui/escape.js';
import { renderDiagnostics } from '../ui/render-diagnostics.js';
import { renderPlan } from '../ui/render-plan.js';
import { askOnScreen } from './ask-on-screen.js';
import { CommandError } from './command-error.js';
import type { Context } from './context.js';
import { isCi } from './is-ci.js';
import { say } from './say.js';
import { styleFor } from './style-for.js';
import type { Terminal } from './terminal.js';

/** Whether someone can both see a question and answer it. */
export function canAsk({ stdin, stderr }: Terminal): boolean {
  return stdin.isTerminal && stderr.isTerminal;
}

/** Whether optional questions may be asked, such as for a missing config value or a rename. */
export function mayOfferHelp({ flags, terminal }: Context): boolean {
  return canAsk(terminal) && !flags.yes && !flags.json && !flags.events && !isCi(terminal.env);
}

/** Throws unless `--yes` was given or there is a terminal to ask on. */
export function requireConsent({ flags, terminal }: Context, command: string): void {
  if (flags.yes || canAsk(terminal)) return;
  throw new CommandError(
    'needs-terminal',
    `drystone ${command} asks before it changes anything, and there is no terminal to ask on`,
    'Add --yes to go ahead without being asked.',
  );
}

export async function confirm({ stdin }: Terminal, question: string): Promise<boolean> {
  return isYes((await stdin.ask(`${question} [y/N] `)) ?? '');
}

/** Asks for approval of a plan that has already been printed to standard output. */
export async function approve({ flags, terminal }: Context, plan: Report): Promise<boolean> {
  const { stdin, stdout, stderr, screen, signal } = terminal;
  // If the plan went to a file or was printed as JSON, the user has not seen it, so it is shown on standard error.
  const style = styleFor(stderr, terminal, flags);
  const forPrograms = flags.json || flags.events;
  if (forPrograms || !stdout.isTerminal) say(stderr, renderPlan(plan, style, flags));
  if (forPrograms && plan.diagnostics.length > 0)
    stderr.write(`\n${renderDiagnostics(plan.diagnostics, style, stderr.columns)}`);

  const question = approvalQuestion(plan, style);
  let typed: string | undefined;
  if (screen && !forPrograms) {
    await screen.loadViews();
    await stdin.discardTyped();
    typed = await askOnScreen<string>(screen, signal, (views, answer) => views.reviewView(plan, style, flags, answer));
  } else {
    say(stderr, ['', ...question.warnings, ''].join('\n'));
    typed = await stdin.ask(question.prompt);
  }
  if (typed === undefined) return false;
  if (question.approves(typed)) return true;
  if (question.needsName && !/^(no?)?$/i.test(typed.trim())) {
    say(stderr, `\nThis plan needs the name of the stack, ${escapeLine(plan.stack)}, as its answer.\n`);
  }
  return false;
}

/**
 * Returns the approval callback. With `--yes` there is none, because the API treats a yes from the callback as consent
 * to data loss.
 */
export function approvalFor(context: Context, command: string): Pick<Host, 'ask'> {
  requireConsent(context, command);
  return context.flags.yes ? {} : { ask: ({ plan }) => approve(context, plan) };
}
