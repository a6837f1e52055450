// What each example of extending Drystone is meant to show.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openStack, runTests } from '../../src/index.js';
import { copyExample } from '../support/examples.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { runNode, withPackage } from '../support/with-package.js';

test('yaml-component: another team gets the same storage', async () => {
  const dir = copyExample('yaml-component');
  await (await openStack({ dir })).up();
  const more = await openStack({ dir, config: { teams: '[sales, support, legal]' } });
  expect(actionsOf(await more.preview())?.sort()).toEqual([
    'create storage[legal]/files/bucket',
    'create storage[legal]/files/policy',
    'create storage[legal]/tables[customers]',
  ]);
});

test('typescript-component: an edit to one row changes one item', async () => {
  const dir = copyExample('typescript-component');
  const stack = await openStack({ dir });
  expect((await stack.up()).outputs.rows).toBe(3);
  writeFiles(dir, { 'countries.csv': 'code,name,currency\nNO,Norway,NOK\nJP,Nippon,JPY\nFR,France,EUR\n' });
  expect(actionsOf(await stack.up())).toEqual(['update countries/rows[JP]']);
});

test('public-bucket-policy: a public bucket is refused, and nothing is made', async () => {
  const dir = copyExample('public-bucket-policy');
  const stack = await openStack({ dir, config: { public: true } });
  expect(codesOf(await failure(stack.up()))).toEqual(['policy-violation']);
  expect(await stack.state.list()).toEqual([]);
  expect((await runTests({ dir })).tests).toMatchObject([{ passed: true }, { passed: true }]);
});

test('stack-outputs: the app gets the bucket, and the key as a secret', async () => {
  const dir = copyExample('stack-outputs');
  const platform = await openStack({ dir: join(dir, 'platform') });
  const app = await openStack({ dir: join(dir, 'app') });
  const { outputs } = await platform.up({ showSecrets: true });
  expect((await app.up()).outputs).toEqual({ bucket: outputs.bucket, signingKey: '[secret]' });
  expect(await app.outputs({ showSecrets: true })).toEqual(outputs);
  expect(Object.values(readFiles(dir)).join()).not.toContain(outputs.signingKey);
  expect([(await app.destroy()).summary.delete, (await platform.destroy()).summary.delete]).toEqual([1, 3]);
});

test('rest-provider: links are made, mended, changed, imported and deleted', async () => {
  const dir = copyExample('rest-provider');
  expect(readFileSync(join(dir, 'providers/links.ts'), 'utf8').split('\n').length).toBeLessThan(80);
  const service = spawn(process.execPath, ['service.mjs', '0'], { cwd: dir });
  onTestFinished(() => void service.kill());
  const url = String((await once(service.stdout, 'data'))[0]).trim();
  const call = (slug: string, init?: RequestInit) => fetch(`${url}/links/${slug}`, init);

  const stack = await openStack({ dir, stack: 'prod', config: { url } });
  expect((await stack.up()).outputs.urls).toEqual([
    'https://go.example.com/handbook',
    'https://go.example.com/holidays',
  ]);
  await call('handbook', { method: 'DELETE' });
  await call('holidays', { method: 'PUT', body: '{ "target": "elsewhere" }' });
  expect((await stack.drift()).drift.map(({ kind }) => kind)).toEqual(['deleted', 'changed']);
  expect(actionsOf(await stack.up())).toEqual(['create links[handbook]', 'update links[holidays]']);
  expect(await (await call('holidays')).json()).toMatchObject({ target: 'https://example.com/calendar' });
  await stack.destroy();
  expect((await call('handbook')).status).toBe(404);

  await call('theirs', { method: 'POST', body: '{ "target": "there" }' });
  const taking = await openStack({ dir, stack: 'prod', config: { url, links: { theirs: 'there' } } });
  expect(codesOf(await failure(taking.up()))).toContain('already-exists');
  const program = readFileSync(join(dir, 'drystone.yaml'), 'utf8');
  writeFiles(dir, { 'drystone.yaml': program.replace('type: go:Link', '$&\n    options: { import: theirs }') });
  expect(actionsOf(await taking.up())).toEqual(['import links[theirs]']);
});

test('self-service: a team gets its workspace, and gives it back', { timeout: 300_000 }, async () => {
  const dir = withPackage(copyExample('self-service'));
  const made = await runNode(dir, 'workspace.mjs', 'create', 'sales');
  expect(made.stderr).toContain('create files/bucket');
  expect(JSON.parse(made.stdout)).toEqual({
    bucket: expect.stringContaining('sales'),
    table: expect.stringContaining('sales'),
  });
  const removed = await runNode(dir, 'workspace.mjs', 'remove', 'sales');
  expect([removed.status, removed.stderr.match(/^delete /gm)?.length]).toEqual([0, 3]);
  expect(await runNode(dir, 'workspace.mjs', 'create', 'no good')).toMatchObject({
    status: 1,
    stderr: expect.not.stringContaining('    at '),
  });
});
