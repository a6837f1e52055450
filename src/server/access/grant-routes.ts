import type { SelectQueryBuilder, Selectable } from 'kysely';
import Type from 'typebox';
import type { Db, Tables, Tx } from '../database/tables.js';
import { found, invalid } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, Name, Page, pageOf, PAGING } from '../http/schemas.js';
import { SCOPES } from '../http/scopes.js';
import { findPerson } from '../people/people.js';
import type { Scope } from './actor.js';
import { addGrant, changeAccess, describeGrant, removeGrant, type Holder } from './grants.js';
import { Grant, RoleName } from './schemas.js';

const HOLDER = { person: Type.Optional(Name), team: Type.Optional(Name) };

function grantsWithin(
  db: Db,
  { project, stack }: Scope,
): SelectQueryBuilder<Tables, 'grants', Selectable<Tables['grants']>> {
  const rows = db.selectFrom('grants').selectAll();
  if (project === undefined) return rows;
  return stack === undefined ? rows.where('project', '=', project) : rows.where('stack', '=', `${project}/${stack}`);
}

/** A team's grants are part of the team, so a form that was opened before this change must not undo it. */
async function touchTeam(tx: Tx, name: string): Promise<void> {
  const update = tx.updateTable('teams').set((row) => ({ version: row('version', '+', 1) }));
  found(await update.where('name', '=', name).returning('name').executeTakeFirst(), `team ${name}`);
}

function holderOf({ person, team }: { person?: string; team?: string }): Holder {
  if (person && !team) return { person };
  if (team && !person) return { team };
  throw invalid('a role is given to either a person or a team', 'Name exactly one of them.');
}

export const GRANT_ROUTES: readonly Route[] = SCOPES.flatMap(({ url, params: inScope, place }) => [
  route({
    method: 'GET',
    url: `${url}/grants`,
    summary: `List the roles that were given on ${place} or within it`,
    access: 'administer',
    params: inScope,
    query: { ...PAGING, ...HOLDER },
    response: Page(Grant),
    async handle({ server, params, query }) {
      let rows = grantsWithin(server.db, params).orderBy('id');
      if (query.after) rows = rows.where('id', '>', query.after);
      if (query.person) rows = rows.where('person', '=', query.person);
      if (query.team) rows = rows.where('team', '=', query.team);
      const page = await pageOf(rows, query, ({ id }) => id);
      return { ...page, items: page.items.map(describeGrant) };
    },
  }),
  route({
    method: 'POST',
    url: `${url}/grants`,
    summary: `Give a person or a team a role on ${place}`,
    access: 'administer',
    params: inScope,
    body: Fields({ role: RoleName, ...HOLDER }),
    response: Grant,
    handle: ({ server, actor, params, body }) =>
      changeAccess(server, async (tx) => {
        const holder = holderOf(body);
        await ('team' in holder ? touchTeam(tx, holder.team) : findPerson(tx, holder.person));
        return addGrant(server, tx, actor, holder, { ...params, role: body.role });
      }),
  }),
  route({
    method: 'DELETE',
    url: `${url}/grants/:id`,
    summary: `Take back a role that was given on ${place} or within it`,
    access: 'administer',
    params: { ...inScope, id: Name },
    response: Done,
    handle: ({ server, actor, params: { id, ...scope } }) =>
      changeAccess(server, async (tx) => {
        const row = found(await grantsWithin(tx, scope).where('id', '=', id).executeTakeFirst(), `grant ${id}`);
        if (row.team) await touchTeam(tx, row.team);
        await removeGrant(server, tx, actor, row);
        return {};
      }),
  }),
]);
