import Type, { type Static } from 'typebox';
import { serverActor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { Count, Fields } from '../http/schemas.js';
import { restartLivePlans } from '../live/live-plans.js';
import { readDeployment } from '../programs/deployment.js';
import { requestRun } from '../runs/request-run.js';
import type { Storage } from '../server.js';
import type { StackRow } from '../stacks/stacks.js';
import type { Push } from './read-push.js';

/** The git host shows this in its log of deliveries. */
export const PushOutcome = Fields({ run: Type.Optional(Count), ignored: Type.Optional(Type.String()) });
export type PushOutcome = Static<typeof PushOutcome>;

/** The owner and the name. The host is left out, since the server may know it by another name than its users do. */
function pathOf(repository: string): string {
  return URL.canParse(repository) ? new URL(repository).pathname.toLowerCase().replace(/(\.git)?\/*$/, '') : repository;
}

/** The run takes the newest commit of the configured branch. Nothing in the push chooses what it runs. */
export async function startRun(
  storage: Storage,
  tx: Tx,
  stack: StackRow,
  push: Push,
  address: string | undefined,
): Promise<PushOutcome> {
  const { git, onPush } = await readDeployment(storage, tx, stack.id);
  if (git && push.ref === `refs/heads/${git.branch}`) await restartLivePlans(tx, stack.id);
  if (!git || !onPush) return { ignored: "the stack's deployment settings have no onPush" };
  if (pathOf(push.repository) !== pathOf(git.repository)) return { ignored: "this is not the stack's repository" };
  if (push.ref !== `refs/heads/${git.branch}`) return { ignored: `the stack follows the branch ${git.branch}` };
  if (push.deleted) return { ignored: 'the branch was deleted' };
  const pushes = tx.selectFrom('pushes').select('run').where('stack', '=', stack.id);
  const earlier = await pushes.where('digest', '=', push.digest).executeTakeFirst();
  if (earlier) return { ignored: `this push has started run ${earlier.run} already` };

  // A person who has the pusher's name cannot approve the run.
  const namesake = await tx
    .selectFrom('people')
    .select('name')
    .where((where) => where(where.fn('lower', ['name']), '=', push.pusher.toLowerCase()))
    .executeTakeFirst();
  const actor = { ...serverActor('push'), person: namesake?.name, address };
  const message = [`Push by ${push.pusher || 'someone'}`, push.subject].filter(Boolean).join(': ');
  const { number: run } = await requestRun(storage, tx, actor, stack, { work: { operation: onPush }, message });
  await tx.insertInto('pushes').values({ stack: stack.id, digest: push.digest, run }).execute();
  return { run };
}
