import Type from 'typebox';
import { messageOf } from '../../core/diagnostic.js';
import { hasAdministrator } from '../access/grants.js';
import { followGroups } from '../access/teams.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { found, Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields } from '../http/schemas.js';
import type { Server } from '../server.js';
import { lockServer } from '../stacks/stacks.js';
import { randomCode } from './links.js';
import { addPerson, isTaken, type PersonRow } from './people.js';
import { countAttempt, perNetwork, uncountAttempt } from './rate-limit.js';
import { cookieOptions, provenAs, startSession, type Visit } from './sessions.js';
import {
  authorizationUrl,
  CALLBACK_URL,
  identityOf,
  ssoSettings,
  type Checks,
  type Identity,
  type SsoSettings,
} from './sso.js';

const COOKIE = 'drystone_sso';
const WAIT_MS = 10 * 60_000;

/** A sign-in that has been started. The browser keeps it, sealed, so that any of the servers can finish it. */
interface Started extends Checks {
  readonly next: string;
  readonly expires: number;
}

/** Why the browser is sent back to `/sign-in?error=`. */
export type SsoError = 'sso-expired' | 'sso-failed' | 'disabled';

const settingsOf = ({ options }: Server): SsoSettings =>
  found(ssoSettings(options.env), 'single sign-on on this server');

function openStarted({ vault, now }: Server, sealed = ''): Started | undefined {
  try {
    const started = JSON.parse(vault.open(COOKIE, sealed)) as Started;
    return started.expires > now() ? started : undefined;
  } catch {
    return undefined;
  }
}

async function freeName(tx: Tx, { userName, email }: Identity): Promise<string> {
  const wanted = (userName ?? email ?? '').replace(/@.*/, '').normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const base = (wanted.match(/[a-z0-9][a-z0-9_.-]*/g)?.join('-') ?? 'person').slice(0, 90);
  let name = base;
  for (let number = 2; await isTaken(tx, name); number++) name = `${base}-${number}`;
  return name;
}

/** A name or an email address can pass to someone else, so only the issuer and the subject say who this is. */
async function accountOf({ server, actor }: Visit, tx: Tx, identity: Identity): Promise<PersonRow> {
  const { issuer, subject } = identity;
  const known = tx.selectFrom('people').selectAll().where('issuer', '=', issuer).where('subject', '=', subject);
  const old = await known.executeTakeFirst();
  if (old) return old;
  const row = await addPerson(tx, { name: await freeName(tx, identity), issuer, subject, created: server.now() });
  await audit(server, tx, provenAs(actor, row.name), 'person.create', {
    target: row.name,
    details: { issuer, subject },
  });
  return row;
}

/** The provider has the last word on groups, even for the last administrator, so this is no `changeAccess`. */
function signIn(visit: Visit, identity: Identity): Promise<SsoError | undefined> {
  const { server, actor } = visit;
  return server.change(async (tx) => {
    await lockServer(tx);
    const { name, disabled } = await accountOf(visit, tx, identity);
    if (disabled) {
      await audit(server, tx, actor, 'sign-in.failed', { target: name, details: { reason: 'disabled' } });
      return 'disabled';
    }
    // An old set-up link must not start to work again if the last administrator goes.
    if (await hasAdministrator(tx)) await tx.deleteFrom('links').where('kind', '=', 'setup').execute();
    const { displayName = '', email = null, groups } = identity;
    const profile = { display_name: displayName, email, sso_groups: JSON.stringify(groups), sso_checked: server.now() };
    await tx.updateTable('people').set(profile).where('name', '=', name).execute();
    await startSession(visit, tx, name, { method: 'sso', teams: await followGroups(tx, name, groups) });
    return undefined;
  });
}

async function finish(visit: Visit, started: Started, query: string): Promise<SsoError | undefined> {
  const { server, actor } = visit;
  const limits = [perNetwork('sso-callback', actor)];
  await countAttempt(server, limits);
  let identity: Identity;
  try {
    identity = await identityOf(server, settingsOf(server), started, query);
  } catch (thrown) {
    // The whole error can hold the provider's tokens.
    const details = {
      reason: messageOf(thrown),
      code: String((thrown as { error?: string }).error ?? '').slice(0, 100),
    };
    await server.change((tx) => audit(server, tx, actor, 'sign-in.failed', { details }));
    return 'sso-failed';
  }
  await uncountAttempt(server, [perNetwork('sso-start', actor), ...limits]);
  return signIn(visit, identity);
}

export const SSO_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: '/api/sso/start',
    summary: 'Start single sign-on. Send the browser to the address in the answer',
    access: 'public',
    body: Fields({
      next: Type.Optional(Type.String({ pattern: '^/[!-~]{0,500}$', description: 'The page to show afterwards' })),
    }),
    response: Fields({ url: Type.String() }),
    async handle({ server, actor, body: { next = '/' }, reply }) {
      const settings = settingsOf(server);
      await countAttempt(server, [perNetwork('sso-start', actor)]);
      const checks = { state: randomCode(), nonce: randomCode(), verifier: randomCode() };
      const url = await authorizationUrl(server, settings, checks).catch((thrown: unknown) => {
        const message = `the sign-in provider at ${settings.issuer.href} could not be used: ${messageOf(thrown)}`;
        throw new Refusal(502, 'sso-failed', message, 'Try again, or ask the operator to check DRYSTONE_OIDC_ISSUER.');
      });
      const started: Started = { ...checks, next, expires: server.now() + WAIT_MS };
      reply.setCookie(COOKIE, server.vault.seal(COOKIE, JSON.stringify(started)), cookieOptions(server, WAIT_MS));
      return { url };
    },
  }),
  route({
    method: 'GET',
    url: CALLBACK_URL,
    summary: 'Finish single sign-on. It redirects to the page that was asked for, or to /sign-in?error=CAUSE',
    access: 'public',
    response: Type.String(),
    produces: 'text/plain',
    async handle(call) {
      const { server, request, reply } = call;
      settingsOf(server);
      const started = openStarted(server, request.cookies[COOKIE]);
      const failure = started ? await finish(call, started, new URL(request.url, server.url).search) : 'sso-expired';
      reply.clearCookie(COOKIE, cookieOptions(server, 0));
      // After the origin, no path can lead to another site.
      reply.code(303).header('location', server.url + (failure ? `/sign-in?error=${failure}` : started?.next));
      return '';
    },
  }),
];
