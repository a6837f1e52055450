import { expect, onTestFinished, test } from 'vitest';
import { startTestServer } from '../support/server.js';
import { COMMIT, sendZip, standInRunner, zipOf } from '../support/stand-in-runner.js';

test('asking again keeps the edit and its secrets, and carries over no consent and no trust', async () => {
  const team = await startTestServer();
  onTestFinished(() => team.stop());
  const { admin } = team;
  const url = '/api/projects/shop/stacks/prod';
  await admin('PUT', '/api/projects/shop', {});
  await admin('POST', '/api/projects/shop/stacks', { name: 'prod', requiresApproval: false });
  await admin('PUT', `${url}/deployment`, { git: { repository: 'https://git.example.com/shop.git', branch: 'main' } });
  await admin('PATCH', `${url}/settings`, { set: { old: { value: 1 } } });
  const [dan, vic] = [await team.person('dan', 'deployer', 'shop'), await team.person('vic', 'viewer', 'shop')];
  const runner = await standInRunner(team);
  const refusal = async (number: number, body = {}, who = dan) =>
    (await who.try('POST', `${url}/runs/${number}/repeat`, body)).body.error?.code;

  const settings = { set: { key: { value: 'a-secret-value', secret: true } }, remove: ['old'] };
  await dan('POST', `${url}/runs`, { work: { operation: 'preview' }, settings, allowDataLoss: true, message: 'Why' });
  expect(await refusal(1)).toBe('conflict');
  await runner.work();
  expect([await refusal(1, {}, vic), await refusal(1, {}, admin)]).toEqual(['forbidden', 'forbidden']);

  await admin('PATCH', `${url}/settings`, { set: { other: { value: 2 } } });
  const again = await dan('POST', `${url}/runs/1/repeat`, { deploy: true });
  expect(again).toMatchObject({ number: 2, operation: 'up', message: 'Why', source: { trusted: true } });
  expect([again.source.commit, JSON.stringify(again).includes('a-secret-value')]).toEqual([undefined, false]);
  const job = await runner.take();
  const given = (await job.api('GET', `${url}/context?secrets=true`)).settings;
  expect(Object.entries<any>(given).map(([name, { value, secret }]) => [name, value, secret])).toEqual([
    ['other', 2, false],
    ['key', 'a-secret-value', true],
  ]);
  await job.finish();
  expect((await dan('GET', `${url}/runs/2`)).status).toBe('waiting');

  await admin('PATCH', `${url}/settings`, { set: { key: { value: 'another-secret', secret: true } } });
  expect([await refusal(2), await refusal(2, { deploy: true })]).toEqual(['edited-meanwhile', 'invalid']);

  await dan('POST', `${url}/runs`, { work: { operation: 'preview' }, source: { branch: 'feature' } });
  await runner.work();
  expect(await refusal(3, { deploy: true })).toBe('untrusted-source');
  const { source } = await dan('POST', `${url}/runs/3/repeat`, {});
  expect(source).toMatchObject({ branch: 'feature', commit: COMMIT, trusted: false });
  await runner.work();

  // Anyone may repeat a run of the stack's own branch, but an administrator must not lend their trust to an upload.
  const { digest } = (await sendZip(`${team.url}${url}/sources`, dan.token, 'POST', zipOf({ 'drystone.yaml': '' })))
    .body;
  for (const source of [{ upload: digest }, undefined]) {
    await dan('POST', `${url}/runs`, { work: { operation: 'preview' }, source });
    await runner.work();
  }
  expect((await admin('GET', `${url}/runs/5`)).repeatable).toBe(false);
  expect([await refusal(5, {}, admin), await refusal(5), await refusal(6, {}, admin)]).toEqual([
    'forbidden',
    undefined,
    undefined,
  ]);
});
