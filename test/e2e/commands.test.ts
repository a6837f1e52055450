import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';

test('from an empty folder to a deployment and a clean destroy', async () => {
  const dir = tempFolder();
  const run = (...args: string[]) => runCli(dir, args);
  expect((await run('new', '--name', 'shop')).status).toBe(0);
  expect(await run('up')).toMatchObject({ status: 1, stderr: expect.stringContaining('--yes') });

  const up = await run('up', '--yes');
  expect(up.status).toBe(0);
  expect(up.stdout).toMatch(
    /shop \/ dev.*sandbox[^]*\+ +create +tables\[orders\] +aws:dynamodb:Table[^]*2 to create[^]*shop-dev-orders/i,
  );
  expect((await run('output', '--json')).json).toEqual({ tableNames: ['shop-dev-orders', 'shop-dev-customers'] });
  expect((await run('eval', 'tables.orders.name')).stdout).toBe('shop-dev-orders\n');
  expect((await run('state', 'list', '--json')).json).toContainEqual({
    address: 'tables[orders]',
    type: 'aws:dynamodb:Table',
    id: 'shop-dev-orders',
  });

  await run('config', 'set', 'tables', '[orders]');
  expect(await run('preview', '--expect-no-changes')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('DELETES ITS DATA'),
  });
  const refused = await run('up', '--yes', '--json');
  expect([refused.status, refused.json]).toMatchObject([
    1,
    { stack: 'dev', summary: { delete: 1, unchanged: 1 }, diagnostics: [{ code: 'data-loss' }] },
  ]);

  const { status, events } = await run('destroy', '--yes', '--events');
  expect([status, events.filter(({ type }) => type === 'step-finished').length, events.at(-1)]).toMatchObject([
    0,
    2,
    { type: 'result' },
  ]);
});

test('bad input gets a located message, status 1, and no state', async () => {
  const program =
    'name: shop\nresources:\n  t:\n    type: aws:dynamodb:Table\n    properties:\n      partitonKey: { name: id, type: string }\n';
  const dir = tempFolder({ 'drystone.yaml': program, 'stacks/dev.yaml': 'sandbox: true' });
  const { status, stderr } = await runCli(dir, ['up', '--yes']);
  expect(stderr).toMatch(
    /^error: aws:dynamodb:Table has no property "partitonKey" +\[unknown-property\]\n\n {2}drystone.yaml:6:7\n/,
  );
  expect(stderr).toMatch(/\| {7}\^{11}\n {2}Did you mean "partitionKey"\?/);
  expect([status, stderr.includes('    at '), existsSync(join(dir, '.drystone'))]).toEqual([1, false, false]);
});

test('a secret comes from standard input, and shows only on request', async () => {
  const dir = tempFolder({
    'drystone.yaml':
      'name: shop\nconfig:\n  key: { type: string, secret: true }\noutputs:\n  url: https://x/${config.key}\n',
    'stacks/dev.yaml': '',
  });
  const results = [
    await runCli(dir, ['config', 'set', 'key'], { stdin: 'hunter2-hunter2\n' }),
    await runCli(dir, ['up', '--yes', '--events']),
  ];
  expect(JSON.stringify([results, readFiles(dir)])).not.toContain('hunter2');
  expect((await runCli(dir, ['output', '--json'])).json).toEqual({ url: '[secret]' });
  expect((await runCli(dir, ['output', 'url', '--show-secrets'])).stdout).toBe('https://x/hunter2-hunter2\n');
});

/** Its objects are files named by their mark. A create makes its file, and does not answer until `go` exists. */
const SLOW = {
  'stacks/dev.yaml': '',
  'cloud/.keep': '',
  'drystone.yaml':
    'name: shop\nproviders: { slow: { source: ./slow.js } }\nresources:\n  a: { type: "slow:Thing" }\n  b: { type: "slow:Thing", options: { dependsOn: [a] } }\n',
  'slow.js': `
    import fs from 'node:fs';
    const found = (mark) => (fs.existsSync('cloud/' + mark) ? { id: mark, inputs: {}, outputs: {} } : undefined);
    export default { resources: { Thing: {
      inputs: {},
      async create({ mark }) {
        fs.writeFileSync('cloud/' + mark, '', { flag: 'wx' });
        while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
        return { id: mark };
      },
      find: ({ mark }) => found(mark),
      read: ({ id }) => found(id),
      delete: ({ id }) => fs.rmSync('cloud/' + id),
    } } };`,
};
const objectsIn = (dir: string) =>
  readdirSync(join(dir, 'cloud'))
    .filter((name) => name !== '.keep')
    .sort();

async function upUntilTheFirstEffect() {
  const dir = tempFolder(SLOW);
  const running = spawnCli(dir, ['up', '--yes']);
  while (objectsIn(dir).length === 0 && running.child.exitCode === null) await sleep(10);
  return { dir, ...running };
}

async function expectOneRerunToFinish(dir: string, created: number) {
  writeFiles(dir, { go: '' });
  expect((await runCli(dir, ['up', '--yes', '--json'])).json).toMatchObject({
    status: 'done',
    summary: { create: created },
  });
  const ids = (await runCli(dir, ['state', 'list', '--json'])).json.map(({ id }: { id: string }) => id);
  expect([ids.length, objectsIn(dir)]).toEqual([2, ids.sort()]);
}

test('after kill -9 between an effect and its answer, up leaves no stale lock, duplicate or orphan', async () => {
  const { dir, child, result } = await upUntilTheFirstEffect();
  child.kill('SIGKILL');
  await result;
  await expectOneRerunToFinish(dir, 1);
});

test('the first Ctrl-C drains and saves', async () => {
  const { dir, child, result, waitFor } = await upUntilTheFirstEffect();
  child.kill('SIGINT');
  await waitFor(/safely/i);
  writeFiles(dir, { go: '' });
  expect([(await result).status, objectsIn(dir).length]).toEqual([130, 1]);
  await expectOneRerunToFinish(dir, 1);
});

test('the second Ctrl-C exits at once, and the next run recovers', async () => {
  const { dir, child, result, waitFor } = await upUntilTheFirstEffect();
  child.kill('SIGINT');
  await waitFor(/safely/i);
  const insisting = setInterval(() => child.kill('SIGINT'), 200);
  expect((await result.finally(() => clearInterval(insisting))).status).toBe(130);
  await expectOneRerunToFinish(dir, 1);
});
