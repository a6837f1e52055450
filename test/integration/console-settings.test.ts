import type { Page } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { check, signInAgain, useConsole } from '../support/console.js';
import { gitHost, LOGIN } from '../support/git-host.js';
import { SOON, STACKS } from '../support/remote.js';
import { sendZip, zipOf } from '../support/stand-in-runner.js';

const web = useConsole({ runner: true, allowNetwork: ['localhost'] });
const API = `${STACKS}/dev`;
const SETTINGS = '/projects/shop/stacks/dev/settings';
const SECRET = 'first line of the key\nsecond line of the key';
const TEXT = '${1 + 1} <b>x</b>';

const program = (extra = '') => `
name: shop
config:
  owner: { type: string, pattern: '^[a-z]+$', message: use only small letters, description: The team that looks after it }
  copies: { type: integer, default: 1, min: 1, max: 5, description: How many queues take orders }
  orderKey: { default: id, allowed: [id, number] }
  backups: { default: false }
  note: { type: string, optional: true }
  regions: { items: string, default: [north] }
  labels: { values: string, default: { cost: shop } }
  limits: { fields: { low: { default: 1 }, high: { type: number, optional: true } }, default: {} }
  apiKey: { type: string, secret: true, optional: true }
providers:
  aws: { config: { region: eu-west-1 } }
resources:
  orders:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: '\${config.orderKey}', type: string }
      tags: { owner: '\${config.owner}', copies: '\${$string(config.copies)}' }
  chosen:
    type: core:Value
    properties:
      input: { table: '\${orders.name}', note: '\${config.note ?? 0}', key: '\${config.apiKey ?? 0}', rest: '\${[config.backups, config.regions, config.labels, config.limits]}' }
${extra}
outputs:
  owner: \${config.owner}
  note: \${config.note ?? ''}
`;

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const panel = (page: Page) => page.getByRole('region', { name: 'What would change' });
const planIs = (page: Page, label: string) =>
  vi.waitFor(async () => expect(await panel(page).innerText()).toContain(label), { ...SOON, timeout: 15_000 });
const planShows = (page: Page, text: string) =>
  page.getByRole('group', { name: 'The plan', exact: true }).getByText(text).first().waitFor();
const runIs = (number: number, status: string, api = API) =>
  vi.waitFor(
    async () => {
      const run = await web.team.admin('GET', `${api}/runs/${number}`);
      expect(run.status, JSON.stringify([run.reason, run.plan?.diagnostics])).toBe(status);
      return run;
    },
    { ...SOON, timeout: 60_000 },
  );

test('a requester fills in a stack that has never run, and gets exactly the plan that was on the screen', async () => {
  const { admin } = web.team;
  const { repository, commit } = await gitHost();
  commit('main', { 'drystone.yaml': program(), 'stacks/dev.yaml': 'config: { copies: 2 }\n' });
  await admin('PUT', '/api/projects/shop', {});
  await admin('POST', STACKS, { name: 'dev', sandbox: true, requiresApproval: true });
  await admin('PUT', `${API}/deployment`, { git: { repository, branch: 'main', credentials: LOGIN } });
  const [ada] = await Promise.all([
    web.person('ada', 'approver'),
    web.person('rita', 'requester'),
    web.team.person('vic', 'viewer'),
  ]);
  const page = await web.open(SETTINGS, 'rita');
  const answers: Promise<string>[] = [];
  page.on(
    'response',
    (response) => void (response.url().includes('/api/') && answers.push(response.text().catch(() => ''))),
  );

  await page.getByText('From the file stacks/dev.yaml.').waitFor();
  await field(page, 'Owner').fill('Sales');
  await field(page, 'Copies').fill('9');
  await page.getByText('Use only small letters.').waitFor();
  await page.getByText('It must be from 1 to 5.').waitFor();
  expect(await button(page, 'Ask for approval').isDisabled()).toBe(true);
  await check(page, 'settings-errors');

  await field(page, 'Owner').fill('sales');
  await field(page, 'Copies').fill('3');
  await field(page, 'Backups').press('Space');
  await field(page, 'Note').fill(TEXT);
  await button(page, 'Add to Regions').click();
  await field(page, 'Regions 2').fill('south');
  await field(page, 'Name of a new entry in Labels').fill('floor');
  await page.keyboard.press('Enter');
  await field(page, 'floor').fill('2');
  await field(page, 'High').fill('1.5');
  await page.reload();
  await field(page, 'Api key').fill(SECRET);
  await planIs(page, 'Up to date');
  expect(await page.evaluate('JSON.stringify([sessionStorage, localStorage])')).not.toContain('line of the key');

  // The sign-in ends, and the plan says that it is not that of the form.
  await web.expire('rita');
  await field(page, 'Owner').fill('support');
  await page.getByRole('group', { name: 'An earlier plan, which is out of date' }).waitFor();
  await signInAgain(page);
  await planShows(page, 'support');

  // The branch moves behind the live plan's back, so the run stops, and the form keeps the edits.
  commit('main', { 'drystone.yaml': program('  surprise: { type: core:Value, properties: { input: 1 } }') });
  await field(page, 'Reason').fill('Open the shop');
  await button(page, 'Ask for approval').click();
  await page.waitForURL('**/runs/1');
  await runIs(1, 'outdated');
  await page.goBack();
  await page.getByText('Its plan differs from the one that rita saw').waitFor();
  await planShows(page, 'surprise');
  await field(page, 'Reason').fill('Open the shop');
  await check(page, 'settings-plan');
  const { report: seen } = (await (await page.request.get(`${API}/live`)).json()).live.result;
  await button(page, 'Ask for approval').click();
  await page.waitForURL('**/runs/2');
  const { digest, plan } = await runIs(2, 'waiting');
  expect(plan.report.changes).toEqual(seen.changes);
  await page.goBack();
  await ada('POST', `${API}/runs/2/approve`, { digest });
  expect((await runIs(2, 'done')).result.report.outputs.note).toBe(TEXT);
  expect((await admin('GET', `${API}/settings`)).values).toEqual({
    owner: { value: 'support' },
    copies: { value: 3 },
    backups: { value: true },
    note: { value: TEXT },
    regions: { value: ['north', 'south'] },
    labels: { value: { cost: 'shop', floor: '2' } },
    limits: { value: { low: 1, high: 1.5 } },
    apiKey: { secret: true },
  });
  await page.getByText('A secret is never shown again.').waitFor();
  expect(await field(page, 'Api key').inputValue()).toBe('');

  // Someone else changes two settings, one of which is being edited here.
  await field(page, 'Owner').fill('mine');
  await field(page, 'Order key').selectOption('number');
  await button(page, 'Go back to the file stacks/dev.yaml (2): Copies').click();
  await ada('PATCH', `${API}/settings`, {
    set: { owner: { value: 'theirs' }, note: { value: 'hers' } },
    message: 'New team',
  });
  await page.getByText('ada changed Owner while you were editing').waitFor();
  await planShows(page, 'hers');
  expect(await button(page, 'Ask for approval').isDisabled()).toBe(true);
  await check(page, 'settings-conflict');
  await button(page, 'Keep mine').click();
  await field(page, 'Reason').fill('Another key');
  await button(page, 'Ask for approval').click();
  await page.waitForURL('**/runs/3');
  const third = await runIs(3, 'waiting');
  expect(third.dataLoss).toEqual(['orders']);
  expect(third.settings).toMatchObject({ owner: { after: { value: 'mine' } }, note: { after: { value: 'hers' } } });
  expect(third.settings.copies).toEqual({ before: { value: 3 } });
  expect([...(await Promise.all(answers)), ...web.team.log].join()).not.toContain('line of the key');

  const viewer = await web.open(SETTINGS, 'vic');
  await viewer.getByText('support → theirs').waitFor();
  expect(await viewer.getByRole('textbox').count()).toBe(0);
  await check(viewer, 'settings-viewer');

  await page.goBack();
  await button(page, 'Use these values: version 1').click();
  await button(page, 'Replace them').click();
  expect([await field(page, 'Owner').inputValue(), await field(page, 'Order key').inputValue()]).toEqual([
    'support',
    '0',
  ]);
}, 300_000);

test('a deployer deploys a real stack with the keyboard, and two windows do not mix their plans', async () => {
  const { admin, url } = web.team;
  const api = `${STACKS}/prod`;
  const files = {
    'drystone.yaml':
      'name: shop\nconfig: { size: { default: 20 } }\nresources:\n  key: { type: random:String, properties: { length: "${config.size}" } }\n',
  };
  await admin('PUT', '/api/projects/shop', {});
  await admin('POST', STACKS, { name: 'prod', requiresApproval: false });
  await web.team.person('dan', 'deployer');
  const page = await web.open('/projects/shop/stacks/prod/settings', 'dan');
  await planIs(page, 'The server has no such program');
  await check(page, 'settings-no-program');

  const { body } = await sendZip(`${url}${api}/sources`, admin.token, 'POST', zipOf(files));
  await admin('POST', `${api}/runs`, { work: { operation: 'up' }, source: { upload: body.digest } });
  await runIs(1, 'done', api);
  await button(page, 'Plan again').click();
  await field(page, 'Size').fill('-4');
  await planIs(page, 'Cannot be deployed');
  await check(page, 'settings-refused');
  await field(page, 'Size').fill('24');
  await planIs(page, 'Up to date');

  const second = await web.open('/projects/shop/stacks/prod/settings', 'dan');
  await planIs(page, 'open in another window');
  expect(await button(page, 'Deploy').isDisabled()).toBe(true);
  await second.close();
  await button(page, 'Plan again').click();
  await planIs(page, 'Up to date');
  await field(page, 'Reason (optional)').press('Enter');
  await button(page, 'Deploy now').press('Enter');
  await page.waitForURL('**/runs/2');
  expect((await runIs(2, 'done', api)).summary).toMatchObject({ replace: 1 });
  expect((await admin('GET', `${api}/settings`)).values).toEqual({ size: { value: 24 } });
});
