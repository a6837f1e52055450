import Type, { type Static } from 'typebox';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { conflict, requireVersion } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Done, Fields, MARKED, Name, Page, pageOf, PAGING, Text } from '../http/schemas.js';
import type { Storage } from '../server.js';
import { can, type Actor } from './actor.js';
import {
  addGrant,
  changeAccess,
  grantsOf,
  removeGrant,
  requireAnyAdministrator,
  requireHolding,
  sameRole,
  scopedRoleOf,
} from './grants.js';
import { ScopedRoles, Team } from './schemas.js';
import { describeTeams, findTeam, setMembers } from './teams.js';
import { rightsOf } from './tokens.js';

const URL = '/api/teams/:name';

const TeamEdit = Fields({
  description: Type.Optional(Text()),
  members: Type.Optional(Type.Array(Name, { maxItems: 1000, uniqueItems: true })),
  groups: Type.Optional(Type.Array(Text(300), { maxItems: 100, uniqueItems: true })),
  grants: Type.Optional(ScopedRoles),
});

const without = (all: readonly string[], some: readonly string[]): string[] => all.filter((one) => !some.includes(one));

async function editTeam(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  old: Team,
  edit: Static<typeof TeamEdit>,
): Promise<Team> {
  const { name: team } = old;
  const { description, members, groups, grants } = { ...old, ...edit };
  const [added, removed] = [without(members, old.members), without(old.members, members)];
  const action = old.version === 0 ? 'team.create' : 'team.update';
  await audit(storage, tx, actor, action, { target: team, details: { added, removed, groups } });

  for (const row of await grantsOf(tx, { team })) {
    if (!grants.some((kept) => sameRole(kept, scopedRoleOf(row)))) await removeGrant(storage, tx, actor, row);
  }
  for (const given of grants) {
    if (!old.grants.some((had) => sameRole(had, given))) await addGrant(storage, tx, actor, { team }, given);
  }
  // A new member gets all of the team's roles.
  if (added.length > 0 || without(groups, old.groups).length > 0) requireHolding(actor, await rightsOf(tx, { team }));
  await setMembers(tx, team, members, groups);
  const changed = { description, sso_groups: JSON.stringify(groups), version: old.version + 1 };
  await tx.updateTable('teams').set(changed).where('name', '=', team).execute();
  return findTeam(tx, team);
}

export const TEAM_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/teams',
    summary: 'List the teams, for an administrator of anything. Only grants that the caller administers are shown',
    access: 'signed-in',
    query: PAGING,
    response: Page(Team),
    async handle({ server: { db }, actor, query }) {
      requireAnyAdministrator(actor);
      const rows = db.selectFrom('teams').selectAll().orderBy('name');
      const page = await pageOf(rows.where('name', '>', query.after ?? ''), query, ({ name }) => name);
      const items = (await describeTeams(db, page.items)).map((team) => ({
        ...team,
        grants: team.grants.filter((grant) => can(actor, 'administer', grant)),
      }));
      return { ...page, items };
    },
  }),
  route({
    method: 'POST',
    url: '/api/teams',
    summary: 'Make a team',
    access: 'administer',
    body: Fields({ name: Name, ...TeamEdit.properties, ...MARKED }),
    response: Team,
    handle: ({ server, actor, body: { name, mark, ...edit } }) =>
      changeAccess(server, async (tx) => {
        const made = await tx
          .insertInto('teams')
          .values({ name, description: '', mark, created: server.now() })
          .onConflict((existing) => existing.doNothing())
          .returning('name')
          .executeTakeFirst();
        if (!made) throw conflict(`there is already a team ${name}`, 'Choose another name.');
        return editTeam(server, tx, actor, await findTeam(tx, name), edit);
      }),
  }),
  route({
    method: 'GET',
    url: URL,
    summary: 'Get a team',
    access: 'administer',
    params: { name: Name },
    response: Team,
    handle: ({ server, params }) => findTeam(server.db, params.name),
  }),
  route({
    method: 'PATCH',
    url: URL,
    summary: 'Change a team. A list that is given replaces the old one',
    access: 'administer',
    params: { name: Name },
    body: Fields({ ...TeamEdit.properties, version: Type.Optional(Count) }),
    response: Team,
    handle: ({ server, actor, params: { name }, body: { version, ...edit } }) =>
      changeAccess(server, async (tx) => {
        const old = await findTeam(tx, name);
        requireVersion(`the team ${name}`, version, old.version);
        return editTeam(server, tx, actor, old, edit);
      }),
  }),
  route({
    method: 'DELETE',
    url: URL,
    summary: 'Delete a team, with its grants and its tokens',
    access: 'administer',
    params: { name: Name },
    response: Done,
    handle: ({ server, actor, params: { name } }) =>
      changeAccess(server, async (tx) => {
        const { members, grants } = await findTeam(tx, name);
        await tx.deleteFrom('teams').where('name', '=', name).execute();
        await audit(server, tx, actor, 'team.delete', { target: name, details: { members, grants } });
        return {};
      }),
  }),
];
