import type { Actor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { voidRun } from '../runs/runs.js';
import type { Storage } from '../server.js';

/**
 * Call this in the transaction of anything that could alter the plan of these stacks. It makes the plans that were
 * made before, and their approvals, void. `why` is a clause such as "its settings changed".
 */
export async function stacksChanged(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  ids: readonly string[],
  why: string,
): Promise<void> {
  await tx
    .updateTable('stacks')
    .set((column) => ({ revision: column('revision', '+', 1) }))
    .where('id', 'in', ['', ...ids])
    .execute();
  // A run that is still planning finds the new revision when its plan ends.
  const planned = await tx
    .selectFrom('runs')
    .selectAll()
    .where('status', 'in', ['waiting', 'approved'])
    .where('stack', 'in', ['', ...ids])
    .execute();
  for (const run of planned) await voidRun(storage, tx, actor, run, why);
}
