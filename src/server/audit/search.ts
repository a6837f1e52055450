import { sql, type Selectable, type SelectQueryBuilder } from 'kysely';
import Type, { type Static } from 'typebox';
import type { JsonObject } from '../../core/value.js';
import type { Scope } from '../access/actor.js';
import { literally } from '../database/like.js';
import type { Db, Tables } from '../database/tables.js';
import { invalid } from '../http/refusal.js';
import { Described, Fields, Name, Text, Time, timeOf } from '../http/schemas.js';

type AuditRow = Omit<Selectable<Tables['audit']>, 'words'>;

export const AUDIT_COLUMNS = [
  'id',
  'time',
  'actor',
  'action',
  'project',
  'stack',
  'target',
  'address',
  'details',
] as const;

export const AuditEntry = Fields({
  id: Type.Integer(),
  time: Time,
  actor: Type.String(),
  action: Type.String(),
  project: Type.Optional(Type.String()),
  stack: Type.Optional(Type.String()),
  target: Type.Optional(Type.String()),
  address: Type.Optional(Type.String()),
  details: Described<JsonObject>('Names and counts, which depend on the action'),
});
export type AuditEntry = Static<typeof AuditEntry>;

export const AuditFilter = Fields({
  actor: Type.Optional(Text(300)),
  action: Type.Optional(
    Type.String({ maxLength: 100, description: 'Such as run.approve, or run.* for all of a kind' }),
  ),
  project: Type.Optional(Name),
  stack: Type.Optional(Name),
  since: Type.Optional(Time),
  until: Type.Optional(Time),
  search: Type.Optional(Type.String({ maxLength: 200, description: 'Words that must all occur, in either case' })),
});
export type AuditFilter = Static<typeof AuditFilter>;

export function describeEntry(row: AuditRow): AuditEntry {
  const { id, time, actor, action, project, stack, target, address, details } = row;
  const where = { ...(project && { project }), ...(stack && { stack }), ...(target && { target }) };
  const rest = { ...(address && { address }), details: JSON.parse(details) as JsonObject };
  return { id, time: timeOf(time), actor, action, ...where, ...rest };
}

function millisecondsOf(time: string): number {
  const parsed = Date.parse(time);
  if (Number.isNaN(parsed)) throw invalid('a time cannot be read', 'Write it like 2030-01-31T09:00:00Z.');
  return parsed;
}

/** The rows within the scope that pass the filter, newest first. */
export function searchAudit(db: Db, scope: Scope, filter: AuditFilter): SelectQueryBuilder<Tables, 'audit', AuditRow> {
  const { actor, action, since, until, search = '' } = filter;
  let rows = db.selectFrom('audit').select(AUDIT_COLUMNS).orderBy('id', 'desc');
  for (const { project, stack } of [scope, filter]) {
    if (project) rows = rows.where('project', '=', project);
    if (stack) rows = rows.where('stack', '=', stack);
  }
  if (actor) rows = rows.where('actor', '=', actor);
  if (action?.endsWith('*')) {
    rows = rows.where(sql<boolean>`action like ${`${literally(action.slice(0, -1))}%`} escape '!'`);
  } else if (action) rows = rows.where('action', '=', action);
  if (since) rows = rows.where('time', '>=', millisecondsOf(since));
  if (until) rows = rows.where('time', '<', millisecondsOf(until));
  for (const word of search.toLowerCase().match(/\S+/g) ?? []) {
    rows = rows.where(sql<boolean>`words like ${`%${literally(word)}%`} escape '!'`);
  }
  return rows;
}
