import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Locator, Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { readEnvironments } from '../../src/server/environments/environments.js';
import { check, signInAgain, useConsole } from '../support/console.js';
import { apiClient } from '../support/server.js';

const web = useConsole({ runner: true, allowNetwork: ['127.0.0.1'] });
const MARKUP = '<img src=x onerror=alert(1)>';
const PROD = '/api/projects/shop/stacks/prod';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const go = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).click();
const see = (within: Page | Locator, text: string) => within.getByText(text).first().waitFor();
const row = (page: Page, name: string) => page.getByRole('group', { name, exact: true });
const field = (page: Page, label: string) =>
  page.getByLabel(label, { exact: true }).and(page.locator('input, textarea, select'));
async function fill(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await field(page, label).fill(text);
}
async function choose(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await field(page, label).selectOption({ label: text });
}
async function pick(page: Page, label: string, name: string) {
  await field(page, label).focus();
  await field(page, label).press('ArrowDown');
  await page.getByRole('option', { name, exact: true }).click();
  await field(page, label).blur();
}
async function submit(page: Page, name = 'Save') {
  await press(page, name);
  await page.getByRole('dialog').first().waitFor({ state: 'detached' });
}
async function shownOnce(page: Page, label: string) {
  const value = await field(page, label).inputValue();
  await page.getByRole('dialog').locator(':focus').waitFor();
  await submit(page, 'Done');
  return value;
}

beforeAll(async () => {
  for (const name of ['dev', 'prod']) {
    await web.team.admin('POST', '/api/projects/shop/stacks', { name, sandbox: name === 'dev' });
  }
  await web.team.admin('POST', '/api/projects/other/stacks', { name: 'dev', sandbox: true });
  await web.person('ada', 'admin');
  await web.person('pia', 'admin', 'shop');
  await web.person('abe', 'approver', 'shop', 'prod');
});

test('people, teams, roles, tokens and runners, and the audit log of it all', async () => {
  const { admin, url } = web.team;
  const page = await web.open('/admin', 'ada');
  await press(page, 'Invite someone');
  await fill(page, { 'User name': 'ben', 'Full name': MARKUP });
  await field(page, 'Requester').check();
  await choose(page, { Where: 'The project shop' });
  await page.reload();
  await see(page, 'These are your changes from before');
  await check(page, 'admin-invite');
  await press(page, 'Make the invitation');
  expect(await shownOnce(page, 'Invitation link')).toContain(`${url}/join#`);
  await see(row(page, `${MARKUP} (ben)`), 'Requester of the project shop');
  await press(page, 'Reset password: abe');
  await press(page, 'Make the link');
  expect(await shownOnce(page, 'Reset link')).toContain(`${url}/reset#`);
  await press(page, `Disable: ${MARKUP} (ben)`);
  await press(page, 'Disable them');
  await see(row(page, `${MARKUP} (ben)`), 'Disabled');
  await check(page, 'admin-people');

  await go(page, 'Teams');
  await press(page, 'New team');
  await fill(page, { Name: 'ops', Description: '=1+1' });
  await pick(page, 'Members', 'ben');
  await submit(page);
  await go(page, 'Roles');
  await press(page, 'Give a role');
  await choose(page, { To: 'Team: ops', Where: 'The stack shop/dev' });
  await submit(page, 'Give the role');
  await press(page, 'Take back: ben');
  await submit(page, 'Take it back');
  await row(page, 'ben').waitFor({ state: 'detached' });
  const grants = [{ role: 'viewer', project: 'shop', stack: 'dev' }];
  expect(await admin('GET', '/api/teams/ops')).toMatchObject({ members: ['ben'], grants });

  await go(page, 'Tokens');
  const newToken = page.getByRole('button', { name: 'New token' });
  await newToken.press('Enter');
  await field(page, 'Name').and(page.locator(':focus')).pressSequentially('ci\n');
  const ci = apiClient(url, await shownOnce(page, 'The new token'));
  await newToken.and(page.locator(':focus')).waitFor();
  expect((await ci('GET', '/api/me')).name).toBe('team:ops/ci');
  await press(page, 'Revoke: ci');
  await press(page, 'Revoke the token');
  await row(page, 'ci').waitFor({ state: 'detached' });
  expect((await ci.try('GET', '/api/me')).status).toBe(401);
  await go(page, 'Runners');
  await see(page, 'Ready for work');

  await go(page, 'Audit log');
  await see(page, 'Token revoked: ci');
  await check(page, 'admin-audit');
  await choose(page, { What: 'Roles' });
  await fill(page, { Who: 'ada', Search: 'ben' });
  await page.reload();
  await see(page, 'Role taken back: ben');
  expect(await page.getByRole('group').count()).toBe(2);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export as CSV')]);
  const lines = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\r\n');
  expect(lines.map((line) => line.split(',')[3])).toEqual(['"action"', '"grant.delete"', '"grant.create"']);
  await fill(page, { To: '2001-01-01' });
  await see(page, 'No entry passes these filters');
});

test('an environment keeps its secrets and its versions, and two editors do not overwrite each other', async () => {
  const { admin, server } = web.team;
  const stored = async () => (await readEnvironments(server, server.db)).get('cloud')!.definition;
  const key = 'planted\nkey';
  const page = await web.open('/admin/environments', 'ada');
  await press(page, 'New environment');
  await pick(page, 'Stacks that may use it', 'every stack of shop');
  await press(page, 'Add a setting');
  await press(page, 'Add a variable');
  await choose(page, { 'Kind of setting 1': 'Number', 'Kind of variable 1': 'Secret' });
  await fill(page, { Name: 'cloud', 'Name of setting 1': 'size', 'Value of setting 1': '1,5' });
  await fill(page, { 'Name of variable 1': 'KEY', 'Value of variable 1': key });
  await press(page, 'Save');
  await see(page, 'The value of size is not a number');
  await check(page, 'admin-environment');
  await fill(page, { 'Value of setting 1': '2' });
  await web.expire('ada');
  await press(page, 'Save');
  await signInAgain(page);
  expect(await page.evaluate('JSON.stringify([sessionStorage, localStorage, location])')).not.toContain('planted');
  await submit(page);
  const first = {
    stacks: ['shop/*'],
    config: { size: { value: 2 } },
    variables: { KEY: { value: key, secret: true } },
  };
  expect(await stored()).toMatchObject(first);

  await press(page, 'Edit: cloud');
  await fill(page, { Description: 'Mine' });
  const config = { size: { value: 3 }, nested: { value: { a: [1] } } };
  const identity = { aws: { role: 'arn:aws:iam::111111111111:role/deploy' } };
  const theirs = { config, identity, variables: { KEY: { value: 'newer', secret: true } } };
  await admin('PUT', '/api/environments/cloud', theirs);
  await press(page, 'Save');
  await press(page, 'Start again from their version');
  await fill(page, { Description: 'Ours' });
  await submit(page);
  expect(await stored()).toMatchObject({ ...theirs, description: 'Ours' });

  await go(page, 'Versions: cloud');
  await see(row(page, 'Version 2'), 'Setting size: 2 → 3');
  await press(page, 'Restore: Version 1');
  await press(page, 'Restore it');
  await see(row(page, 'Version 4'), 'In use');
  expect(await stored()).toMatchObject(first);
  expect((await admin.try('POST', '/api/environments/cloud/versions/2/restore', { version: 3 })).status).toBe(409);
  await check(page, 'admin-versions');

  await go(page, 'Policies');
  await press(page, 'New policy');
  await field(page, 'A rule of your own').check();
  await fill(page, { Name: 'backups', 'Must be true': 'resource.backups' });
  await press(page, 'Save');
  await see(page, 'Write ${resource.backups} instead');
  await field(page, 'Resources have tags').check();
  await field(page, 'Required tags').pressSequentially('owner,');
  await submit(page);
  const rule = { source: 'std:RequiredTags', config: { tags: ['owner'] }, level: 'block' };
  expect((await admin('GET', '/api/policies')).items[0].rule).toEqual(rule);
  await press(page, 'New policy');
  await fill(page, { Name: 'backups' });
  await press(page, 'Save');
  await see(page, 'This name is taken');
});

test("a project's administrator sets webhooks and schedules, and an approver approves a destroy", async () => {
  const { admin } = web.team;
  let status = 500;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void receiver.close());
  await once(receiver, 'listening');
  const page = await web.open('/admin/people', 'pia');
  await see(page, 'Your role does not allow this');
  const tabs = page.getByRole('navigation', { name: 'Administration' }).getByRole('link');
  expect(await tabs.allTextContents()).toEqual(['Roles', 'Catalogue', 'Schedules', 'Webhooks', 'Audit log']);

  await go(page, 'Webhooks');
  await press(page, 'New webhook');
  await fill(page, { Name: 'log', Address: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/planted` });
  await choose(page, { 'Send to': 'Another program' });
  await press(page, 'Save');
  expect(await shownOnce(page, 'Signing secret')).toMatch(/^whsec_/);
  await press(page, 'Send a test: log');
  await see(page, 'It was not delivered');
  await go(page, 'Deliveries: log');
  await see(row(page, 'Test message'), 'Failed');
  await check(page, 'admin-deliveries');
  status = 200;
  await press(page, 'Send again: Test message');
  await row(page, 'Test message').getByText('Delivered', { exact: true }).waitFor();

  await admin('PUT', '/api/projects/other/stacks/dev/schedules/hidden', { operation: 'drift', cron: '@daily' });
  await admin('PATCH', PROD, { requiresApproval: true });
  await admin('PUT', `${PROD}/schedules/check`, {
    operation: 'drift',
    cron: '30 6 * * MON-FRI',
    active: false,
    mark: 'code',
  });
  await go(page, 'Schedules');
  await see(page, 'Check for drift Monday to Friday at 06:30, UTC time');
  await see(row(page, 'shop/prod: check'), 'Managed as code');
  await press(page, 'New schedule');
  await choose(page, { Stack: 'shop/prod', 'What to do': 'Destroy', 'How often': 'Every month' });
  await choose(page, { Day: 'On the last day', 'Time zone': 'Europe/Berlin' });
  await fill(page, { Name: 'end', Time: '18:05' });
  await check(page, 'admin-schedule');
  await press(page, 'Save');
  await fill(page, { 'Type shop/prod to confirm': 'shop/prod' });
  await submit(page, 'Schedule the destroy');
  await see(row(page, 'shop/prod: end'), 'Needs approval');
  expect([await page.getByRole('group').count(), await page.getByRole('button', { name: 'Approve' }).count()]).toEqual([
    2, 0,
  ]);
  await press(page, 'Edit: shop/prod: check');
  await choose(page, { 'How often': 'Once' });
  await page.getByLabel('Date and time').fill('2099-01-31T18:00');
  await submit(page);
  const at = new Date('2099-01-31T18:00').toISOString();
  expect(await admin('GET', `${PROD}/schedules/check`)).toMatchObject({ at, status: 'paused' });
  await press(page, 'Delete: shop/prod: check');
  await press(page, 'Delete it');
  await see(page, 'The schedule check is deleted');

  const home = await web.open('/', 'abe');
  await see(home, 'Destroy on the last day of each month at 18:05, Europe/Berlin time');
  await check(home, 'admin-home');
  await press(home, 'Approve: shop/prod: end');
  await fill(home, { 'Type shop/prod to confirm': 'shop/prod' });
  await press(home, 'Approve, and lose the data');
  await go(home, 'Schedules');
  await see(home, 'approved by abe');
  expect(await admin('GET', `${PROD}/schedules/end`)).toMatchObject({ cron: '5 18 L * *', status: 'scheduled' });
});
