import Type from 'typebox';
import { serverActor } from '../access/actor.js';
import { addGrant, changeAccess, hasAdministrator } from '../access/grants.js';
import { audit } from '../audit/record.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, Name, Text } from '../http/schemas.js';
import type { Server } from '../server.js';
import { findLink, makeLink } from './links.js';
import { hashPassword } from './passwords.js';
import { addPerson } from './people.js';
import { Code, Password } from './schemas.js';
import { provenAs, setPassword, startSession } from './sessions.js';

const ALL_KINDS = ['setup', 'join', 'reset'] as const;

export async function offerSetUp(server: Server): Promise<void> {
  try {
    if (await hasAdministrator(server.db)) return;
    const { url } = await makeLink(server, server.db, 'setup');
    server.options.say?.(`To become the first administrator, open this link within a day:\n  ${url}`);
  } catch (err) {
    server.log.error({ err }, 'the link for the first administrator could not be made');
  }
}

// Each route looks at the link before it hashes the password, so that a stranger cannot make the server do that work.
export const LINK_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: '/api/links/check',
    summary: 'Find out whether a link still works, and whom it is for',
    access: 'public',
    body: Fields({ code: Code }),
    response: Fields({ kind: Type.Enum(ALL_KINDS), person: Type.Optional(Name) }),
    async handle({ server, body }) {
      const { kind, person } = await findLink(server, server.db, body.code, ALL_KINDS);
      return { kind, ...(person && { person }) };
    },
  }),
  route({
    method: 'POST',
    url: '/api/links/setup',
    summary: 'Make the first administrator with the link that the server printed, and sign in',
    access: 'public',
    body: Fields({ code: Code, name: Name, displayName: Type.Optional(Text(200)), password: Password }),
    response: Done,
    async handle(call) {
      const { server, actor, body } = call;
      await findLink(server, server.db, body.code, ['setup']);
      const password = await hashPassword(server, body.password);
      await changeAccess(server, async (tx) => {
        await findLink(server, tx, body.code, ['setup']);
        await tx.deleteFrom('links').where('kind', '=', 'setup').execute();
        const row = { name: body.name, display_name: body.displayName, password, created: server.now() };
        const { name } = await addPerson(tx, row);
        await audit(server, tx, provenAs(actor, name), 'person.create', { target: name });
        await addGrant(server, tx, serverActor('setup'), { person: name }, { role: 'admin' });
        await startSession(call, tx, name, { method: 'link' });
      });
      return {};
    },
  }),
  route({
    method: 'POST',
    url: '/api/links/password',
    summary: 'Choose a password with an invitation or a link for a forgotten password, and sign in',
    access: 'public',
    body: Fields({ code: Code, password: Password }),
    response: Done,
    async handle(call) {
      const { server, actor, body } = call;
      await findLink(server, server.db, body.code, ['join', 'reset']);
      const hash = await hashPassword(server, body.password);
      await changeAccess(server, async (tx) => {
        const { kind, person, maker } = await findLink(server, tx, body.code, ['join', 'reset']);
        const name = person ?? '';
        await setPassword(tx, name, hash);
        const action = kind === 'join' ? 'person.join' : 'password.reset';
        await audit(server, tx, provenAs(actor, name), action, { details: { linkFrom: maker } });
        await startSession(call, tx, name, { method: 'link' });
      });
      return {};
    },
  }),
];
