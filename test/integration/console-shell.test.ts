import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
// @ts-expect-error It has no types.
import Provider from 'oidc-provider';
import type { Page } from 'playwright-core';
import { afterAll, expect, test, vi } from 'vitest';
import { check, PASSWORD, signInAgain, useConsole } from '../support/console.js';
import { apiClient, startTestServer } from '../support/server.js';
import { sendZip, standInRunner, zipOf } from '../support/stand-in-runner.js';

const listener = createServer();
afterAll(() => void listener.close());

/** The server has an OIDC provider, at which one person is always signed in. */
const web = useConsole(async () => {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const team = await startTestServer({
    env: {
      DRYSTONE_OIDC_ISSUER: issuer,
      DRYSTONE_OIDC_CLIENT_ID: 'drystone',
      DRYSTONE_OIDC_CLIENT_SECRET: 'dummy',
      DRYSTONE_OIDC_LABEL: 'Example',
    },
  });
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'drystone', client_secret: 'dummy', redirect_uris: [`${team.url}/api/sso/callback`] }],
    features: { devInteractions: { enabled: false } },
    cookies: { keys: ['dummy'] },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_: unknown, sub: string) => ({ accountId: sub, claims: () => ({ sub }) }),
  });
  const grant = new provider.Grant({ accountId: 'someone', clientId: 'drystone' });
  grant.addOIDCScope('openid');
  const answer = { login: { accountId: 'someone' }, consent: { grantId: await grant.save() } };
  const respond = provider.callback();
  listener.on('request', (request, response) =>
    request.url?.startsWith('/interaction/')
      ? provider.interactionFinished(request, response, answer)
      : respond(request, response),
  );
  return team;
});
const MARKUP = '<img src=x onerror=alert(1)> Bigger tables';

const heading = (page: Page, name: string) => page.getByRole('heading', { name, exact: true }).waitFor();
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
async function fill(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
}

test('the page has a strict policy, and its files are compressed and kept', async () => {
  const { url } = web.team;
  const html = { headers: { accept: 'text/html' } };
  const [page, deep] = await Promise.all([fetch(url), fetch(`${url}/projects/a.b/stacks/c`, html)]);
  const [policy, other] = [page, deep].map(({ headers }) => headers.get('content-security-policy'));
  expect(policy).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self' 'nonce-.{24}'; .*frame-ancestors 'none'$/,
  );
  expect([deep.status, other === policy, page.headers.get('cache-control')]).toEqual([200, false, 'no-store']);
  const script = await fetch(url + /src="([^"]+)"/.exec(await page.text())![1]);
  expect(Object.fromEntries(script.headers)).toMatchObject({
    'cache-control': 'public, max-age=31536000, immutable',
    'content-encoding': 'gzip',
    'x-content-type-options': 'nosniff',
  });
  for (const path of ['/api/nothing', '/assets/gone.js']) {
    expect(await (await fetch(url + path, html)).json()).toMatchObject({ error: { code: 'not-found' } });
  }
  expect(readdirSync('dist/console')).toEqual(expect.arrayContaining(['LICENSE-react', 'LICENSE-mantine-core']));
});

test('the first administrator sets up, makes a stack, and loads under 300 KB', async () => {
  const link = await vi.waitFor(() => /http\S+/.exec(web.team.said.join())![0]);
  const page = await web.open('/');
  await page.getByText('This server has no administrator yet').waitFor();
  await page.goto(link);
  await fill(page, { 'Your name': 'First Admin', 'User name': 'first', Password: 'short', 'Type it again': 'other' });
  await press(page, 'Make my account');
  await page.getByText('This has 5 characters, and needs 12.').waitFor();
  await page.getByText('The two passwords are not the same.').waitFor();
  await check(page, 'setup');
  await fill(page, { Password: PASSWORD, 'Type it again': PASSWORD });
  await press(page, 'Make my account');
  await page.getByText('No stacks yet').waitFor();
  await check(page, 'home-empty');
  const sizes: number[] = await page.evaluate('performance.getEntries().flatMap((one) => one.encodedBodySize ?? [])');
  const total = sizes.reduce((sum, size) => sum + size);
  expect(total).toBeGreaterThan(100_000);
  expect(total).toBeLessThan(300_000);

  await press(page, 'New stack');
  await fill(page, { 'Project name': 'shop', 'Stack name': 'dev' });
  await check(page, 'new-stack');
  await press(page, 'Make the stack');
  await page.waitForURL('/projects/shop/stacks/dev');
  expect(await web.team.admin('GET', '/api/projects/shop/stacks/dev')).toMatchObject({ sandbox: true });
  await page.goto(link);
  await heading(page, 'This link no longer works');
});

test('Home shows each person their stacks and what waits for them', async () => {
  const { admin, url } = web.team;
  await admin('PUT', '/api/projects/shop', { description: 'Orders, carts and product pictures' });
  for (const name of ['prod', 'staging']) await admin('POST', '/api/projects/shop/stacks', { name });
  await admin('POST', '/api/projects/reports/stacks', { name: 'prod', description: 'The monthly figures' });
  await admin('PUT', '/api/projects/shop/stacks/prod/tags/team', { value: 'sales' });
  const deployer = await web.person('deployer', 'deployer');
  await web.person('approver', 'approver');
  await web.person('viewer', 'viewer', 'reports');
  const runner = await standInRunner(web.team);
  async function run(stack: string, operation: string, report: object) {
    const path = `/api/projects/shop/stacks/${stack}`;
    const { body } = await sendZip(
      `${url}${path}/sources`,
      deployer.token,
      'POST',
      zipOf({ 'drystone.yaml': 'name: shop' }),
    );
    await admin('POST', `${path}/runs`, { work: { operation }, source: { upload: body.digest }, message: MARKUP });
    await runner.work(report);
  }
  await run('prod', 'up', { summary: { create: 1, update: 2 } });
  await run('dev', 'preview', {});
  await web.team.server.db
    .updateTable('stacks')
    .set({ drift: 2, drift_checked: Date.now() })
    .where('name', '=', 'staging')
    .execute();

  const page = await web.open('/', 'approver');
  const waiting = page.getByRole('region', { name: 'Waiting for you' });
  expect(await waiting.innerText()).toContain(MARKUP);
  expect(await waiting.innerText()).toContain('1 to create, 2 to update');
  expect(await waiting.getByRole('link').getAttribute('href')).toBe('/projects/shop/stacks/prod/runs/1');
  const cards = page.getByRole('article');
  expect(await cards.allInnerTexts()).toEqual(
    [
      /^prod\s+Real\s+The monthly/,
      /^dev\s+Sandbox\s+Done/,
      /^staging.*Drift: 2 resources/s,
      /^prod.*1 plan for you/s,
    ].map((text) => expect.stringMatching(text)),
  );
  expect(await page.getByRole('button', { name: 'New stack' }).count()).toBe(0);
  await check(page, 'home');
  await page.getByRole('combobox', { name: 'Tag' }).selectOption('team: sales');
  await page.reload();
  expect(await cards.innerText()).toContain('team: sales');
  await page.getByRole('searchbox').pressSequentially('monthly figures');
  await press(page, 'Show all stacks');
  await cards.nth(3).waitFor();

  await page.route('**/api/stacks*', (route) => route.fulfill({ status: 408, body: 'A page from a proxy' }));
  await page.reload();
  await page.getByText('The server cannot be reached.').waitFor();
  await check(page, 'home-failed');
  await page.unrouteAll();
  await press(page, 'Try again');
  await cards.nth(3).waitFor();

  const other = await web.open('/', 'viewer');
  expect(await other.getByRole('article').innerText()).toContain('The monthly figures');
  expect(await other.getByRole('main').innerText()).not.toMatch(/shop|Waiting/);
});

test('an invited person joins, and looks after their account with the keyboard and through an expired sign-in', async () => {
  const { link } = await web.team.admin('POST', '/api/people', { name: 'newcomer' });
  const page = await web.open(link.url);
  await fill(page, { Password: 'the first password', 'Type it again': 'the first password' });
  await press(page, 'Join');
  await page.getByText('You have no role yet').waitFor();
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').innerText()).toBe('Skip to the content');
  await page.getByRole('button', { name: 'Account: newcomer' }).press('Enter');
  await page.getByRole('menuitem', { name: 'Your account' }).press('Enter');
  await page.locator('h1:focus', { hasText: 'Your account' }).waitFor();
  expect(await page.title()).toBe('Your account · Drystone');

  await fill(page, { 'Current password': 'the first password', 'New password': PASSWORD, 'Type it again': PASSWORD });
  await page.keyboard.press('Enter');
  await page.getByText('Your password is changed.').waitFor();
  await press(page, 'New token');
  await fill(page, { Name: 'my-laptop' });
  await web.expire('newcomer');
  await press(page, 'Make the token');
  await page.getByText('Your sign-in has ended').waitFor();
  await check(page, 'sign-in-again');
  await page.keyboard.press('Escape');
  await signInAgain(page);
  await press(page, 'Make the token');
  const api = apiClient(web.team.url, await page.getByLabel('Your new token').inputValue());
  expect(await api('GET', '/api/me')).toMatchObject({ name: 'newcomer' });
  await check(page, 'new-token');
  await press(page, 'Done');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await check(page, 'account');
  await press(page, 'Revoke my-laptop');
  await page.locator('button:focus', { hasText: 'Go back' }).press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await press(page, 'Revoke my-laptop');
  await press(page, 'Revoke the token');
  await page.getByText('You have no tokens.').waitFor();
  expect((await api.try('GET', '/api/me')).status).toBe(401);

  await page.getByLabel('Dark', { exact: true }).check();
  await press(page, 'Account: newcomer');
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await heading(page, 'Sign in');
  expect(await page.locator('html').getAttribute('data-mantine-color-scheme')).toBe('dark');
});

test('a terminal is let in after a sign-in at the address that it showed', async () => {
  await web.person('terminal-user', 'viewer');
  const stranger = apiClient(web.team.url);
  const { url, code, secret } = await stranger('POST', '/api/logins', { client: 'laptop' });
  const page = await web.open(url);
  await fill(page, { 'User name': 'terminal-user', Password: 'a wrong one' });
  await press(page, 'Sign in');
  await page.getByText('The name or the password is wrong.').waitFor();
  await check(page, 'sign-in');
  await fill(page, { Password: PASSWORD });
  await press(page, 'Sign in');
  await page.getByText(code).waitFor();
  await check(page, 'confirm-login');
  expect(await stranger('POST', '/api/logins/collect', { secret })).toEqual({});
  await press(page, 'Allow');
  await heading(page, 'Your terminal is signed in');
  expect(await stranger('POST', '/api/logins/collect', { secret })).toHaveProperty('token');
  await page.goto('/no/such/page');
  await heading(page, 'Page not found');
});

test('single sign-on comes back to the address that was wanted, and is renewed in another tab', async () => {
  const page = await web.open('/sign-in?error=disabled');
  await page.getByText('Your account has been turned off').waitFor();
  await page.goto('/account');
  await press(page, 'Sign in with Example');
  await page.getByText('You use single sign-on').waitFor();
  await press(page, 'New token');
  await fill(page, { Name: 'kept' });
  await web.expire('person');
  await press(page, 'Make the token');
  const [tab] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByText('Sign in in a new tab').click(),
  ]);
  await press(tab, 'Sign in with Example');
  await heading(tab, 'Home');
  // Without a screen, no tab ever loses the focus.
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await press(page, 'Make the token');
  await page.getByRole('button', { name: 'Revoke kept' }).waitFor();
});
