import { afterAll, beforeAll, expect, test } from 'vitest';
import { tendLivePlans } from '../../src/server/live/live-jobs.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { COMMIT, resultOf, standInRunner } from '../support/stand-in-runner.js';

const GIT = { git: { repository: 'https://git.example.com/shop.git', branch: 'main' } };
const MINUTE = 60_000;

let team: TestServer;
/** The runners call a second server, except on SQLite, where two connections in one process block each other. */
let other: TestServer;
let runner: Awaited<ReturnType<typeof standInRunner>>;
let liveRunner: typeof runner;
let ahead = 0;

beforeAll(async () => {
  const clock = () => Date.now() + ahead;
  team = await startTestServer({ clock, leaseSeconds: 86_400 });
  other = team.options.database ? await startTestServer(team.options) : team;
  await team.admin('PUT', '/api/projects/shop', {});
  [runner, liveRunner] = [await standInRunner(other), await standInRunner(other, { live: true })];
});
afterAll(async () => {
  if (other !== team) await other.stop();
  await team.stop();
});

async function newStack(name: string, deployment: object = GIT) {
  await team.admin('POST', '/api/projects/shop/stacks', { name, sandbox: true });
  const url = `/api/projects/shop/stacks/${name}`;
  await team.admin('PUT', `${url}/deployment`, deployment);
  return url;
}

/** Does what a live job does for one draft. */
async function planNext(job: Awaited<ReturnType<typeof runner.take>>, url: string) {
  const { draft } = await job.api('GET', `${url}/job/draft`);
  const { settings } = await job.api('GET', `${url}/context?secrets=true`);
  await job.api('POST', `${url}/job/live`, { tag: draft.tag, report: resultOf(job).report, diagnostics: [] });
  return { ...draft, settings };
}

test('a draft is planned beside the queue, and a run must repeat its plan', async () => {
  const url = await newStack('dev');
  const [rita, vic] = [await team.person('rita', 'requester', 'shop'), await team.person('vic', 'viewer', 'shop')];
  const live = async () => (await rita('GET', `${url}/live`)).live;
  await team.admin('PATCH', `${url}/settings`, { set: { old: { value: 1 }, kept: { value: 2 } } });
  const edit = { set: { size: { value: 3 }, key: { value: 'typed-secret', secret: true } }, remove: ['old'] };
  expect((await vic.try('PUT', `${url}/live`, edit)).status).toBe(403);
  expect((await rita.try('PUT', `${url}/live`, { set: { key: { secret: true } } })).status).toBe(400);
  await rita('PUT', `${url}/live`, edit);
  expect(await live()).toMatchObject({ status: 'starting', needsApproval: false });
  expect((await team.admin.try('GET', `${url}/live`)).status).toBe(404);

  expect(await runner.claim()).toBeUndefined();
  const job = await liveRunner.take();
  expect(job).toMatchObject({ phase: 'live', trusted: true, source: { kind: 'git', branch: 'main' } });
  expect((await job.api.try('PUT', `${url}/file?path=journal/000000000001.log`, { content: '' })).status).toBe(403);
  const first = await planNext(job, url);
  expect(Object.keys(first.settings)).toEqual(['kept', 'size', 'key']);
  expect(first.settings.key).toMatchObject({ value: 'typed-secret', secret: true });
  const shown = await live();
  expect(shown).toMatchObject({ status: 'current', result: { report: { summary: { create: 1 } } } });
  expect(await rita('GET', `${url}/live?after=${encodeURIComponent(shown.tag)}`)).toEqual({});

  // A new draft, or a change to the stack, takes the plan away at once.
  const ask = ({ draft, result }: any) => rita.try('POST', `${url}/live/run`, { draft, digest: result.digest });
  await job.api('POST', `${url}/job/live`, { outline: { config: { key: { secret: true } }, values: {} } });
  await rita('PUT', `${url}/live`, { ...edit, set: { ...edit.set, key: { value: 'typed-secret' } } });
  expect(await live()).not.toHaveProperty('result');
  expect((await planNext(job, url)).seed).toBe(first.seed);
  expect((await ask(shown)).body.error.code).toBe('plan-outdated');
  const second = await live();
  await team.admin('PATCH', `${url}/settings`, { set: { kept: { value: 5 } } });
  expect(await live()).toMatchObject({ status: 'planning' });
  expect((await ask(second)).body.error.code).toBe('plan-outdated');
  const third = await planNext(job, url);
  expect(third.settings.kept.value).toBe(5);
  expect(third.seed).not.toBe(first.seed);

  const stored = await Promise.all(
    (['live_plans', 'live_results', 'audit'] as const).map((table) =>
      team.server.db.selectFrom(table).selectAll().execute(),
    ),
  );
  expect(JSON.stringify([stored, await live(), team.log])).not.toContain('typed-secret');
  expect(JSON.stringify(stored).match(/"action":"secrets\.read"/g)).toHaveLength(1);

  // The first run finds another plan, and the live plan starts afresh.
  await ask(await live());
  const differing = await runner.work({ changes: [{ address: 'table', action: 'delete', diff: [] }] });
  expect(differing.seed).toBe(third.seed);
  expect(await rita('GET', `${url}/runs/1`)).toMatchObject({
    status: 'outdated',
    reason: expect.stringContaining('differs from the one that rita saw'),
  });
  expect((await live()).status).toBe('starting');
  await tendLivePlans(team.server);
  expect(await liveRunner.api('POST', `${job.url}/heartbeat`, {})).toEqual({ cancel: true });
  expect((await job.api.try('GET', `${url}/job/draft`)).status).toBe(409);
  await job.end();
  await planNext(await liveRunner.take(), url);

  // The same plan is asked for twice. Its names may be used only once.
  const current = await live();
  await ask(current);
  await ask(current);
  await runner.work();
  const apply = await runner.take();
  expect(await live()).toMatchObject({ status: 'waiting', reason: 'Run 2 is changing the stack now.' });
  await apply.finish();
  expect(await runner.claim()).toBeUndefined();
  expect((await rita('GET', `${url}/runs`)).items.map(({ status }: any) => status)).toEqual([
    'outdated',
    'done',
    'outdated',
  ]);
  expect((await rita('GET', `${url}/settings`)).values).toEqual({
    kept: { value: 5 },
    size: { value: 3 },
    key: { secret: true },
  });

  // A push to the branch takes the plan away, though it starts no run.
  await rita('PUT', `${url}/live`, { restart: true });
  await planNext(await liveRunner.take(), url);
  expect((await live()).status).toBe('current');
  const { url: address, secret } = await team.admin('PUT', `${url}/push-secret`, {});
  const push = { ref: 'refs/heads/main', after: COMMIT, repository: { git_http_url: GIT.git.repository } };
  const headers = { 'x-gitlab-event': 'Push Hook', 'x-gitlab-token': secret, 'content-type': 'application/json' };
  expect((await fetch(address, { method: 'POST', headers, body: JSON.stringify(push) })).status).toBe(200);
  expect((await live()).status).toBe('starting');
  await rita('DELETE', `${url}/live`);
});

test('live plans are few, and end when they fail, are idle or are left', async () => {
  const eve = await team.person('eve', 'requester', 'shop');
  expect((await eve.try('PUT', `${await newStack('empty', {})}/live`, {})).body.error.message).toContain(
    'no such program',
  );
  const urls = [];
  for (const name of ['a', 'b', 'c', 'd', 'e']) urls.push(`${await newStack(name)}/live`);
  const statuses = [];
  for (const url of urls) statuses.push((await eve.try('PUT', url, {})).status);
  expect(statuses).toEqual([200, 200, 200, 200, 429]);

  const job = await liveRunner.take();
  const failed = `/api/projects/shop/stacks/${job.stack}/live`;
  await job.end([{ severity: 'error', code: 'git-error', message: 'no such branch' }]);
  expect((await eve('GET', failed)).live).toMatchObject({ status: 'stopped', failure: [{ code: 'git-error' }] });
  await eve('PUT', failed, {});
  expect((await eve('GET', failed)).live.status).toBe('starting');

  for (let minutes = 0; minutes < 11; minutes++) {
    ahead += MINUTE;
    await eve('GET', failed);
  }
  await tendLivePlans(team.server);
  expect((await eve('GET', failed)).live).toMatchObject({
    status: 'stopped',
    reason: expect.stringContaining('without an edit'),
  });
  expect(await team.server.db.selectFrom('live_plans').select('editor').execute()).toHaveLength(1);
  expect(await liveRunner.claim()).toBeUndefined();
});
