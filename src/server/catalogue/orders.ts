/** What an order means for the settings and the runs of its stack. */
import type { Selectable } from 'kysely';
import { listWords } from '../../core/spelling.js';
import { can, type Actor } from '../access/actor.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { conflict, Refusal } from '../http/refusal.js';
import { timeOf } from '../http/schemas.js';
import type { RunRow } from '../runs/runs.js';
import type { Storage } from '../server.js';
import type { SettingsEdit } from '../settings/settings.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import type { Order } from './schemas.js';

export type OrderRow = Selectable<Tables['orders']>;

export function orderOf(db: Db, stack: string): Promise<OrderRow | undefined> {
  return db.selectFrom('orders').selectAll().where('stack', '=', stack).executeTakeFirst();
}

export function describeOrder({ template, person, fields, ends, ended }: OrderRow): Order {
  return {
    template: template.slice(template.indexOf('/') + 1),
    person,
    fields: JSON.parse(fields) as string[],
    ...(ends !== null && { ends: timeOf(ends) }),
    ...(ended !== null && { ended: timeOf(ended) }),
  };
}

export async function endRunOf(db: Db, { stack, end_run }: OrderRow): Promise<RunRow | undefined> {
  const runs = db.selectFrom('runs').selectAll().where('stack', '=', stack);
  return runs.where('number', '=', end_run ?? 0).executeTakeFirst();
}

/** Only a deployer may change a setting that the template's form did not show. */
export async function requireOpenSettings(db: Db, actor: Actor, stack: StackRow, edit: SettingsEdit): Promise<void> {
  const order = can(actor, 'deploy', nameOf(stack)) ? undefined : await orderOf(db, stack.id);
  if (!order) return;
  const { fields, template } = describeOrder(order);
  const fixed = [...Object.keys(edit.set ?? {}), ...(edit.remove ?? [])].filter((name) => !fields.includes(name));
  if (fixed.length === 0) return;
  const message = `the template ${template} does not let you change ${listWords(fixed)}`;
  throw new Refusal(403, 'forbidden', message, 'Ask a deployer or an administrator.');
}

/** A stack that is at its end cannot be deployed again. */
export async function requireAlive({ now }: Storage, db: Db, { id }: StackRow): Promise<void> {
  const order = await orderOf(db, id);
  if (!order) return;
  const { status } = (await endRunOf(db, order)) ?? {};
  const isGivenBack = [...ACTIVE_STATUSES, 'done'].includes(status ?? '');
  if (order.ended === null && !isGivenBack && (order.ends ?? Infinity) > now()) return;
  throw conflict(`${id} has reached its end date, or has been given back`, 'Order a new one from the catalogue.');
}

/** The end date that an approval of this run would cover. The first approval of a real deployment does. */
export async function endToApprove(db: Db, { stack, status, is_real, operation }: RunRow): Promise<string | undefined> {
  const order = status === 'waiting' && is_real && operation === 'up' ? await orderOf(db, stack) : undefined;
  return order?.ends && order.approver === null ? timeOf(order.ends) : undefined;
}

/** Gives the end date, if this approval covers one. */
export async function approveEndDate(tx: Tx, run: RunRow, approver: string | null): Promise<string | undefined> {
  const ends = await endToApprove(tx, run);
  if (ends) await tx.updateTable('orders').set({ approver }).where('stack', '=', run.stack).execute();
  return ends;
}
