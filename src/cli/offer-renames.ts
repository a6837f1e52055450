import { aliasFor } from '../core/address.js';
import type { Host, Report, ReportedDiagnostic, Stack } from '../index.js';
import { escapeLine } from '../ui/escape.js';
import { confirm, mayOfferHelp } from './approval.js';
import { interruptedError } from './command-error.js';
import type { Context } from './context.js';
import { say } from './say.js';

type Rename = NonNullable<ReportedDiagnostic['rename']>;

export interface RenameOffer {
  /** Offers the plan's likely renames before it asks for approval. */
  readonly approval: Pick<Host, 'ask'>;
  /** Runs `up`, and again after each rename that was agreed to. */
  run(stack: Stack, up: () => Promise<Report>): Promise<Report>;
}

export function offerRenames(context: Context, approval: Pick<Host, 'ask'>): RenameOffer {
  const { api, terminal } = context;
  // A saved plan is applied as it is, or not at all.
  if (!mayOfferHelp(context) || context.flags.plan !== undefined) return { approval, run: (_stack, up) => up() };
  // Each rename is offered only once, so the loop in `run` always ends.
  const offered = new Set<string>();
  const agreed: Rename[] = [];

  async function offer(diagnostics: readonly ReportedDiagnostic[]): Promise<void> {
    for (const { code, rename } of diagnostics) {
      if (code !== 'likely-rename' || !rename || terminal.signal.aborted) continue;
      // One alias covers a whole loop or component, so the user is asked only once for it.
      const edit = JSON.stringify(aliasFor(rename.from, rename.to) ?? rename.from);
      if (offered.has(edit)) continue;
      offered.add(edit);
      const [from, to] = [escapeLine(rename.from), escapeLine(rename.to)];
      say(terminal.stderr, `\nIt looks as if ${from} was renamed to ${to}.\n`);
      say(terminal.stderr, 'If so, Drystone notes the old name in the program, keeps what exists, and plans again.\n');
      if (await confirm(terminal, `Rename ${from} to ${to}?`)) agreed.push(rename);
    }
  }

  const ask: Host['ask'] = async (question) => {
    await offer(question.plan.diagnostics);
    return agreed.length === 0 && (await approval.ask?.(question)) === true;
  };

  async function run(stack: Stack, up: () => Promise<Report>): Promise<Report> {
    for (;;) {
      try {
        const report = await up();
        if (agreed.length === 0) return report;
      } catch (thrown) {
        if (!(thrown instanceof api.DrystoneError) || thrown.report?.status !== 'refused') throw thrown;
        await offer(thrown.diagnostics);
        if (terminal.signal.aborted) throw interruptedError();
        if (agreed.length === 0) throw thrown;
      }
      for (const { from, to } of agreed.splice(0)) await stack.addAlias(to, from);
      terminal.stderr.write('\n');
    }
  }

  return { approval: { ask }, run };
}
