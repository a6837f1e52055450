import { holdsResources } from '../../state/index.js';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import type { Db, Tx } from '../database/tables.js';
import { conflict } from '../http/refusal.js';
import type { Storage } from '../server.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { retireWebhooks } from '../webhooks/queue-event.js';
import { isLocked } from './files.js';
import { readStackState } from './read-stack-state.js';

export const isEmpty = async (db: Db, id: string): Promise<boolean> => !holdsResources(await readStackState(db, id));

/** The caller has locked the stack, and checked the actor's right. */
export async function deleteStack(storage: Storage, tx: Tx, actor: Actor, stack: StackRow): Promise<void> {
  const { id } = stack;
  const active = tx.selectFrom('runs').select('number').where('stack', '=', id).where('status', 'in', ACTIVE_STATUSES);
  const run = await active.executeTakeFirst();
  if (run) throw conflict(`run ${run.number} of the stack ${id} has not ended`, 'Wait for it, or cancel it.');
  if (await isLocked(storage, tx, id)) throw conflict(`a command is using the stack ${id}`, 'Wait for it to end.');
  if (!(await isEmpty(tx, id))) {
    throw conflict(`the stack ${id} still holds resources`, 'Destroy them first, or move its state somewhere else.');
  }
  await audit(storage, tx, actor, 'stack.delete', nameOf(stack));
  await retireWebhooks(tx, nameOf(stack));
  await tx.deleteFrom('stacks').where('id', '=', id).execute();
}
