/** A command with `--remote`: it asks the server for a run, and follows it. */
import { ServerError } from '../../cloud/team/client.js';
import { listWords } from '../../core/spelling.js';
import type { Work } from '../../jobs/protocol.js';
import { packProject } from '../../jobs/source/local-stack.js';
import type { Program, ShownDeployment } from '../../server/programs/routes.js';
import type { Run, RunRequest } from '../../server/runs/schemas.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { renderMarkdown } from '../../ui/render-markdown.js';
import { approve, confirm, requireConsent } from '../approval.js';
import { CommandError, interruptedError } from '../command-error.js';
import type { Context } from '../context.js';
import { exitStatus, type Outcome } from '../outcome.js';
import { say } from '../say.js';
import { follower, linesOf, outcomeOf, planOf } from './follow-run.js';
import { withRemoteStack, type RemoteStack } from './remote-stack.js';
import { workOf } from './work.js';

/** The commands that ask before they change anything, as they do without `--remote`. */
const ASKING = ['up', 'destroy', 'forget', 'import', 'restore'];
const UPLOAD_MS = 600_000;
const MOST_NAMED = 8;

const usesProgram = ({ operation }: Work): boolean => operation === 'preview' || operation === 'up';

function unless(...statuses: number[]): (thrown: unknown) => undefined {
  return (thrown) => {
    if (thrown instanceof ServerError && statuses.includes(thrown.status)) return undefined;
    throw thrown;
  };
}

/** A stack that has a file is made on the server when it is first needed. */
async function ensureStack(stack: RemoteStack, work: Work): Promise<void> {
  const { client, server, name, sandbox } = stack;
  const mayMake = sandbox !== undefined && usesProgram(work);
  const found = await stack.get<Stack>('').catch(mayMake ? unless(404) : unless());
  if (!found) {
    const project = `/api/projects/${server.project}`;
    if (!(await client.call('GET', project).catch(unless(404)))) await client.call('PUT', project, {});
    await client.call('POST', `${project}/stacks`, { name, sandbox });
  } else if (sandbox === true && !found.sandbox) {
    const message = `the stack ${name} is a sandbox here, but a real stack on ${server.origin}`;
    throw new CommandError('sandbox-switched', message, 'Give one of the two another name.');
  }
}

async function sourceFor(context: Context, stack: RemoteStack, work: Work): Promise<RunRequest['source']> {
  const { branch } = context.flags;
  if (branch !== undefined) return { branch };
  if (!usesProgram(work)) {
    const { deployed } = await stack.get<Program>('/program');
    if (deployed || (await stack.get<ShownDeployment>('/deployment')).git) return undefined;
  }
  const { zip, ignored } = await packProject(context.project);
  const more = ignored.length > MOST_NAMED ? [`${ignored.length - MOST_NAMED} more`] : [];
  const names = listWords([...ignored.slice(0, MOST_NAMED), ...more]);
  if (names) say(context.terminal.stderr, linesOf([`note: The upload leaves out what git ignores: ${names}.`]));
  const signal = AbortSignal.any([context.terminal.signal, AbortSignal.timeout(UPLOAD_MS)]);
  const options = { headers: { 'content-type': 'application/zip' }, signal };
  const { digest } = await stack.client.call<{ digest: string }>('POST', `${stack.path}/sources`, zip, options);
  return { upload: digest };
}

function agrees(context: Context, run: Run): Promise<boolean> | boolean {
  const plan = planOf(run);
  if (plan) return plan.changes.length === 0 || approve(context, plan);
  say(context.terminal.stderr, linesOf(run.plan?.summary));
  return confirm(context.terminal, 'Go ahead?');
}

async function followOwn(context: Context, stack: RemoteStack, started: Run, asks: boolean): Promise<Outcome> {
  const { signal, stderr } = context.terminal;
  const path = `/runs/${started.number}`;
  const cancel = (): void =>
    void stack.post(`${path}/cancel`, {}).catch(() => {
      say(stderr, `The run was not cancelled. To see it: ${stack.command('show', started.number)}\n`);
    });
  if (signal.aborted) cancel();
  signal.addEventListener('abort', cancel);
  const following = follower(context, stack, started);
  const run = await following.follow(true);
  if (run.status !== 'waiting') return outcomeOf(context, stack, run);

  following.showPlan(run);
  if (!signal.aborted && !(asks && run.allowed.includes('approve'))) return outcomeOf(context, stack, run);
  const agreed = !signal.aborted && (await agrees(context, run));
  if (agreed) await stack.post(`${path}/approve`, { digest: run.digest, allowDataLoss: run.dataLoss });
  else if (!signal.aborted) {
    await stack.post(`${path}/cancel`, {});
    say(stderr, 'Nothing was changed.\n');
    return { kind: 'failure', diagnostics: [], body: { status: 'declined' } };
  }
  return outcomeOf(context, stack, await following.follow(false));
}

function asMarkdown({ flags, terminal }: Context, outcome: Outcome): Outcome {
  const report = outcome.kind === 'value' ? undefined : outcome.report;
  const diagnostics =
    outcome.kind === 'value' ? outcome.warnings : (outcome.kind === 'report' ? outcome.report : outcome).diagnostics;
  terminal.stdout.write(renderMarkdown({ report, diagnostics: diagnostics ?? [], stack: flags.stack }, flags));
  return { kind: 'value', data: report, text: () => '', streamed: { status: exitStatus(outcome) } };
}

/** `command` is the last word of the command's name. */
export async function runRemotely(context: Context, command: string): Promise<Outcome> {
  const { flags, terminal } = context;
  const work = workOf(command, context);
  if (ASKING.includes(command)) requireConsent(context, `${work.operation === 'edit-state' ? 'state ' : ''}${command}`);
  const asks = ASKING.includes(command) && !flags.yes;
  const outcome = await withRemoteStack(context, async (stack) => {
    await ensureStack(stack, work);
    const source = await sourceFor(context, stack, work);
    if (terminal.signal.aborted) throw interruptedError();
    const consent = command === 'destroy' ? true : flags.allowDataLoss;
    const allowDataLoss = typeof consent === 'object' ? [...consent] : consent;
    const request: RunRequest = { work, source, allowDataLoss, message: flags.message, hold: asks };
    const run = await stack.post<Run>('/runs', request);
    say(terminal.stderr, linesOf([`Run ${run.number} of ${stack.name} on ${stack.server.text}`]));
    return followOwn(context, stack, run, asks);
  });
  return flags.markdown ? asMarkdown(context, outcome) : outcome;
}
