import type { Insertable, Selectable } from 'kysely';
import { OPERATOR } from '../access/admin-token.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { conflict, found } from '../http/refusal.js';
import { timeOf } from '../http/schemas.js';
import type { Person } from './schemas.js';

export type PersonRow = Selectable<Tables['people']>;

export function personNamed(db: Db, name: string): Promise<PersonRow | undefined> {
  return db.selectFrom('people').selectAll().where('name', '=', name).executeTakeFirst();
}

export async function findPerson(db: Db, name: string): Promise<PersonRow> {
  return found(await personNamed(db, name), `person ${name}`);
}

export async function isTaken(db: Db, name: string): Promise<boolean> {
  return name === OPERATOR || (await personNamed(db, name)) !== undefined;
}

/** Names are kept in lower case, so that Ann and ann cannot be two people. Call it with the server locked. */
export async function addPerson(tx: Tx, given: Insertable<Tables['people']>): Promise<PersonRow> {
  const name = given.name.toLowerCase();
  if (await isTaken(tx, name)) throw conflict(`the name ${name} is taken`, 'Choose another name.');
  return tx
    .insertInto('people')
    .values({ ...given, name })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function describePeople(db: Db, rows: readonly PersonRow[]): Promise<Person[]> {
  const names = ['', ...rows.map(({ name }) => name)];
  const members = await db.selectFrom('members').selectAll().where('person', 'in', names).orderBy('team').execute();
  return rows.map(({ name, display_name, email, issuer, invited, disabled, created }) => ({
    name,
    displayName: display_name,
    ...(email && { email }),
    signsInWith: name === OPERATOR ? 'token' : issuer ? 'sso' : 'password',
    invited: Boolean(invited),
    disabled: Boolean(disabled),
    teams: members.filter(({ person }) => person === name).map(({ team }) => team),
    created: timeOf(created),
  }));
}

export async function describePerson(db: Db, name: string): Promise<Person> {
  return found((await describePeople(db, [await findPerson(db, name)]))[0], `person ${name}`);
}
