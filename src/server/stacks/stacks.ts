import type { Expression, ExpressionBuilder, Selectable, SqlBool } from 'kysely';
import type { Actor } from '../access/actor.js';
import type { Action } from '../access/roles.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { found } from '../http/refusal.js';

export type StackRow = Selectable<Tables['stacks']>;

export interface StackName {
  readonly project: string;
  readonly stack: string;
}

export const stackId = ({ project, stack }: StackName): string => `${project}/${stack}`;
export function splitId(id: string): StackName {
  const [project = '', stack = ''] = id.split('/');
  return { project, stack };
}
export const nameOf = ({ project, name }: StackRow): StackName => ({ project, stack: name });

export async function findStack(db: Db, name: StackName): Promise<StackRow> {
  const row = await db.selectFrom('stacks').selectAll().where('id', '=', stackId(name)).executeTakeFirst();
  return found(row, `stack ${stackId(name)}`);
}

/** A stack that does not exist yet is given as its first deployment would make it, so that policies cover that too. */
export async function findStackOrNew(db: Db, name: StackName): Promise<StackRow> {
  const id = stackId(name);
  const row = await db.selectFrom('stacks').selectAll().where('id', '=', id).executeTakeFirst();
  const blank = { description: '', sandbox: 0, requires_approval: 0, revision: 0, environments: '[]', created: 0 };
  return row ?? ({ id, project: name.project, name: name.stack, ...blank } as StackRow);
}

/** Finds the stack, and makes other transactions that lock it wait until this one has ended. */
export async function lockStack(tx: Tx, name: StackName): Promise<StackRow> {
  const id = stackId(name);
  const update = tx.updateTable('stacks').set({ name: name.stack }).where('id', '=', id);
  return found(await update.returningAll().executeTakeFirst(), `stack ${id}`);
}

/** Makes other transactions that call this wait. It is for checks that span rows which may not exist yet. */
export async function lockServer(tx: Tx): Promise<void> {
  await tx.updateTable('migrations').set({ version: 1 }).where('version', '=', 1).execute();
}

/** A condition on `stacks`: the actor has this right on it. */
export function allowing(
  actor: Actor,
  action: Action,
): (where: ExpressionBuilder<Tables, 'stacks'>) => Expression<SqlBool> {
  const rights = actor.rights.filter(({ actions }) => actions.includes(action));
  const projects = rights.flatMap(({ project, stack }) => (stack === undefined ? (project ?? []) : []));
  const ids = rights.flatMap(({ project = '', stack }) => (stack === undefined ? [] : stackId({ project, stack })));
  return (where) =>
    rights.some(({ project }) => project === undefined)
      ? where.and([])
      : where.or([where('stacks.project', 'in', ['', ...projects]), where('stacks.id', 'in', ['', ...ids])]);
}

/** Whether `PROJECT/STACK` fits one of the patterns, in which `*` stands for a whole project's or stack's name. */
export function fitsAny(patterns: readonly string[], { project, stack }: StackName): boolean {
  return [`${project}/${stack}`, `${project}/*`, `*/${stack}`, '*/*'].some((form) => patterns.includes(form));
}

export async function tagsOf(db: Db, ids: readonly string[]): Promise<Map<string, Record<string, string>>> {
  const tags = new Map(ids.map((id): [string, Record<string, string>] => [id, {}]));
  const rows = await db
    .selectFrom('tags')
    .selectAll()
    .where('stack', 'in', ['', ...ids])
    .orderBy('name')
    .execute();
  for (const { stack, name, value } of rows) Object.assign(tags.get(stack) ?? {}, { [name]: value });
  return tags;
}
