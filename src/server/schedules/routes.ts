import Type, { type Static } from 'typebox';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Db } from '../database/tables.js';
import { conflict, found, Refusal, requireVersion } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Done,
  Fields,
  IN_STACK,
  MARKED,
  markOf,
  Name,
  Page,
  pageOf,
  PAGING,
  STACK_URL,
  Time,
  timeOf,
} from '../http/schemas.js';
import { mayApprove, mayOverride, requireApprover } from '../runs/approval.js';
import { allowing, findStack, lockStack, nameOf, type StackRow } from '../stacks/stacks.js';
import { principalOf } from './principal.js';
import { mayEdit, requireEditor, saveSchedule } from './save-schedule.js';
import { ScheduleDefinition, schedulesOf, standingOf, updateSchedule, type ScheduleRow } from './schedules.js';

const URL = `${STACK_URL}/schedules/:name`;
const IN_SCHEDULE = { ...IN_STACK, name: Name };

const Schedule = Fields({
  name: Name,
  version: Count,
  ...MARKED,
  ...ScheduleDefinition.properties,
  /** `waiting` is a destroy that nobody has approved. At its time it starts a run that waits for approval. */
  status: Type.Enum(['scheduled', 'waiting', 'paused', 'ended']),
  maker: Type.String(),
  approver: Type.Optional(Type.String()),
  next: Type.Optional(Time),
  last: Type.Optional(Time),
  lastRun: Type.Optional(Count),
  /** Why it started no run the last time. */
  problem: Type.Optional(Type.String()),
  /** What the caller may do with it now. */
  allowed: Type.Array(Type.Enum(['edit', 'approve', 'override'])),
});
export type Schedule = Static<typeof Schedule>;

const StackSchedule = Fields({ ...IN_STACK, ...Schedule.properties });
export type StackSchedule = Static<typeof StackSchedule>;

async function show(db: Db, actor: Actor, stack: StackRow, row: ScheduleRow): Promise<Schedule> {
  const { name, version, next_at, last_at, last_run, problem } = row;
  const { definition, maker, proposal, approver, waits } = await standingOf(db, stack, row);
  const stopped = definition.active === false ? 'paused' : 'ended';
  const status = next_at === null ? stopped : waits ? 'waiting' : 'scheduled';
  const allowed: Schedule['allowed'] = mayEdit(actor, stack, maker) ? ['edit'] : [];
  if (status === 'waiting' && mayApprove(actor, stack, proposal)) allowed.push('approve');
  else if (status === 'waiting' && (await mayOverride(db, actor, stack, proposal))) allowed.push('override');
  return {
    name,
    version,
    ...markOf(row),
    ...definition,
    status,
    maker: maker.name,
    ...(approver && { approver: approver.name }),
    ...(next_at !== null && { next: timeOf(next_at) }),
    ...(last_at !== null && { last: timeOf(last_at) }),
    ...(last_run !== null && { lastRun: last_run }),
    ...(problem !== null && { problem }),
    allowed,
  };
}

async function findSchedule(db: Db, stack: StackRow, name: string): Promise<ScheduleRow> {
  return found(await schedulesOf(db, stack.id).where('name', '=', name).executeTakeFirst(), `schedule ${name}`);
}

export const SCHEDULE_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/schedules',
    summary: 'List the schedules of all stacks that the caller may see',
    access: 'signed-in',
    query: { ...PAGING, operation: Type.Optional(ScheduleDefinition.properties.operation) },
    response: Page(StackSchedule),
    async handle({ server: { db }, actor, query }) {
      const visible = db.selectFrom('stacks').where(allowing(actor, 'read'));
      const [stack = '', name = ''] = (query.after ?? '').split(' ');
      let rows = db
        .selectFrom('schedules')
        .selectAll()
        .where('stack', 'in', visible.select('id'))
        .where((row) => row(row.refTuple('stack', 'name'), '>', row.tuple(stack, name)));
      if (query.operation) rows = rows.where('definition', 'like', `%"operation":"${query.operation}"%`);
      const page = await pageOf(rows.orderBy('stack').orderBy('name'), query, (row) => `${row.stack} ${row.name}`);
      const ids = ['', ...page.items.map((row) => row.stack)];
      const stacks = new Map((await visible.selectAll().where('id', 'in', ids).execute()).map((one) => [one.id, one]));
      const items: StackSchedule[] = [];
      for (const row of page.items) {
        const owner = stacks.get(row.stack);
        if (owner) items.push({ ...nameOf(owner), ...(await show(db, actor, owner, row)) });
      }
      return { ...page, items };
    },
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/schedules`,
    summary: "List a stack's schedules",
    access: 'read',
    params: IN_STACK,
    response: Page(Schedule),
    async handle({ server: { db }, actor, params }) {
      const stack = await findStack(db, params);
      const rows = await schedulesOf(db, stack.id).orderBy('name').execute();
      return { items: await Promise.all(rows.map((row) => show(db, actor, stack, row))) };
    },
  }),
  route({
    method: 'GET',
    url: URL,
    summary: 'Get a schedule',
    access: 'read',
    params: IN_SCHEDULE,
    response: Schedule,
    async handle({ server: { db }, actor, params }) {
      const stack = await findStack(db, params);
      return show(db, actor, stack, await findSchedule(db, stack, params.name));
    },
  }),
  route({
    method: 'PUT',
    url: URL,
    summary:
      'Set a schedule, which voids its approval. With a version, it is refused if that is not the newest (0 for none)',
    access: 'request',
    params: IN_SCHEDULE,
    body: Fields({ ...ScheduleDefinition.properties, ...MARKED, version: Type.Optional(Count) }),
    response: Schedule,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => {
        const row = await saveSchedule(server, tx, actor, params, body);
        return show(tx, actor, await findStack(tx, params), row);
      }),
  }),
  route({
    method: 'POST',
    url: `${URL}/approve`,
    summary: 'Approve this version of a scheduled destroy, and the loss of all the data that the stack then holds',
    access: 'request',
    params: IN_SCHEDULE,
    body: Fields({
      version: Count,
      allowDataLoss: Type.Optional(Type.Boolean({ description: 'Must be true' })),
      /** For an administrator's own schedule, when nobody else could approve it. */
      override: Type.Optional(Type.Boolean()),
    }),
    response: Schedule,
    handle: ({ server, actor, params: { name, ...where }, body }) =>
      server.change(async (tx) => {
        const stack = await lockStack(tx, where);
        const row = await findSchedule(tx, stack, name);
        const { definition, proposal, waits } = await standingOf(tx, stack, row);
        const overridden = await requireApprover(tx, actor, stack, proposal, body.override);
        requireVersion(`the schedule ${name}`, body.version, row.version);
        if (!waits || row.next_at === null) throw conflict(`the schedule ${name} is not waiting for approval`);
        if (!body.allowDataLoss) {
          const hint = 'If the data may go, consent to its loss as well.';
          throw new Refusal(409, 'data-loss', `this destroy will delete all the data in ${stack.id}`, hint);
        }
        const approval = { approver: await principalOf(tx, actor), overridden: Number(overridden) };
        await updateSchedule(tx, row).set(approval).execute();
        const subject = { ...where, target: name, details: { ...definition, version: row.version, overridden } };
        if (overridden) await audit(server, tx, actor, 'schedule.override', subject);
        await audit(server, tx, actor, 'schedule.approve', subject);
        return show(tx, actor, stack, { ...row, ...approval });
      }),
  }),
  route({
    method: 'DELETE',
    url: URL,
    summary: 'Delete a schedule. A run that it has started goes on',
    access: 'request',
    params: IN_SCHEDULE,
    response: Done,
    handle: ({ server, actor, params: { name, ...where } }) =>
      server.change(async (tx) => {
        const stack = await lockStack(tx, where);
        await requireEditor(tx, actor, stack, await findSchedule(tx, stack, name));
        await tx.deleteFrom('schedules').where('stack', '=', stack.id).where('name', '=', name).execute();
        await audit(server, tx, actor, 'schedule.delete', { ...where, target: name });
        return {};
      }),
  }),
];
