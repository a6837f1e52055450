import { resolve } from 'node:path';
import type { Report } from '../../index.js';
import { escapeLine } from '../../ui/escape.js';
import { renderMarkdown } from '../../ui/render-markdown.js';
import { hasChanges } from '../../ui/plan-words.js';
import { CommandError } from '../command-error.js';
import { planOptions, withStack, type Context } from '../context.js';
import { askingForConfig } from '../missing-config.js';
import { exitStatus, type Outcome } from '../outcome.js';
import { say } from '../say.js';

async function makePlan(context: Context): Promise<Report> {
  const { replace, destroy, out } = context.flags;
  const options = { ...planOptions(context), replace, destroy, ...(out !== undefined && { saveTo: resolve(out) }) };
  const report = await withStack(context, (stack) => askingForConfig(context, stack, () => stack.preview(options)));
  if (out !== undefined)
    say(
      context.terminal.stderr,
      `Saved the plan to ${escapeLine(out)}, for drystone ${destroy ? 'destroy' : 'up'} --plan.\n`,
    );
  return report;
}

function outcomeOf(report: Report, { flags }: Context): Outcome {
  return { kind: 'report', report, changesFound: flags.expectNoChanges && hasChanges(report) };
}

/** Prints a pull request comment. Nothing else goes to standard output, even if the plan is refused. */
async function previewAsMarkdown(context: Context): Promise<Outcome> {
  const { api, flags, terminal } = context;
  const rival = flags.json ? '--json' : flags.events && '--events';
  if (rival)
    throw new CommandError('usage', `--markdown and ${rival} cannot be used together`, 'Leave one of them out.');
  try {
    // A comment is public, so secrets stay hidden even with `--show-secrets`.
    const report = await makePlan({ ...context, flags: { ...flags, showSecrets: false } });
    terminal.stdout.write(renderMarkdown({ report, diagnostics: report.diagnostics }, flags));
    const status = exitStatus(outcomeOf(report, context));
    return { kind: 'value', data: report, text: () => '', streamed: { status } };
  } catch (thrown) {
    if (!(thrown instanceof api.DrystoneError)) throw thrown;
    const { report, diagnostics } = thrown;
    terminal.stdout.write(renderMarkdown({ report, diagnostics, stack: flags.stack }, flags));
    return { kind: 'failure', diagnostics };
  }
}

export async function preview(context: Context): Promise<Outcome> {
  return context.flags.markdown ? previewAsMarkdown(context) : outcomeOf(await makePlan(context), context);
}
