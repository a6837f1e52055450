import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkBackup } from '../support/backup.js';
import { tempFolder } from '../support/folder.js';
import { startPostgres } from '../support/postgres.js';
import { newDatabase, startTestServer } from '../support/server.js';
import { standInRunner } from '../support/stand-in-runner.js';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

test("the server's tests pass on PostgreSQL", { timeout: 1_800_000 }, async () => {
  const words = ['node_modules/vitest/vitest.mjs', 'run', '--project=unit', '--project=mocking', 'test/server/'];
  const env = { ...process.env, TEST_POSTGRES: postgres.url, NO_COLOR: '1' };
  const ran = await promisify(execFile)(process.execPath, words, { env, maxBuffer: 2 ** 26 }).catch((thrown) => thrown);
  expect(ran.code ?? 0, ran.stdout + ran.stderr).toBe(0);
  expect((await postgres.query("select 1 from pg_database where datname like 'test_%'")).length).toBeGreaterThan(10);
});

test('a backup moves a server from SQLite to PostgreSQL, and back', async () => {
  await checkBackup(undefined, await newDatabase(postgres.url));
  await checkBackup(await newDatabase(postgres.url), undefined);
});

test('two servers on one database never run a stack twice at once, and run each job once', async () => {
  const shared = { data: tempFolder(), database: await newDatabase(postgres.url) };
  const teams = await Promise.all([startTestServer(shared), startTestServer(shared)]);
  for (const { stop } of teams) onTestFinished(stop);
  const [{ admin }] = teams;
  const stacks = ['a', 'b', 'c'];
  const urlOf = (stack: string) => `/api/projects/shop/stacks/${stack}`;
  await admin('PUT', '/api/projects/shop', {});
  for (const name of stacks) {
    await admin('POST', '/api/projects/shop/stacks', { name, requiresApproval: false });
    const git = { repository: 'https://git.example.com/shop.git', branch: 'main' };
    await admin('PUT', `${urlOf(name)}/deployment`, { git });
  }
  const asks = [...teams, ...teams].flatMap((team) => stacks.map((stack) => [team, stack] as const));
  await Promise.all(
    asks.map(([team, stack]) => team.admin('POST', `${urlOf(stack)}/runs`, { work: { operation: 'up' } })),
  );

  const [busy, overlaps, done] = [new Set<string>(), [] as string[], [] as string[]];
  const used = new Set<string>();
  const workers = [...teams, ...teams, ...teams, ...teams].map(async (team) => {
    const runner = await standInRunner(team);
    while (done.length < 2 * asks.length) {
      const job = await runner.claim(0.2);
      if (!job) continue;
      if (busy.has(job.stack)) overlaps.push(job.stack);
      busy.add(job.stack);
      used.add(team.url);
      await sleep(30);
      busy.delete(job.stack);
      await job.finish();
      done.push(job.id);
    }
  });
  await Promise.all(workers);
  expect(overlaps).toEqual([]);
  expect([new Set(done).size, used.size]).toEqual([2 * asks.length, 2]);
  for (const stack of stacks) {
    const applies = (await admin('GET', `${urlOf(stack)}/audit?action=run.apply`)).items;
    expect(applies.map(({ target }: any) => target)).toEqual(['4', '3', '2', '1']);
  }
  expect((await admin('GET', '/api/runs?status=done')).items).toHaveLength(asks.length);
});
