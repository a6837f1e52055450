import type { JsonObject } from '../../core/value.js';
import type { Actor, Scope } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import type { Storage } from '../server.js';
import { queueEvent } from '../webhooks/queue-event.js';

export interface Subject extends Scope {
  /** What was acted on, if it is not the project or the stack itself. */
  readonly target?: string | undefined;
  /** Names and counts, never a config value, a token or a password. */
  readonly details?: JsonObject | undefined;
}

/**
 * Writes a row of the audit log, and its deliveries to webhooks, in the transaction of the change itself. An action is
 * named like `stack.create`.
 */
export async function audit(
  { now }: Storage,
  tx: Tx,
  actor: Actor,
  action: string,
  subject: Subject = {},
): Promise<void> {
  const { project, stack, target, details = {} } = subject;
  const { name, address } = actor;
  const json = JSON.stringify(details);
  const words = [name, action, [project, stack].join('/'), target, address, json].join(' ').toLowerCase();
  await tx
    .insertInto('audit')
    .values({ time: now(), actor: name, action, project, stack, target, address, details: json, words })
    .execute();
  await queueEvent(tx, now(), action, { actor: name, project, stack, target, details });
}
