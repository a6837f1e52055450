/** What a run's job is given when a runner claims it, and above all what its token allows. */
import type { JobSource } from '../../jobs/protocol.js';
import type { Actor, Right } from '../access/actor.js';
import type { Action } from '../access/roles.js';
import type { Tx } from '../database/tables.js';
import { readDeployment, type Deployment } from '../programs/deployment.js';
import { currentProgram, saveOutline } from '../programs/sources.js';
import type { JobRow, JobStart } from '../queue/jobs.js';
import type { Server, Storage } from '../server.js';
import { openSettings, readSettings, saveSettings, sealSettings } from '../settings/settings.js';
import { stacksChanged } from '../stacks/changed.js';
import { nameOf, splitId, type StackRow } from '../stacks/stacks.js';
import { authorsOf } from './approval.js';
import {
  inputOf,
  listIn,
  moveRun,
  readResult,
  runById,
  sealInput,
  voidRun,
  type RunInput,
  type RunRow,
} from './runs.js';

/** The name of the token of a run's jobs. */
export const jobName = ({ stack, number }: RunRow): string => `${stack}#${number}`;

/** Another stack's `read` is left out, since with `use-key` it would give that stack's cloud credentials. */
export function jobRights(stack: StackRow, { reads = [] }: Deployment, trusted: boolean, applies: boolean): Right[] {
  const actions: Action[] = ['read', 'read-state', 'report'];
  if (!trusted) return [{ ...nameOf(stack), actions }];
  return [
    { ...nameOf(stack), actions: [...actions, 'use-key', ...(applies ? (['write-state'] as const) : [])] },
    ...reads.map((id): Right => ({ ...splitId(id), actions: ['read-state', 'use-key'] })),
  ];
}

export function sourceOf(
  { options }: Server,
  run: Pick<RunRow, 'source' | 'branch' | 'git_commit'>,
  { git }: Deployment,
): JobSource {
  if (run.source !== null || !git) return { kind: 'stored' };
  const { repository, credentials } = git;
  return {
    kind: 'git',
    repository,
    branch: run.branch ?? git.branch,
    ...(run.git_commit !== null && { commit: run.git_commit }),
    ...(credentials && { credentials: { user: credentials.user, password: credentials.password ?? '' } }),
    allowNetwork: options.allowNetwork ?? [],
  };
}

/** Gives the reason if what the run was asked with no longer holds. */
async function beginPlan(
  storage: Storage,
  tx: Tx,
  runner: Actor,
  stack: StackRow,
  run: RunRow,
  input: RunInput,
): Promise<string | undefined> {
  const { version } = await readSettings(storage, tx, stack.id);
  if (input.settings && input.settings.version !== version) return 'its settings changed';
  if (input.shown && input.shown.revision !== stack.revision) return 'it changed';
  const program = await currentProgram(tx, stack.id);
  const deployed = program?.settings_version ?? 0;
  const base = { folder: program?.folder ?? '', settings: [deployed, version] as const };
  // A schedule, a push or a team's token is no second person for a change of the settings.
  const edits = tx
    .selectFrom('settings')
    .select('author')
    .where('stack', '=', stack.id)
    .where('version', '>', deployed);
  const editors = input.isAutomatic ? await edits.distinct().execute() : [];
  // The program may have been replaced while the run was in the queue, and the run must not undo that.
  const newest = run.origin === 'current' && program;
  if (newest && newest.source + newest.folder !== `${run.source}${run.folder}`) return 'another program was deployed';
  await moveRun(storage, tx, runner, run, {
    status: 'planning',
    revision: stack.revision,
    base_source: program?.source ?? null,
    authors: JSON.stringify(
      await authorsOf(
        tx,
        stack,
        input.asker,
        editors.map(({ author }) => author),
      ),
    ),
    sealed: sealInput(storage, stack.id, { ...input, base }),
  });
  return undefined;
}

/** From here on the run's settings and program are the stack's, since even a failed apply may have used them. */
async function beginApply(
  storage: Storage,
  tx: Tx,
  runner: Actor,
  stack: StackRow,
  run: RunRow,
  { settings }: RunInput,
): Promise<string | undefined> {
  if (run.revision !== stack.revision) return 'it changed';
  await moveRun(
    storage,
    tx,
    runner,
    run,
    { status: 'applying' },
    { digest: run.digest, dataLoss: listIn(run.data_loss) },
  );
  await stacksChanged(storage, tx, runner, [stack.id], `run ${run.number} was applied`);
  if (settings) {
    const requester: Actor = { kind: 'server', name: run.requester, rights: [] };
    const values = openSettings(storage, stack.id, settings.sealed);
    await saveSettings(storage, tx, requester, stack, { values, message: run.message });
  }
  if (run.operation !== 'up') return undefined;
  const { folder, git_commit, confinement } = run;
  const { version } = await readSettings(storage, tx, stack.id);
  const program = { source: run.source ?? '', folder, git_commit, confinement, settings_version: version };
  await tx
    .insertInto('programs')
    .values({ stack: stack.id, ...program })
    .onConflict((existing) => existing.column('stack').doUpdateSet(program))
    .execute();
  return undefined;
}

export async function startPhase(
  server: Server,
  tx: Tx,
  runner: Actor,
  stack: StackRow,
  job: JobRow,
): Promise<JobStart | undefined> {
  const run = await runById(tx, job.run);
  const input = inputOf(server, run);
  const deployment = await readDeployment(server, tx, stack.id);
  const applies = job.phase === 'apply';
  const outdated =
    deployment.version === input.deploymentVersion
      ? await (applies ? beginApply : beginPlan)(server, tx, runner, stack, run, input)
      : 'its deployment settings changed';
  if (outdated !== undefined) {
    await voidRun(server, tx, runner, run, outdated);
    return undefined;
  }

  const planned = applies ? await readResult(server, tx, run.id, 'plan') : undefined;
  if (planned?.outline && run.operation === 'up') await saveOutline(tx, stack.id, planned.outline);
  // The token holds the settings, so that an edit made a moment after the claim cannot reach the job.
  const settings =
    input.settings?.sealed ?? sealSettings(server, stack.id, (await readSettings(server, tx, stack.id)).values);
  const { number, operation, folder, requester, message } = run;
  const trusted = run.trusted === 1;
  return {
    name: jobName(run),
    source: run.source,
    access: {
      run: number,
      operation,
      requester,
      applies,
      settings,
      rights: jobRights(stack, deployment, trusted, applies),
    },
    job: {
      ...(deployment.baseStack !== undefined && { baseStack: deployment.baseStack }),
      ...(planned?.plan !== undefined && { plan: planned.plan }),
      ...(!applies && input.shown && { seed: input.shown.seed }),
      ...(applies && { allowDataLoss: listIn(run.data_loss) }),
      source: sourceOf(server, run, deployment),
      work: input.work,
      trusted,
      folder,
      requester,
      message,
    },
  };
}
