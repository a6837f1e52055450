/** Starts the runs that are due. The stack's lock decides between two servers that have found the same schedule. */
import { serverActor, type Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { ACTIVE_STATUSES } from '../database/run-tables.js';
import type { Tx } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import { changeQueue } from '../queue/jobs.js';
import { repeat } from '../repeat.js';
import { requestRun } from '../runs/request-run.js';
import type { Server } from '../server.js';
import { nameOf, splitId, type StackRow } from '../stacks/stacks.js';
import { schedulesOf, standingOf, updateSchedule, type ScheduleDefinition, type ScheduleRow } from './schedules.js';
import { nextTime } from './timing.js';

const LATEST_DESTROY_MS = 3_600_000;

async function reasonToSkip(
  tx: Tx,
  now: number,
  { stack, last_run, next_at }: ScheduleRow,
  { operation, cron }: ScheduleDefinition,
): Promise<string | undefined> {
  // A destroy that is meant for each night must not come in the middle of the day.
  if (operation === 'destroy' && cron !== undefined && now - (next_at ?? now) > LATEST_DESTROY_MS) {
    return 'the server was not running at its time, and a repeated destroy is not made up for';
  }
  if (cron === undefined) return undefined;
  const runs = tx.selectFrom('runs').select('id').where('stack', '=', stack).where('status', 'in', ACTIVE_STATUSES);
  const unfinished = await runs.where('number', '=', last_run).executeTakeFirst();
  return unfinished && `its run ${last_run} has not ended`;
}

/** However many times were missed, it starts one run. */
async function fire(server: Server, tx: Tx, stack: StackRow, row: ScheduleRow): Promise<void> {
  const now = server.now();
  const { definition, maker, approver } = await standingOf(tx, stack, row);
  const { operation, allowDataLoss = false } = definition;
  const update = updateSchedule(tx, row).set({ next_at: nextTime(definition, now), last_at: now });
  const giveUp = async (action: string, why: string): Promise<void> => {
    await update.set({ problem: why }).execute();
    const subject = { ...nameOf(stack), target: row.name, details: { operation, why } };
    await audit(server, tx, serverActor('schedule'), action, subject);
  };

  const skipped = await reasonToSkip(tx, now, row, definition);
  if (skipped) return giveUp('schedule.skipped', skipped);
  const actor: Actor = { ...serverActor('schedule'), person: maker.person, team: maker.team, rights: maker.rights };
  const message = `Schedule ${row.name}, set by ${maker.name}`;
  const request = { work: { operation }, message, allowDataLoss, approvedBy: approver?.name };
  try {
    const { number } = await requestRun(server, tx, actor, stack, request);
    await update.set({ last_run: number, problem: null }).execute();
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    const lostRights = `${maker.name}, who set it, may no longer ask for runs. Someone who may must set it again`;
    await giveUp('schedule.failed', thrown.code === 'forbidden' ? lostRights : thrown.message);
  }
}

export async function fireSchedules(server: Server): Promise<void> {
  const due = server.db.selectFrom('schedules').select(['stack', 'name']).where('next_at', '<=', server.now());
  for (const { stack: id, name } of await due.orderBy('next_at').execute()) {
    if (server.closing.aborted) return;
    await changeQueue(server, splitId(id), async (tx, stack) => {
      const stillDue = schedulesOf(tx, id).where('name', '=', name).where('next_at', '<=', server.now());
      const row = await stillDue.executeTakeFirst();
      if (row) await fire(server, tx, stack, row);
    }).catch((err: unknown) => server.log.error({ err }, 'a schedule failed'));
  }
}

export const scheduleTask = (server: Server): Promise<void> => repeat(server, 1000, () => fireSchedules(server));
