import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { backUp, restoreBackup } from '../../src/server/index.js';
import { tempFolder } from './folder.js';
import { apiClient, startTestServer, type TestServer } from './server.js';
import { standInRunner } from './stand-in-runner.js';

const STACKS = '/api/projects/shop/stacks';
const UP = { work: { operation: 'up' } };

async function serve(options: Parameters<typeof startTestServer>[0]) {
  const team = await startTestServer(options);
  onTestFinished(team.stop);
  return team;
}

/** Leaves an apply under way, a run behind it, and a run that is approved. */
async function getBusy(team: TestServer) {
  const { admin } = team;
  await admin('PUT', '/api/projects/shop', { description: 'Grüße 🪨\u2028"quoted"\n' });
  const runner = await standInRunner(team);
  for (const name of ['prod', 'qa']) {
    await admin('POST', STACKS, { name, requiresApproval: false });
    const git = { repository: 'https://git.example.com/shop.git', branch: 'main' };
    await admin('PUT', `${STACKS}/${name}/deployment`, { git });
  }
  await admin('PATCH', `${STACKS}/prod/settings`, { set: { password: { value: 'planted', secret: true } } });
  for (const operation of ['drift', 'up', 'destroy']) {
    await admin('PUT', `${STACKS}/prod/schedules/${operation}`, { operation, at: '2999-01-01T00:00:00Z' });
  }
  await admin('POST', `${STACKS}/prod/runs`, UP);
  await runner.work();
  const job = await runner.take();
  await job.api('PUT', `${STACKS}/prod/file?path=locks/1.json`, { content: '{}' });
  await admin('POST', `${STACKS}/prod/runs`, UP);
  await admin('POST', `${STACKS}/qa/runs`, UP);
  await runner.work();
  return job;
}

/** Backs up a server that is being written to, and restores it. Undefined stands for SQLite. */
export async function checkBackup(from: string | undefined, to: string | undefined) {
  const first = await serve({ database: from });
  const job = await getBusy(first);
  const key = await first.admin('POST', `${STACKS}/prod/keys`, {});
  for (let n = 0; n < 9; n++) await job.api('PUT', `${STACKS}/prod/file?path=history/${n}.log`, { content: `${n}` });

  const file = join(tempFolder(), 'backup');
  let made = false;
  const making = backUp(first.options, file).finally(() => (made = true));
  for (let n = 0; !made; n++) await first.admin('POST', STACKS, { name: `new${n}` });
  await making;
  await expect(backUp(first.options, file)).rejects.toThrow('exists already');
  await expect(restoreBackup(first.options, file)).rejects.toThrow('a restore never overwrites');

  const options = { ...first.options, data: tempFolder(), database: to };
  await expect(restoreBackup(options, file)).rejects.toThrow('the master key is missing');
  const env = { DRYSTONE_MASTER_KEY: Buffer.alloc(32).toString('base64') };
  await expect(restoreBackup({ ...options, env }, file)).rejects.toThrow('the master key is not the one');
  copyFileSync(join(first.options.data, 'master.key'), join(options.data, 'master.key'));
  const restored = await restoreBackup(options, file);
  expect(restored.endedRuns).toEqual(['shop/prod run 1', 'shop/prod run 2', 'shop/qa run 1']);
  expect(restored.pausedSchedules.toSorted()).toEqual(['shop/prod destroy', 'shop/prod up']);

  const second = await serve({ data: options.data, database: to });
  const admin = apiClient(second.url, first.admin.token);
  for (const path of ['/api/projects/shop/stacks/prod/context?secrets=true', `${STACKS}/prod/files?path=history/`]) {
    expect(await admin('GET', path)).toEqual(await first.admin('GET', path));
  }
  expect((await admin('GET', '/api/projects')).items[0].description).toBe('Grüße 🪨\u2028"quoted"\n');
  expect(await admin('POST', `${STACKS}/prod/keys/unwrap`, { wrapped: key.wrapped })).toEqual({
    material: key.material,
  });
  // A stack and its audit row are written together, so a backup of one moment has both or neither.
  const stacks = (await admin('GET', '/api/stacks?limit=1000')).items;
  expect((await admin('GET', '/api/audit?action=stack.create&limit=1000')).items).toHaveLength(stacks.length);

  expect(await admin('GET', `${STACKS}/qa/runs/1`)).toMatchObject({ status: 'interrupted', plan: { report: {} } });
  expect(await (await standInRunner(second)).claim()).toBeUndefined();
  expect((await apiClient(second.url, job.token).try('GET', '/api/me')).status).toBe(401);
  expect((await admin.try('GET', `${STACKS}/prod/files?path=locks/`)).text).not.toContain('1.json');
  const due = second.server.db.selectFrom('schedules').select('name').where('next_at', 'is not', null);
  expect(await due.execute()).toEqual([{ name: 'drift' }]);
  expect(await admin('POST', `${STACKS}/prod/runs`, UP)).toMatchObject({ number: 3 });
  return { file, options };
}
