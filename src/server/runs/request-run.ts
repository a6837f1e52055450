import { can, isPerson, requireRight, serverActor, type Actor } from '../access/actor.js';
import { OPERATOR } from '../access/admin-token.js';
import { requireAlive, requireOpenSettings } from '../catalogue/orders.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import type { Tx } from '../database/tables.js';
import { conflict, found, invalid, Refusal } from '../http/refusal.js';
import { readDeployment, type Deployment } from '../programs/deployment.js';
import { requireApprovalByDefault } from '../programs/save-deployment.js';
import { currentProgram } from '../programs/sources.js';
import { addJob } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { editSettings, sealSettings } from '../settings/settings.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { moveRun, onlyLooks, sealInput, type RunInput, type RunRow } from './runs.js';
import type { RunRequest } from './schemas.js';

const MOST_ACTIVE_RUNS = 100;
const OF_THE_PROGRAM: readonly string[] = ['preview', 'up'];
export const OF_THE_STATE: readonly string[] = ['edit-state', 'migrate', 'rotate-key'];

type ChosenSource = Pick<RunRow, 'origin' | 'folder' | 'trusted' | 'confinement'> &
  Partial<Pick<RunRow, 'source' | 'branch' | 'git_commit'>>;

export interface ServerRunRequest extends RunRequest {
  /**
   * Only for a scheduled destroy: the person who approved it, and its loss of data, when it was set. Check them with
   * `requireApprover` at that time.
   */
  readonly approvedBy?: string | undefined;
  /** The live plan that the run must repeat. */
  readonly shown?: { readonly digest: string; readonly seed: string } | undefined;
}

function fromGit(
  actor: Actor,
  stack: StackRow,
  { git, byAdministrator }: Deployment,
  { branch, commit }: { readonly branch?: string; readonly commit?: string },
): ChosenSource {
  if (!git) {
    const hint = 'Give it a git repository in its deployment settings, or upload a program with: drystone up --remote';
    throw conflict(`the server has no such program for ${stack.id}`, hint);
  }
  // A branch's history also holds commits that were never its newest, so to choose one is to choose the program.
  const isConfigured = (branch ?? git.branch) === git.branch;
  const trusted = isConfigured && (commit === undefined || can(actor, 'change-program', nameOf(stack)));
  const isAdministrators = byAdministrator && (commit === undefined || can(actor, 'administer'));
  return {
    origin: 'git',
    folder: git.folder ?? '',
    branch: branch ?? git.branch,
    git_commit: commit ?? null,
    trusted: Number(trusted),
    confinement: !trusted ? 'isolated' : isAdministrators ? 'none' : 'off-server',
  };
}

async function chooseSource(
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  deployment: Deployment,
  { source, work }: RunRequest,
): Promise<ChosenSource> {
  if (source && 'upload' in source) {
    requireRight(actor, 'change-program', nameOf(stack));
    const uploads = tx.selectFrom('sources').select('digest').where('stack', '=', stack.id);
    found(await uploads.where('digest', '=', source.upload).executeTakeFirst(), `such upload for ${stack.id}`);
    const confinement = can(actor, 'administer') ? 'none' : 'off-server';
    return { origin: 'upload', source: source.upload, folder: source.folder ?? '', trusted: 1, confinement };
  }
  const prefersGit = source || (deployment.git && OF_THE_PROGRAM.includes(work.operation));
  const program = prefersGit ? undefined : await currentProgram(tx, stack.id);
  if (!program) return fromGit(actor, stack, deployment, source ?? {});
  const { folder, git_commit, confinement } = program;
  return { origin: 'current', source: program.source, folder, git_commit, trusted: 1, confinement };
}

/** The program of an `up` that names none. It is trusted, whoever asks. */
export async function defaultSource(storage: Storage, tx: Tx, stack: StackRow): Promise<ChosenSource> {
  const deployment = await readDeployment(storage, tx, stack.id);
  return chooseSource(tx, serverActor('queue'), stack, deployment, { work: { operation: 'up' } });
}

async function proposedSettings(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  { settings, work }: RunRequest,
): Promise<RunInput['settings']> {
  if (!settings) return undefined;
  requireRight(actor, 'change-settings', nameOf(stack));
  if (!OF_THE_PROGRAM.includes(work.operation)) throw invalid('only a preview or an up can carry settings');
  await requireOpenSettings(tx, actor, stack, settings);
  const { values, version } = await editSettings(storage, tx, stack.id, settings);
  return { sealed: sealSettings(storage, stack.id, values), version };
}

/**
 * Puts a run into the stack's queue, with the actor's rights. The stack must be locked: `changeQueue` does that, and
 * wakes the runners afterwards. Give the server's own actor the `person` who set it going, who then cannot approve.
 */
export async function requestRun(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  request: ServerRunRequest,
): Promise<RunRow> {
  const { work, allowDataLoss, approvedBy, message = '' } = request;
  const { operation } = work;
  const name = nameOf(stack);
  requireRight(actor, 'request', name);
  if (OF_THE_STATE.includes(operation)) requireRight(actor, 'write-state', name);
  if (approvedBy !== undefined && (operation !== 'destroy' || actor.kind !== 'server' || request.source)) {
    throw new Error('only a scheduled destroy can be approved in advance');
  }
  if (operation === 'up') await requireAlive(storage, tx, stack);
  const active = tx
    .selectFrom('runs')
    .select('id')
    .where('stack', '=', stack.id)
    .where('status', 'in', ACTIVE_STATUSES);
  if ((await active.execute()).length >= MOST_ACTIVE_RUNS) {
    throw conflict(`${stack.id} has ${MOST_ACTIVE_RUNS} runs that have not ended`, 'Wait for them, or cancel some.');
  }

  const deployment = await readDeployment(storage, tx, stack.id);
  const source = await chooseSource(tx, actor, stack, deployment, request);
  if (!source.trusted && operation !== 'preview') {
    const hint = `Merge it into ${deployment.git?.branch}, and ask for a run of that branch.`;
    throw new Refusal(403, 'untrusted-source', 'another branch or a chosen commit can only be previewed', hint);
  }
  // A migration writes to a place that the requester names, and a state names providers and commands to run.
  const isRequesters = (operation === 'migrate' || 'state' in work) && !can(actor, 'administer');
  const input: RunInput = {
    work,
    settings: await proposedSettings(storage, tx, actor, stack, request),
    deploymentVersion: deployment.version,
    allowDataLoss,
    hold: request.hold,
    approvedBy,
    isCurrent:
      source.origin === 'git' ? source.trusted === 1 && !source.git_commit : !deployment.git && !request.source,
    isAutomatic: !isPerson(actor) || actor.person === OPERATOR,
    asker: { person: actor.person, team: actor.team },
  };
  if (!onlyLooks(operation)) await requireApprovalByDefault(storage, tx, actor, stack);

  const { last_run: number, revision } = await tx
    .updateTable('stacks')
    .set((column) => ({ last_run: column('last_run', '+', 1) }))
    .where('id', '=', stack.id)
    .returning(['last_run', 'revision'])
    .executeTakeFirstOrThrow();
  const run = await tx
    .insertInto('runs')
    .values({
      ...source,
      ...(isRequesters && { confinement: 'off-server' as const }),
      stack: stack.id,
      number,
      operation,
      status: 'queued',
      requester: actor.name,
      authors: JSON.stringify(actor.person === undefined ? [] : [actor.person]),
      may_deploy: Number(can(actor, 'deploy', name)),
      message,
      created: storage.now(),
      sealed: sealInput(storage, stack.id, { ...input, shown: request.shown && { ...request.shown, revision } }),
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  const { confinement } = run;
  await addJob(storage, tx, {
    stack: stack.id,
    run: run.id,
    phase: 'plan',
    in_order: Number(!onlyLooks(operation)),
    confinement,
  });
  return moveRun(storage, tx, actor, run, { status: 'queued' }, { source: run.origin, trusted: run.trusted === 1 });
}
