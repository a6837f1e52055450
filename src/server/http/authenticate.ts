import type { FastifyRequest } from 'fastify';
import { requireRight, type Actor, type Scope } from '../access/actor.js';
import { actorOf, SSO_DAYS } from '../access/tokens.js';
import type { Server } from '../server.js';
import { Refusal } from './refusal.js';
import type { Access } from './route.js';

export const SESSION_COOKIE = 'drystone_session';

/** The caller, who is anonymous without a valid token or session. */
export async function identify(server: Server, request: FastifyRequest): Promise<Actor> {
  const { authorization } = request.headers;
  const token =
    authorization === undefined ? request.cookies[SESSION_COOKIE] : /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  const actor = token ? await actorOf(server, token) : undefined;
  return { kind: 'anonymous', name: 'server:anonymous', rights: [], ...actor, address: request.ip };
}

/** A browser sends the cookie with another site's requests too, but it always says which site that is. */
function refuseOtherSites(server: Server, { method, headers, cookies }: FastifyRequest): void {
  if (method === 'GET' || method === 'HEAD' || headers.authorization !== undefined) return;
  if (headers.origin === undefined ? !cookies[SESSION_COOKIE] : headers.origin === server.url) return;
  const hint = `Open the console at ${server.url}. A script should send a token in the Authorization header.`;
  throw new Refusal(403, 'cross-site', 'this request did not come from the console', hint);
}

/** It runs before the body is read, and does not tell whether a project that the caller may not see exists. */
export function authorize(server: Server, request: FastifyRequest, actor: Actor, access: Access): void {
  refuseOtherSites(server, request);
  if (access === 'public') return;
  if (actor.kind === 'anonymous') {
    const lapse = `With single sign-on, your tokens work only for ${SSO_DAYS} days after each sign-in.\n`;
    const hint = `${server.options.env.DRYSTONE_OIDC_ISSUER ? lapse : ''}Sign in, or run: drystone login ${server.url}`;
    throw new Refusal(401, 'not-signed-in', 'this needs a valid token, and yours is missing, expired or revoked', hint);
  }
  if (access !== 'signed-in') requireRight(actor, access, request.params as Scope);
}
