import { randomUUID } from 'node:crypto';
import type { Scope } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { timeOf } from '../http/schemas.js';
import { choicesFor, isOfRun, type WebhookEvent } from './events.js';
import { definitionOf, scopeOf } from './webhooks.js';

type EventData = WebhookEvent['data'];

export function newEvent(time: number, type: string, data: EventData): WebhookEvent {
  return { id: `msg_${randomUUID()}`, type, timestamp: timeOf(time), data };
}

async function runMessage(tx: Tx, data: EventData): Promise<string | undefined> {
  const runs = tx.selectFrom('runs').select('message').where('stack', '=', scopeOf(data));
  const run = await runs.where('number', '=', Number(data.target) || 0).executeTakeFirst();
  return run?.message || undefined;
}

/** Writes a delivery for each webhook that wants the event. It is sent only if the transaction is committed. */
export async function queueEvent(tx: Tx, time: number, type: string, data: EventData): Promise<void> {
  const inScope = await tx
    .selectFrom('webhooks')
    .select(['id', 'definition'])
    .where('scope', 'in', ['', data.project ?? '', scopeOf(data)])
    .execute();
  const wanting = inScope.filter((webhook) => {
    const { active, events } = definitionOf(webhook);
    return active && choicesFor(type).some((choice) => events.includes(choice));
  });
  if (wanting.length === 0) return;
  const message = isOfRun(type) ? await runMessage(tx, data) : undefined;
  const rows = wanting.map(({ id }) => ({
    webhook: id,
    event: JSON.stringify(newEvent(time, type, { ...data, message })),
    status: 'pending' as const,
    next_at: time,
    created: time,
  }));
  await tx.insertInto('deliveries').values(rows).execute();
}

/** Starts the scope of a webhook whose stack or project is gone. No name starts with it. */
export const RETIRED = '/';

/** Call it before a stack or a project is deleted. Its webhooks get no more events, but still send those that wait. */
export async function retireWebhooks(tx: Tx, scope: Scope): Promise<void> {
  const retired = { scope: RETIRED + randomUUID(), project: null, stack: null };
  await tx.updateTable('webhooks').set(retired).where('scope', '=', scopeOf(scope)).execute();
}
