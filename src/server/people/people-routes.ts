import Type from 'typebox';
import { addGrant, changeAccess, requireAnyAdministrator, requireHolding } from '../access/grants.js';
import { ScopedRoles } from '../access/schemas.js';
import { rightsOf } from '../access/tokens.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { conflict } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields, Name, Page, pageOf, PAGING, Text } from '../http/schemas.js';
import { makeLink } from './links.js';
import { addPerson, describePeople, describePerson, findPerson } from './people.js';
import { Link, Person } from './schemas.js';

const URL = '/api/people/:name';

/** Revokes every token and link that the person has seen, so that enabling them again brings none back. */
async function shutOut(tx: Tx, person: string): Promise<void> {
  await tx.deleteFrom('tokens').where('person', '=', person).where('kind', '!=', 'job').execute();
  await tx.deleteFrom('logins').where('person', '=', person).execute();
  await tx
    .deleteFrom('links')
    .where((where) => where.or([where('person', '=', person), where('maker', '=', person)]))
    .execute();
}

export const PEOPLE_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/people',
    summary: 'List the people, for an administrator of anything',
    access: 'signed-in',
    query: PAGING,
    response: Page(Person),
    async handle({ server: { db }, actor, query }) {
      requireAnyAdministrator(actor);
      const rows = db.selectFrom('people').selectAll().orderBy('name');
      const page = await pageOf(rows.where('name', '>', query.after ?? ''), query, ({ name }) => name);
      return { ...page, items: await describePeople(db, page.items) };
    },
  }),
  route({
    method: 'POST',
    url: '/api/people',
    summary: 'Invite a person. Send them the link, with which they choose a password',
    access: 'administer',
    body: Fields({ name: Name, displayName: Type.Optional(Text(200)), grants: Type.Optional(ScopedRoles) }),
    response: Fields({ ...Person.properties, link: Link }),
    handle: ({ server, actor, body }) =>
      changeAccess(server, async (tx) => {
        const row = { name: body.name, display_name: body.displayName, invited: 1, created: server.now() };
        const { name } = await addPerson(tx, row);
        await audit(server, tx, actor, 'person.invite', { target: name });
        for (const given of body.grants ?? []) await addGrant(server, tx, actor, { person: name }, given);
        return { ...(await describePerson(tx, name)), link: await makeLink(server, tx, 'join', name, actor.person) };
      }),
  }),
  route({
    method: 'GET',
    url: URL,
    summary: 'Get a person',
    access: 'administer',
    params: { name: Name },
    response: Person,
    handle: ({ server, params }) => describePerson(server.db, params.name),
  }),
  route({
    method: 'PATCH',
    url: URL,
    summary: 'Change a person. Disabling them revokes their sessions, and all tokens and links that they made',
    access: 'administer',
    params: { name: Name },
    body: Fields({ displayName: Type.Optional(Text(200)), disabled: Type.Optional(Type.Boolean()) }),
    response: Person,
    handle: ({ server, actor, params: { name }, body }) =>
      changeAccess(server, async (tx) => {
        const old = await findPerson(tx, name);
        const disabled = Number(body.disabled ?? old.disabled);
        if (disabled) await shutOut(tx, name);
        else if (old.disabled) requireHolding(actor, await rightsOf(tx, { person: name }));
        const changed = { disabled, display_name: body.displayName ?? old.display_name };
        await tx.updateTable('people').set(changed).where('name', '=', name).execute();
        await audit(server, tx, actor, 'person.update', { target: name, details: body });
        return describePerson(tx, name);
      }),
  }),
  route({
    method: 'POST',
    url: `${URL}/link`,
    summary: 'Make a link for a forgotten password, or a new invitation. Earlier links stop working',
    access: 'administer',
    params: { name: Name },
    response: Link,
    handle: ({ server, actor, params: { name } }) =>
      changeAccess(server, async (tx) => {
        const { signsInWith, disabled, invited } = await describePerson(tx, name);
        if (signsInWith !== 'password') throw conflict(`${name} does not sign in with a password`);
        if (disabled) throw conflict(`${name} is disabled`, 'Enable them first.');
        // It would turn a token into a session, and change a password without the current one.
        if (name === actor.person) {
          const hint = 'Ask another administrator, or use the token that drystone server token prints.';
          throw conflict('you cannot make such a link for yourself', hint);
        }
        requireHolding(actor, await rightsOf(tx, { person: name }));
        await tx.deleteFrom('links').where('person', '=', name).execute();
        await audit(server, tx, actor, invited ? 'person.invite' : 'password.link', { target: name });
        return makeLink(server, tx, invited ? 'join' : 'reset', name, actor.person);
      }),
  }),
];
