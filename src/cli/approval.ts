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

/** Whether to ask for something that the command could also do without, or fail without. */
export function mayOfferHelp({ flags, terminal }: Context): boolean {
  return canAsk(terminal) && !flags.yes && !flags.json && !flags.events && !isCi(terminal.env);
}

/** Fails unless the command may go ahead unasked, or can ask. */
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

/** Asks about a plan that standard output already holds. */
export async function approve({ flags, terminal }: Context, plan: Report): Promise<boolean> {
  const { stdin, stdout, stderr, screen, signal } = terminal;
  // Nobody is asked to approve a plan that went to a file, or that was printed as JSON.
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

/** With `--yes` there is no `ask` at all, because the API takes a yes from it to cover the loss of data. */
export function approvalFor(context: Context, command: string): Pick<Host, 'ask'> {
  requireConsent(context, command);
  return context.flags.yes ? {} : { ask: ({ plan }) => approve(context, plan) };
}
