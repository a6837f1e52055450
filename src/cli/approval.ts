import type { Host, Report } from '../index.js';
import { escapeLine } from '../ui/escape.js';
import { countOf } from '../ui/phrases.js';
import { renderDiagnostics } from '../ui/render-diagnostics.js';
import { renderPlan } from '../ui/render-plan.js';
import { CommandError } from './command-error.js';
import type { Context } from './context.js';
import { styleFor } from './style-for.js';
import type { Terminal } from './terminal.js';

/** Fails unless the command may go ahead unasked, or someone can both see a question and answer it. */
export function requireConsent({ flags, terminal }: Context, command: string): void {
  if (flags.yes || (terminal.stdin.isTerminal && terminal.stderr.isTerminal)) return;
  throw new CommandError(
    'needs-terminal',
    `drystone ${command} asks before it changes anything, and there is no terminal to ask on`,
    'Add --yes to go ahead without being asked.',
  );
}

/** Anything but a clear yes is a no. */
export async function confirm({ stdin }: Terminal, question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await stdin.ask(`${question} [y/N] `))?.trim() ?? '');
}

async function approve({ flags, terminal }: Context, plan: Report): Promise<boolean> {
  const { stdin, stdout, stderr } = terminal;
  // Nobody is asked to approve a plan that went to a file, or that was printed as JSON.
  const style = styleFor(stderr, terminal, flags);
  const forPrograms = flags.json || flags.events;
  if (forPrograms || !stdout.isTerminal) stderr.write(renderPlan(plan, style, flags));
  if (forPrograms && plan.diagnostics.length > 0) stderr.write(`\n${renderDiagnostics(plan.diagnostics, style)}`);
  stderr.write('\n');

  const name = escapeLine(plan.stack);
  const stack = plan.sandbox ? `${name} (sandbox)` : name;
  const losses = plan.changes.filter(({ dataLoss }) => dataLoss).length;
  if (plan.operation !== 'destroy' && losses === 0) return confirm(terminal, `Apply these changes to ${stack}?`);

  if (plan.operation === 'destroy') stderr.write(`This removes the resources above from ${stack}.\n`);
  if (losses > 0) stderr.write(`${style('danger', `The data in ${countOf(losses, 'resource')} is lost for good.`)}\n`);
  return (await stdin.ask(`To go ahead, type the name of the stack (${name}): `))?.trim() === plan.stack;
}

/** With `--yes` there is no `ask` at all, because the API takes a yes from it to cover the loss of data. */
export function approvalFor(context: Context, command: string): Pick<Host, 'ask'> {
  requireConsent(context, command);
  return context.flags.yes ? {} : { ask: ({ plan }) => approve(context, plan) };
}
