import { actionsOn, isPerson, type Actor } from '../access/actor.js';
import { changeAccess, describeGrant, hasAdministrator } from '../access/grants.js';
import { ownToken } from '../access/own-token.js';
import { audit } from '../audit/record.js';
import type { Db, Tx } from '../database/tables.js';
import { SESSION_COOKIE } from '../http/authenticate.js';
import { invalid, Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, Text, timeOf } from '../http/schemas.js';
import { hashPassword, isPassword } from './passwords.js';
import { describePerson, personNamed, type PersonRow } from './people.js';
import { countAttempt, passwordLimits, uncountAttempt } from './rate-limit.js';
import { Me, Password, SignInOptions } from './schemas.js';
import { cookieOptions, endToken, requireSession, setPassword, startSession, type Visit } from './sessions.js';
import { ssoSettings } from './sso.js';

function wrongPassword(): Refusal {
  const hint = 'If you have forgotten your password, ask an administrator for a link to set a new one.';
  return new Refusal(401, 'wrong-password', 'the name or the password is wrong', hint);
}

/** The person, if this is their password. */
async function checkPassword({ server, actor }: Visit, name: string, password: string): Promise<PersonRow | undefined> {
  const limits = passwordLimits(actor, name);
  await countAttempt(server, limits);
  const row = await personNamed(server.db, name);
  if ((await isPassword(server, password, row?.password)) && !row?.disabled) {
    await uncountAttempt(server, limits);
    return row;
  }
  // A name that nobody has may be a password in the wrong field.
  await server.change((tx) => audit(server, tx, actor, 'sign-in.failed', { target: row?.name }));
  return undefined;
}

/** Checking a password takes a while, in which it may have been changed. */
async function requireUnchanged(tx: Tx, checked: PersonRow): Promise<void> {
  const row = await personNamed(tx, checked.name);
  if (row?.password !== checked.password || row.disabled) throw wrongPassword();
}

async function describeCaller(db: Db, actor: Actor): Promise<Me> {
  const { kind, team, project, expires } = await ownToken(db, actor);
  const person = isPerson(actor) ? await describePerson(db, actor.name) : undefined;
  const teams = person?.teams ?? (team ? [team] : []);
  const grants = await db
    .selectFrom('grants')
    .selectAll()
    .where((where) => where.or([where('person', '=', person?.name ?? ''), where('team', 'in', ['', ...teams])]))
    .orderBy('project')
    .orderBy('stack')
    .orderBy('role')
    .execute();
  return {
    name: actor.name,
    kind,
    ...(person && { person }),
    teams,
    grants: grants.filter((grant) => !project || (grant.project ?? project) === project).map(describeGrant),
    ...(project && { project }),
    allowed: actionsOn(actor, {}),
    expires: timeOf(expires),
  };
}

export const SESSION_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/sign-in',
    summary: 'Find out how one can sign in, and whether the server still needs its first administrator',
    access: 'public',
    response: SignInOptions,
    async handle({ server: { db, options } }) {
      const sso = ssoSettings(options.env);
      const local = db.selectFrom('people').select('name').where('password', 'is not', null).limit(1);
      const password = (await local.executeTakeFirst()) !== undefined;
      const ways = { password, ...(sso && { sso: { label: sso.label } }), ...(options.demo && { demo: true }) };
      return { setUpOpen: !(await hasAdministrator(db)), ...ways };
    },
  }),
  route({
    method: 'POST',
    url: '/api/sign-in',
    summary: 'Sign in with a password. The session is a cookie',
    access: 'public',
    body: Fields({ name: Text(200), password: Password }),
    response: Done,
    async handle(call) {
      const person = await checkPassword(call, call.body.name.trim().toLowerCase(), call.body.password);
      if (!person) throw wrongPassword();
      await changeAccess(call.server, async (tx) => {
        await requireUnchanged(tx, person);
        await startSession(call, tx, person.name, { method: 'password' });
      });
      return {};
    },
  }),
  route({
    method: 'POST',
    url: '/api/sign-out',
    summary: "End the caller's session, or revoke the token if it is a person's own",
    access: 'signed-in',
    response: Done,
    async handle({ server, actor, reply }) {
      if (!isPerson(actor)) return {};
      await server.change(async (tx) => {
        await endToken(tx, actor);
        await audit(server, tx, actor, 'sign-out', { target: actor.token });
      });
      reply.clearCookie(SESSION_COOKIE, cookieOptions(server, 0));
      return {};
    },
  }),
  route({
    method: 'GET',
    url: '/api/me',
    summary: 'Find out who the caller is, and what they may do',
    access: 'signed-in',
    response: Me,
    handle: async ({ server, actor }) => ({
      ...(await describeCaller(server.db, actor)),
      ...(server.isDemo && { demo: true }),
    }),
  }),
  route({
    method: 'PUT',
    url: '/api/me/password',
    summary: "Change one's password, which ends all other sessions. It needs a session, and renews it",
    access: 'signed-in',
    body: Fields({ current: Password, password: Password }),
    response: Done,
    async handle(call) {
      const { server, actor, body } = call;
      requireSession(actor);
      const person = await checkPassword(call, actor.name, body.current);
      if (!person) throw invalid('the current password is wrong');
      const hash = await hashPassword(server, body.password);
      await changeAccess(server, async (tx) => {
        await requireUnchanged(tx, person);
        await setPassword(tx, person.name, hash);
        await audit(server, tx, actor, 'password.change');
        await startSession(call, tx, person.name, { method: 'password' });
      });
      return {};
    },
  }),
];
