import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
// @ts-expect-error It has no types.
import Provider from 'oidc-provider';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer } from '../../src/server/index.js';
import { cookieClient } from '../support/cookie-client.js';
import { apiClient, startTestServer, type TestServer } from '../support/server.js';

const SECRET = 'planted-client-secret';
const accounts: Record<string, object> = {};
const listener = createServer();
let team: TestServer;
let ahead = 0;

beforeAll(async () => {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  team = await startTestServer({
    clock: () => Date.now() + ahead,
    env: {
      DRYSTONE_OIDC_ISSUER: issuer,
      DRYSTONE_OIDC_CLIENT_ID: 'drystone',
      DRYSTONE_OIDC_CLIENT_SECRET: SECRET,
      DRYSTONE_OIDC_SCOPES: 'profile email groups',
      DRYSTONE_OIDC_LABEL: 'Example',
    },
  });
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'drystone', client_secret: SECRET, redirect_uris: [`${team.url}/api/sso/callback`] }],
    claims: { profile: ['name', 'preferred_username'], email: ['email'], groups: ['groups'] },
    pkce: { required: () => true },
    cookies: { keys: ['dummy'] },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_: unknown, sub: string) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  listener.on('request', provider.callback());
});
afterAll(async () => {
  await team.stop();
  listener.close();
});

/** Goes through the provider's forms, up to the address at which it sends the browser back. */
async function authorize(login: string, next?: string) {
  const client = cookieClient(team.url);
  let { url } = await client('POST', '/api/sso/start', { next });
  while (!url.startsWith(`${team.url}/`)) {
    let answer = await client.try('GET', url);
    const prompt = /name="prompt" value="(\w+)"/.exec(answer.text)?.[1];
    if (prompt) answer = await client.try('POST', url, new URLSearchParams({ prompt, login, password: 'dummy' }));
    if (!answer.headers.has('location')) throw new Error(answer.text);
    url = new URL(answer.headers.get('location')!, url).href;
  }
  const finish = async (address = url, by = client) =>
    (await by.try('GET', address)).headers.get('location')?.replace(team.url, '');
  return { client, url, finish };
}

async function signIn(subject: string, claims: object) {
  accounts[subject] = claims;
  const { client, finish } = await authorize(subject, '/stacks?tag=a');
  expect(await finish()).toBe('/stacks?tag=a');
  return client('GET', '/api/me');
}

test('people are known by issuer and subject, and their teams follow their groups', async () => {
  expect((await team.admin('GET', '/api/sign-in')).sso).toEqual({ label: 'Example' });
  await team.person('zoe', 'approver');
  await team.admin('POST', '/api/teams', { name: 'ops', groups: ['Ops'], grants: [{ role: 'admin' }] });
  const claims = { name: 'Zoë', preferred_username: 'Zoë@example.com', email: 'zoe@example.com' };
  expect(await signIn('s1', { ...claims, groups: ['Ops', 'Dev'] })).toMatchObject({
    person: { name: 'zoe-2', displayName: 'Zoë', email: 'zoe@example.com', signsInWith: 'sso' },
    grants: [{ role: 'admin', team: 'ops' }],
  });
  expect((await team.admin('GET', '/api/sign-in')).setUpOpen).toBe(false);
  expect(await signIn('s2', claims)).toMatchObject({ name: 'zoe-3', grants: [] });
  expect((await signIn('s3', { preferred_username: 'operator' })).name).toBe('operator-2');
  expect((await team.admin.try('POST', '/api/people/zoe-2/link')).status).toBe(409);

  expect((await team.admin('POST', '/api/teams', { name: 'dev', groups: ['Dev'] })).groupMembers).toEqual(['zoe-2']);
  await team.admin('POST', '/api/teams', { name: 'named', members: ['zoe-2'], groups: ['Ops'] });
  const later = await signIn('s1', { preferred_username: 'other', groups: 'Dev' });
  expect(later).toMatchObject({ name: 'zoe-2', teams: ['dev', 'named'], grants: [] });
  expect((await team.admin.try('POST', '/api/links/check', { code: team.said[0]!.split('#')[1] })).status).toBe(404);
  expect((await team.admin('PATCH', '/api/teams/dev', { groups: [] })).groupMembers).toEqual([]);
});

test('an answer counts only in the browser that asked, and not for a disabled person', async () => {
  const [first, second] = [await authorize('s2', '//example.com'), await authorize('s2')];
  expect(await first.finish(first.url, cookieClient(team.url))).toBe('/sign-in?error=sso-expired');
  expect(await second.finish(first.url)).toBe('/sign-in?error=sso-failed');
  expect((await second.client.try('GET', '/api/me')).status).toBe(401);
  expect((await first.client.try('GET', first.url)).headers.get('location')).toBe(`${team.url}//example.com`);

  await team.admin('PATCH', '/api/people/zoe-3', { disabled: true });
  expect(await (await authorize('s2')).finish()).toBe('/sign-in?error=disabled');
  const kept = team.log.join('') + (await team.admin.try('GET', '/api/audit')).text;
  for (const secret of [SECRET, new URL(first.url).searchParams.get('code')]) expect(kept).not.toContain(secret);
});

test("a person's tokens rest a week after their last sign-in, and then follow their new groups", async () => {
  accounts.s4 = { groups: ['Ops'] };
  const { client, finish } = await authorize('s4');
  await finish();
  const script = apiClient(team.url, (await client('POST', '/api/tokens', { name: 'script' })).token);
  ahead += 6 * 86_400_000;
  expect((await script('GET', '/api/me')).teams).toContain('ops');
  ahead += 2 * 86_400_000;
  expect((await script.try('GET', '/api/me')).body.error.hint).toContain('7 days after each sign-in');
  await signIn('s4', {});
  expect((await script('GET', '/api/me')).teams).toEqual([]);
});

test('a mistake in the settings stops the server from starting', async () => {
  const start = (env: Record<string, string>) => startServer({ ...team.options, env });
  await expect(start({ DRYSTONE_OIDC_ISSUER: 'http://example.com' })).rejects.toThrow('https://');
  await expect(start({ DRYSTONE_OIDC_ISSUER: 'https://example.com' })).rejects.toThrow('DRYSTONE_OIDC_CLIENT_ID');
});
