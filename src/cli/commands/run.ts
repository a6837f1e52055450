/** `drystone run`: the runs of a stack on a team server. */
import type { Run, RunBrief } from '../../server/runs/schemas.js';
import type { SourceChanges } from '../../server/runs/routes.js';
import { approvalQuestion } from '../../ui/approval-question.js';
import { confirm, requireConsent } from '../approval.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import { proseOutcome, valueOutcome, type Outcome } from '../outcome.js';
import { follower, linesOf, outcomeOf, planOf } from '../remote/follow-run.js';
import { withRemoteStack, type RemoteStack } from '../remote/remote-stack.js';
import { renderRun, renderRuns } from '../remote/render-run.js';
import { say } from '../say.js';
import { styleFor } from '../style-for.js';

const DEFAULT_LIMIT = '20';

function withRun(context: Context, work: (stack: RemoteStack, run: Run) => Promise<Outcome>): Promise<Outcome> {
  const [, number] = /^#?([1-9]\d{0,8})$/.exec(context.args[0] ?? '') ?? [];
  if (!number) throw new CommandError('usage', 'a run is named by its number', 'To list them, run: drystone run list');
  return withRemoteStack(context, async (stack) => work(stack, await stack.get<Run>(`/runs/${number}`)));
}

/** Only those who may decide on a run are shown its source. */
function changesOf(stack: RemoteStack, { number, allowed }: Run): Promise<SourceChanges> | undefined {
  const mayDecide = allowed.includes('approve') || allowed.includes('override');
  return mayDecide ? stack.get<SourceChanges>(`/runs/${number}/diff`) : undefined;
}

export function listRuns(context: Context): Promise<Outcome> {
  const limit = encodeURIComponent(context.flags.limit ?? DEFAULT_LIMIT);
  return withRemoteStack(context, async (stack) => {
    const { items } = await stack.get<{ items: RunBrief[] }>(`/runs?limit=${limit}`);
    return valueOutcome(items, renderRuns(items));
  });
}

export function showRun(context: Context): Promise<Outcome> {
  const { flags, terminal } = context;
  return withRun(context, async (stack, run) => {
    if (flags.wait) {
      // Ctrl-C ends the wait, and leaves the run alone.
      const left = new Promise<never>((_resolve, reject) => {
        const hint = `To stop it, run: ${stack.command('cancel', run.number)}`;
        const stopped = new CommandError('interrupted', `stopped waiting, and run ${run.number} goes on`, hint);
        terminal.signal.addEventListener('abort', () => reject(stopped));
      });
      return outcomeOf(context, stack, await Promise.race([follower(context, stack, run).follow(false), left]));
    }
    const changes = await changesOf(stack, run);
    return { kind: 'value', data: { ...run, changes }, text: (style) => renderRun(run, changes, style, flags) };
  });
}

async function agrees({ flags, terminal }: Context, stack: RemoteStack, run: Run): Promise<boolean> {
  const style = styleFor(terminal.stderr, terminal, flags);
  terminal.stderr.write(`${renderRun(run, await changesOf(stack, run), style, flags)}\n`);
  const plan = planOf(run);
  if (!plan || run.operation === 'refresh') return confirm(terminal, `Approve run ${run.number}?`);
  const question = approvalQuestion(plan, style);
  say(terminal.stderr, question.warnings.map((line) => `${line}\n`).join(''));
  return question.approves((await terminal.stdin.ask(question.prompt)) ?? '');
}

export function approveRun(context: Context): Promise<Outcome> {
  const { flags, terminal } = context;
  requireConsent(context, 'run approve');
  return withRun(context, async (stack, run) => {
    const { number, digest, dataLoss, allowed } = run;
    if (!digest) throw new CommandError('usage', `run ${number} has no plan to approve: its status is ${run.status}`);
    // Anyone else is refused by the server, which says why.
    const asks = !flags.yes && (allowed.includes('approve') || (flags.override && allowed.includes('override')));
    if (asks && !(await agrees(context, stack, run))) {
      say(terminal.stderr, `Run ${number} was not approved, and still waits.\n`);
      return { kind: 'failure', diagnostics: [], body: { status: 'declined' } };
    }
    const approval = { digest, override: flags.override, comment: flags.message };
    const allowDataLoss = asks ? dataLoss : flags.allowDataLoss;
    const approved = await stack.post<Run>(`/runs/${number}/approve`, { ...approval, allowDataLoss });
    return proseOutcome(
      approved,
      linesOf([`Approved run ${number}. To follow it: ${stack.command('show', number)} --wait`]),
    );
  });
}

function decide(context: Context, verb: 'decline' | 'cancel'): Promise<Outcome> {
  return withRun(context, async (stack, { number }) => {
    const run = await stack.post<Run>(`/runs/${number}/${verb}`, { comment: context.flags.message });
    const stopping = `Run ${number} is stopping. It starts nothing new, and saves what it has done.\n`;
    return proseOutcome(run, run.ended ? linesOf([`Run ${number} is ${run.status}. Nothing was changed.`]) : stopping);
  });
}

export const declineRun = (context: Context): Promise<Outcome> => decide(context, 'decline');
export const cancelRun = (context: Context): Promise<Outcome> => decide(context, 'cancel');
