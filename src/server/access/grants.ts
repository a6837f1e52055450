/** Giving and taking roles. Nobody hands out more than they hold, and the last administrator stays. */
import { randomUUID } from 'node:crypto';
import type { Selectable } from 'kysely';
import { audit } from '../audit/record.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { conflict, found, invalid, Refusal } from '../http/refusal.js';
import type { Storage } from '../server.js';
import { lockServer, lockStack } from '../stacks/stacks.js';
import { can, requireRight, type Actor, type Right, type Scope } from './actor.js';
import { OPERATOR } from './admin-token.js';
import { ACTIONS, ROLE_NAMES, ROLES, type Action } from './roles.js';
import type { Grant, ScopedRole } from './schemas.js';

type GrantRow = Selectable<Tables['grants']>;
export type Holder = { readonly person: string } | { readonly team: string };

export function scopedRoleOf({ role, project, stack }: GrantRow): ScopedRole {
  return { role, ...(project && { project }), ...(stack && { stack: stack.slice(stack.indexOf('/') + 1) }) };
}

export function describeGrant(row: GrantRow): Grant {
  const { id, person, team } = row;
  return { id, ...scopedRoleOf(row), ...(person && { person }), ...(team && { team }) };
}

export const sameRole = (a: ScopedRole, b: ScopedRole): boolean =>
  a.role === b.role && a.project === b.project && a.stack === b.stack;

export function grantsOf(db: Db, holder: Holder): Promise<GrantRow[]> {
  const rows = db.selectFrom('grants').selectAll();
  return ('team' in holder ? rows.where('team', '=', holder.team) : rows.where('person', '=', holder.person)).execute();
}

/** Refuses to let the actor pass on a right that they do not have. */
export function requireHolding(actor: Actor, rights: readonly Right[]): void {
  for (const right of rights) {
    const missing = right.actions.find((action) => !can(actor, action, right));
    if (!missing) continue;
    const message = `${actor.name} may not ${ACTIONS[missing]} there, and so cannot give that right to others`;
    throw new Refusal(403, 'forbidden', message, 'Do this as a person who is an administrator.');
  }
}

/** The lists of people and teams are for those who can give them a role somewhere. */
export function requireAnyAdministrator(actor: Actor): void {
  if (!actor.rights.some(({ actions }) => actions.includes('administer'))) requireRight(actor, 'administer');
}

/** The people who can sign in and have a right there, by name. The account of `drystone server token` is no person. */
export async function peopleWho(db: Db, action: Action, { project = '', stack = '' }: Scope = {}): Promise<string[]> {
  const roles = ROLE_NAMES.filter((role) => ROLES[role].includes(action));
  const rows = await db
    .selectFrom('grants')
    .leftJoin('members', 'members.team', 'grants.team')
    .innerJoin('people', (join) =>
      join.on((on) => on('people.name', '=', on.fn.coalesce('grants.person', 'members.person'))),
    )
    .select('people.name')
    .distinct()
    .where('role', 'in', roles)
    .where((where) => where.or([where('project', 'is', null), where('project', '=', project)]))
    .where((where) => where.or([where('stack', 'is', null), where('stack', '=', `${project}/${stack}`)]))
    .where('disabled', '=', 0)
    .where('invited', '=', 0)
    .where('people.name', '!=', OPERATOR)
    .orderBy('people.name')
    .execute();
  return rows.map(({ name }) => name);
}

export const hasAdministrator = async (db: Db): Promise<boolean> => (await peopleWho(db, 'administer')).length > 0;

/** The transaction for a change to people, teams or grants. They run one at a time. */
export function changeAccess<T>(storage: Storage, work: (tx: Tx) => Promise<T>): Promise<T> {
  return storage.change(async (tx) => {
    await lockServer(tx);
    const hadOne = await hasAdministrator(tx);
    const result = await work(tx);
    if (hadOne && !(await hasAdministrator(tx))) {
      throw conflict('this would leave the server without an administrator', 'Make someone else one first.');
    }
    return result;
  });
}

/** Keeps the project from being deleted until the transaction has ended. */
export async function lockProject(tx: Tx, name: string): Promise<void> {
  const lock = tx.updateTable('projects').set({ name }).where('name', '=', name);
  found(await lock.returning('name').executeTakeFirst(), `project ${name}`);
}

/** The holder must exist. Call it inside `changeAccess`. */
export async function addGrant(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  holder: Holder,
  given: ScopedRole,
): Promise<Grant> {
  const { role, project, stack } = given;
  if (stack !== undefined && project === undefined) throw invalid(`the role on the stack ${stack} names no project`);
  requireHolding(actor, [{ actions: ROLES[role], project, stack }]);
  const onStack = project && stack ? await lockStack(tx, { project, stack }) : undefined;
  if (project && !stack) await lockProject(tx, project);
  const target = 'team' in holder ? `team:${holder.team}` : holder.person;
  if ((await grantsOf(tx, holder)).some((row) => sameRole(scopedRoleOf(row), given))) {
    throw conflict(`${target} already has the role ${role} there`);
  }
  const insert = tx.insertInto('grants').values({ id: randomUUID(), role, ...holder, project, stack: onStack?.id });
  const row = await insert.returningAll().executeTakeFirstOrThrow();
  await audit(storage, tx, actor, 'grant.create', { project, stack, target, details: { role } });
  return describeGrant(row);
}

export async function removeGrant(storage: Storage, tx: Tx, actor: Actor, row: GrantRow): Promise<void> {
  const { role, ...scope } = scopedRoleOf(row);
  await tx.deleteFrom('grants').where('id', '=', row.id).execute();
  const target = row.person ?? `team:${row.team}`;
  await audit(storage, tx, actor, 'grant.delete', { ...scope, target, details: { role } });
}
