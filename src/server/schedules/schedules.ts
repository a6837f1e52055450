import type { Selectable, SelectQueryBuilder, UpdateQueryBuilder, UpdateResult } from 'kysely';
import Type, { type Static } from 'typebox';
import { can, type Actor } from '../access/actor.js';
import type { Db, Tables } from '../database/tables.js';
import { Fields, Text, Time } from '../http/schemas.js';
import { authorsOf, mayApprove, type Proposal } from '../runs/approval.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { actorNow } from './principal.js';

export type ScheduleRow = Selectable<Tables['schedules']>;

export const ScheduleDefinition = Fields({
  operation: Type.Enum(['drift', 'up', 'destroy']),
  cron: Type.Optional(Type.String({ maxLength: 200, description: 'Minute, hour, day, month and weekday' })),
  timezone: Type.Optional(Type.String({ maxLength: 100, description: 'For cron. UTC if left out' })),
  /** One time, in place of `cron`. */
  at: Type.Optional(Time),
  /** For a destroy that needs no approval. Without it, a plan that deletes data waits for a person. */
  allowDataLoss: Type.Optional(Type.Boolean()),
  /** True if left out. */
  active: Type.Optional(Type.Boolean()),
  description: Type.Optional(Text()),
});
export type ScheduleDefinition = Static<typeof ScheduleDefinition>;

/** A schedule, and where its maker and its approval stand now. */
export interface Standing {
  readonly definition: ScheduleDefinition;
  readonly maker: Actor;
  readonly proposal: Proposal;
  /** Left out if they could no longer approve it. */
  readonly approver: Actor | undefined;
  /** It is a destroy that cannot be applied until someone approves it. */
  readonly waits: boolean;
}

export const schedulesOf = (db: Db, stack: string): SelectQueryBuilder<Tables, 'schedules', ScheduleRow> =>
  db.selectFrom('schedules').selectAll().where('stack', '=', stack);

export const updateSchedule = (
  db: Db,
  { stack, name }: ScheduleRow,
): UpdateQueryBuilder<Tables, 'schedules', 'schedules', UpdateResult> =>
  db.updateTable('schedules').where('stack', '=', stack).where('name', '=', name);

export async function standingOf(db: Db, stack: StackRow, row: ScheduleRow): Promise<Standing> {
  const name = nameOf(stack);
  const definition = JSON.parse(row.definition) as ScheduleDefinition;
  const maker = await actorNow(db, row.maker, name);
  // Even a sandbox may hold something real by the time that it is destroyed.
  const proposal = { authors: await authorsOf(db, stack, maker), isReal: true };
  const signer = row.approver === null ? undefined : await actorNow(db, row.approver, name);
  const holds = signer && (row.overridden ? can(signer, 'administer', name) : mayApprove(signer, stack, proposal));
  const needsApproval = stack.requires_approval === 1 || !(stack.sandbox || can(maker, 'deploy', name));
  const waits = definition.operation === 'destroy' && needsApproval && !holds;
  return { definition, maker, proposal, approver: holds ? signer : undefined, waits };
}
