import type { Selectable } from 'kysely';
import type { Db, Tables, Tx } from '../database/tables.js';
import { found } from '../http/refusal.js';
import { markOf, timeOf } from '../http/schemas.js';
import { scopedRoleOf } from './grants.js';
import type { Team } from './schemas.js';

type TeamRow = Selectable<Tables['teams']>;

const groupsOf = ({ sso_groups }: { sso_groups: string }): string[] => JSON.parse(sso_groups) as string[];
const sharesGroup = (row: { sso_groups: string }, groups: readonly string[]): boolean =>
  groupsOf(row).some((group) => groups.includes(group));

export async function describeTeams(db: Db, rows: readonly TeamRow[]): Promise<Team[]> {
  const names = ['', ...rows.map(({ name }) => name)];
  const members = await db.selectFrom('members').selectAll().where('team', 'in', names).orderBy('person').execute();
  const grants = await db.selectFrom('grants').selectAll().where('team', 'in', names).orderBy('id').execute();
  return rows.map((row) => {
    const { name, description, version, created } = row;
    const own = members.filter(({ team }) => team === name);
    return {
      name,
      description,
      members: own.filter(({ by_group }) => !by_group).map(({ person }) => person),
      groups: groupsOf(row),
      groupMembers: own.filter(({ by_group }) => by_group).map(({ person }) => person),
      grants: grants.filter(({ team }) => team === name).map(scopedRoleOf),
      version,
      ...markOf(row),
      created: timeOf(created),
    };
  });
}

export async function findTeam(db: Db, name: string): Promise<Team> {
  const rows = await db.selectFrom('teams').selectAll().where('name', '=', name).execute();
  return found((await describeTeams(db, rows))[0], `team ${name}`);
}

/** Someone who is a member already stays one in the way they were. */
async function addMembers(tx: Tx, rows: readonly { team: string; person: string; by_group: number }[]): Promise<void> {
  for (const row of rows) {
    await tx
      .insertInto('members')
      .values(row)
      .onConflict((existing) => existing.doNothing())
      .execute();
  }
}

/** The members are those named, and those who were in one of the groups when they last signed in. */
export async function setMembers(tx: Tx, team: string, named: readonly string[], groups: string[]): Promise<void> {
  const people = await tx.selectFrom('people').select(['name', 'sso_groups']).execute();
  const known = new Map(people.map((row) => [row.name, row]));
  await tx.deleteFrom('members').where('team', '=', team).execute();
  await addMembers(tx, [
    ...named.map((name) => ({ team, person: found(known.get(name), `person ${name}`).name, by_group: 0 })),
    ...people.filter((row) => sharesGroup(row, groups)).map(({ name }) => ({ team, person: name, by_group: 1 })),
  ]);
}

/** Puts the person into the teams of these groups, and takes them out of those of any others. Returns the teams. */
export async function followGroups(tx: Tx, person: string, groups: readonly string[]): Promise<string[]> {
  const all = await tx.selectFrom('teams').select(['name', 'sso_groups']).orderBy('name').execute();
  const teams = all.filter((row) => sharesGroup(row, groups)).map(({ name }) => name);
  await tx.deleteFrom('members').where('person', '=', person).where('by_group', '=', 1).execute();
  await addMembers(
    tx,
    teams.map((team) => ({ team, person, by_group: 1 })),
  );
  return teams;
}
