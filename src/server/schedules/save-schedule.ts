import { can, type Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { conflict, invalid, Refusal, requireVersion } from '../http/refusal.js';
import { requireApprovalByDefault } from '../programs/save-deployment.js';
import type { Storage } from '../server.js';
import { findStack, lockStack, nameOf, type StackName, type StackRow } from '../stacks/stacks.js';
import { principalOf } from './principal.js';
import { schedulesOf, standingOf, type ScheduleDefinition, type ScheduleRow } from './schedules.js';
import { checkTiming, nextTime } from './timing.js';

const MOST_SCHEDULES = 20;

/** A requester may change only their own. */
export function mayEdit(actor: Actor, stack: StackRow, maker: Actor): boolean {
  const may = (action: 'request' | 'deploy' | 'approve'): boolean => can(actor, action, nameOf(stack));
  return may('deploy') || may('approve') || (may('request') && actor.person === maker.person);
}

export async function requireEditor(tx: Tx, actor: Actor, stack: StackRow, row: ScheduleRow): Promise<void> {
  const { maker } = await standingOf(tx, stack, row);
  if (mayEdit(actor, stack, maker)) return;
  const message = `${actor.name} may not change the schedule ${row.name}, which ${maker.name} set`;
  throw new Refusal(403, 'forbidden', message, 'Ask them, an approver or a deployer.');
}

/** A time that has passed is taken only from a schedule that has run at it, which then does not run again. */
function requireFuture({ at }: ScheduleDefinition, old: ScheduleRow | undefined, now: number): void {
  if (at === undefined || Date.parse(at) > now) return;
  const oldTime = old && (JSON.parse(old.definition) as ScheduleDefinition).at;
  if (oldTime === at && (old?.last_at ?? 0) >= Date.parse(at)) return;
  throw invalid(`${at} is not a time in the future`, 'Give a later time, or ask for a run now.');
}

/** Whoever saves it becomes its maker, and its approval is void. */
export async function saveSchedule(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  { name, ...where }: StackName & { readonly name: string },
  { version: seen, mark, ...definition }: ScheduleDefinition & { readonly version?: number; readonly mark?: string },
): Promise<ScheduleRow> {
  const now = storage.now();
  const { operation, allowDataLoss, active = true } = definition;
  checkTiming(definition, now);
  if (allowDataLoss && operation !== 'destroy') {
    throw invalid('allowDataLoss is only for a destroy', 'A scheduled up that would delete data waits for a person.');
  }
  const stack = await lockStack(tx, where);
  const all = await schedulesOf(tx, stack.id).execute();
  const old = all.find((schedule) => schedule.name === name);
  if (old) await requireEditor(tx, actor, stack, old);
  else if (all.length >= MOST_SCHEDULES) throw conflict(`${stack.id} has ${MOST_SCHEDULES} schedules`, 'Delete one.');
  requireVersion(`the schedule ${name}`, seen, old?.version ?? 0);
  requireFuture(definition, old, now);
  if (operation !== 'drift') await requireApprovalByDefault(storage, tx, actor, stack);

  // An approval names a version, so a schedule that is deleted and set again must not reuse one.
  const { last_schedule: version } = await tx
    .updateTable('stacks')
    .set((column) => ({ last_schedule: column('last_schedule', '+', 1) }))
    .where('id', '=', stack.id)
    .returning('last_schedule')
    .executeTakeFirstOrThrow();
  const changed = {
    version,
    definition: JSON.stringify(definition),
    maker: await principalOf(tx, actor),
    approver: null,
    overridden: 0,
    next_at: active ? nextTime(definition, now) : null,
    problem: null,
    mark: mark ?? old?.mark ?? null,
  };
  const row = await tx
    .insertInto('schedules')
    .values({ stack: stack.id, name, ...changed })
    .onConflict((existing) => existing.columns(['stack', 'name']).doUpdateSet(changed))
    .returningAll()
    .executeTakeFirstOrThrow();
  const subject = { ...where, target: name, details: { ...definition, version } };
  await audit(storage, tx, actor, 'schedule.update', subject);
  const { waits } = await standingOf(tx, await findStack(tx, where), row);
  if (waits && row.next_at !== null) await audit(storage, tx, actor, 'schedule.waiting', subject);
  return row;
}
