import type { Actor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import type { Storage } from '../server.js';

/**
 * Call this in the transaction of anything that could alter the plan of these stacks. It makes the plans that were
 * made before, and their approvals, void. `why` is a clause such as "its settings changed".
 */
export async function stacksChanged(
  _storage: Storage,
  tx: Tx,
  _actor: Actor,
  ids: readonly string[],
  _why: string,
): Promise<void> {
  await tx
    .updateTable('stacks')
    .set((column) => ({ revision: column('revision', '+', 1) }))
    .where('id', 'in', ['', ...ids])
    .execute();
}
