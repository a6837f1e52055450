// A real server, real runners under bubblewrap, and git's own HTTP backend on loopback.
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { fetchBranch } from '../../src/jobs/source/fetch-branch.js';
import { startServer } from '../../src/server/index.js';
import { condaEnvironment } from '../support/conda.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { gitHost, listen, LOGIN } from '../support/git-host.js';
import { remoteProject, settled, SOON, STACKS, startRunner } from '../support/remote.js';
import { startTestServer, type TestServer } from '../support/server.js';
import { openTerminal } from '../support/tmux.js';

let withBubblewrap: string;

beforeAll(async () => {
  withBubblewrap = `${process.env.PATH}${delimiter}${join(await condaEnvironment(), 'bin')}`;
});

async function addStack({ admin }: TestServer, name: string, options: object = { requiresApproval: false }) {
  await admin('PUT', '/api/projects/shop', {});
  await admin('POST', STACKS, { name, ...options });
}

test('git reaches only the address, the branch and the network that are allowed', async () => {
  const { repository, paths, commit } = await gitHost();
  const first = commit('main', { a: '1' });
  const newest = commit('main', { a: '2' });
  const other = commit('other', { a: '3' });
  const source = { kind: 'git', repository, branch: 'main', credentials: LOGIN, allowNetwork: ['localhost'] } as const;
  const fetch = (more: object) => fetchBranch({ ...source, ...more }, tempFolder(), process.env);

  await expect(fetch({ allowNetwork: [] })).rejects.toThrow('localhost is in a private network');
  await expect(fetch({ repository: `file://${tempFolder()}` })).rejects.toThrow('needs an https address');
  await expect(fetch({ repository: repository.replace('.git', 'moved') })).rejects.toThrow('git could not fetch');
  expect(paths).toEqual(['/moved/info/refs']);
  await expect(fetch({ credentials: undefined })).rejects.toThrow('git could not fetch');
  await expect(fetch({ commit: other })).rejects.toThrow('is not among the last 1000 of the branch main');
  expect((await fetch({})).commit).toBe(newest);
  expect((await fetch({ commit: first })).commit).toBe(first);
});

/** A function of the program that reports what its job can reach. */
const probe = (masterKey: string, caches: string, port: number) => `
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { defineFunction } from 'drystone';
const works = async (attempt) => { try { return (await attempt()) !== false; } catch { return false; } };
const tunnel = () => new Promise((resolve) =>
  request(process.env.HTTPS_PROXY, { method: 'CONNECT', path: '127.0.0.1:${port}' })
    .on('connect', ({ statusCode }) => resolve(statusCode === 200)).end());
const caches = ${JSON.stringify(caches)};
const own = caches + '/' + readdirSync(caches)[0];
const found = {
  masterKey: existsSync(${JSON.stringify(masterKey)}),
  password: JSON.stringify(process.env).includes('${btoa(`${LOGIN.user}:${LOGIN.password}`)}') || existsSync('source/.git'),
  caches: readdirSync(caches).length,
  kept: readdirSync(own).sort(),
  writesCache: await works(() => writeFileSync(own + '/packages/mark', '')),
  network: await works(() => fetch('http://127.0.0.1:${port}/probe')),
  tunnel: await works(tunnel),
};
export default defineFunction({ inputs: {}, run: () => found });
`;

test('a job from git is isolated, and that of another branch gets no key and no private network', async () => {
  const env = { ...process.env, PATH: withBubblewrap };
  const team = await startTestServer({ runner: true, env, allowNetwork: ['localhost'] });
  onTestFinished(team.stop);
  const { repository, port, commit } = await gitHost();
  const { run, header } = remoteProject(team, '');
  const program = (name: string) => `${header}resources:\n  ${name}: { type: random:Password }\n`;
  const { data } = team.options;
  const main = commit('main', { 'infra/drystone.yaml': program('key') });
  commit('probe', {
    'infra/drystone.yaml': `${header}functions: { probe: ./probe.mjs }\noutputs:\n  found: \${$probe()}\n`,
    'infra/probe.mjs': probe(join(data, 'master.key'), join(data, 'caches'), port),
  });
  commit('renamed', { 'infra/drystone.yaml': program('other') });
  const branches = { prod: 'main', open: 'probe', closed: 'main' };
  for (const [name, branch] of Object.entries(branches)) {
    await addStack(team, name);
    const git = { repository, branch, folder: 'infra', credentials: LOGIN };
    await team.admin('PUT', `${STACKS}/${name}/deployment`, { git });
  }

  // The server's own runner takes a requester's runs only because it is isolated.
  const rita = await team.person('rita', 'requester', 'shop');
  const [up, trusted, untrusted] = await Promise.all([
    run('up --remote --yes --branch main'),
    run('preview --remote --json --branch probe --stack open', rita),
    run('preview --remote --json --branch probe --stack closed', rita),
  ]);
  expect([up.status, up.stderr]).toEqual([0, expect.stringContaining('Run 1 of prod')]);
  expect((await settled(team, 'prod', 1)).source.commit).toBe(main);
  const sealed = { masterKey: false, password: false, caches: 1, writesCache: false, tunnel: false };
  expect(trusted.json.outputs?.found, trusted.stdout).toEqual({
    ...sealed,
    network: true,
    kept: ['packages', 'replies'],
  });
  expect(untrusted.json.outputs?.found, untrusted.stdout).toEqual({ ...sealed, network: false, kept: ['packages'] });
  expect(untrusted.json.diagnostics).toMatchObject([{ code: 'untrusted-preview' }]);

  const keyless = await run('preview --remote --branch renamed', rita);
  expect(keyless.stdout, keyless.stderr).toMatch(
    /no plan could be made[^]*not deployed: other [^]*in the program: key /,
  );
  expect(keyless.stderr).toContain('loss of data and policies were not checked');
  expect(team.log.join('')).not.toContain(LOGIN.password);
});

test.each(['isolated', 'not isolated'])('a job that is %s dies with its runner', async (how) => {
  const team = await startTestServer({ leaseSeconds: 4 });
  onTestFinished(team.stop);
  const held: ServerResponse[] = [];
  const port = await listen((_request, response) => held.push(response));
  const command = JSON.stringify([process.execPath, '-e', `fetch('http://127.0.0.1:${port}')`]);
  const { start } = remoteProject(
    team,
    `resources:\n  slow: { type: local:Command, properties: { create: ${command} } }\n`,
  );
  await addStack(team, 'prod');
  const temporary = tempFolder();
  // As on a system that lets no user make namespaces.
  const refusing = tempFolder({ bwrap: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(refusing, 'bwrap'), 0o755);
  const PATH = how === 'isolated' ? withBubblewrap : `${refusing}${delimiter}${process.env.PATH}`;
  const runner = await startRunner(team, [], { PATH, TMPDIR: temporary });
  await runner.waitFor(`Jobs are ${how}`);
  const up = start('up --remote --yes');
  await vi.waitFor(() => expect(held).toHaveLength(1), SOON);
  expect(readdirSync(temporary).filter((name) => name.startsWith('drystone-'))).toHaveLength(1);

  runner.child.kill('SIGKILL');
  await once(held[0]!, 'close');
  await vi.waitFor(() => expect(readdirSync(temporary).join()).not.toContain('drystone-'), SOON);
  const { status, stderr } = await up.result;
  expect([status, stderr]).toEqual([130, expect.stringContaining('the runner stopped answering')]);
});

test('a job outlasts a restart of the server, and Ctrl-C stops it after its running step', async () => {
  const data = tempFolder();
  const team = await startTestServer({ data });
  let stop = team.stop;
  onTestFinished(() => stop());
  const held: ServerResponse[] = [];
  const port = await listen((_request, response) => held.push(response));
  const step = (after: string) => ({
    type: 'local:Command',
    properties: {
      create: ['node', '-e', `fetch('http://127.0.0.1:${port}').then(() => console.log(process.env.REGION))`],
    },
    options: { dependsOn: after ? [after] : [] },
  });
  const resources = { one: step(''), two: step('one'), three: step('two') };
  const { start, run } = remoteProject(team, `resources: ${JSON.stringify(resources)}\n`);
  await addStack(team, 'prod');
  const up = start('up --remote --yes --json');
  await up.waitFor('Run 1 of prod');
  const runner = await startRunner(team, ['--once', '--pass-env', 'REGION'], { PATH: withBubblewrap, REGION: 'north' });
  await vi.waitFor(() => expect(held).toHaveLength(1), SOON);

  await team.stop();
  held[0]!.end();
  // Longer than a command on a laptop waits for its store.
  await sleep(5000);
  const again = await startServer({ ...team.options, port: Number(new URL(team.url).port) });
  stop = () => again.close();
  await vi.waitFor(() => expect(held).toHaveLength(2), SOON);

  up.child.kill('SIGINT');
  const events = () => team.admin('GET', `${STACKS}/prod/runs/1/events`);
  await vi.waitFor(async () => expect(JSON.stringify(await events())).toContain('"stopping"'), SOON);
  held[1]!.end();
  const { status, json } = await up.result;
  expect([status, ...json.changes.map((change: any) => change.status)]).toEqual([130, 'done', 'done', 'skipped']);
  expect((await runner.result).stdout).toBe('Took 2 jobs.\n');
  expect((await run('state show one')).stdout).toContain('north');
});

test('work on the state is checked when it is planned, and a refresh records only what was approved', async () => {
  const team = await startTestServer({ runner: true, env: { ...process.env, PATH: '' } });
  onTestFinished(team.stop);
  const outside = tempFolder();
  const { run } = remoteProject(
    team,
    `config: { word: { secret: true } }
resources:
  one: { type: local:File, properties: { path: ${outside}/one, content: a } }
  two: { type: local:File, properties: { path: ${outside}/two, content: a } }
`,
  );
  await addStack(team, 'prod');
  const ada = await team.person('ada', 'approver', 'shop');
  expect((await run('config set word dummy-word')).stderr).not.toContain('error');
  expect((await run('up --remote --yes')).stdout).toContain('2 created');
  const exported = await run('state export');
  await team.admin('PATCH', `${STACKS}/prod`, { requiresApproval: true });
  const plan = async (work: object) =>
    settled(team, 'prod', (await team.admin('POST', `${STACKS}/prod/runs`, { work })).number);
  const apply = async ({ number, digest }: any) => {
    await ada('POST', `${STACKS}/prod/runs/${number}/approve`, { digest });
    return settled(team, 'prod', number);
  };
  const refused = (text: string) => ({ diagnostics: [{ message: expect.stringContaining(text) }] });

  expect((await plan({ operation: 'rotate-key' })).plan).toMatchObject(refused('has to change the stack file'));
  expect((await plan({ operation: 'migrate', place: './here' })).plan).toMatchObject(refused('cannot hold the state'));
  const moving = await plan({ operation: 'migrate', place: 'postgres://me:planted@127.0.0.1:1/db' });
  expect([moving.status, JSON.stringify(moving).includes('planted')]).toEqual(['waiting', false]);
  const edited = JSON.parse(exported.stdout);
  const [lost, kept] = edited.state.objects;
  edited.state.objects = [{ ...kept, id: 'other' }];
  const importing = { operation: 'edit-state', edit: 'import', state: JSON.stringify(edited) };
  expect((await plan(importing)).plan).toMatchObject(refused(`lacks ${lost.address}`));
  expect((await plan({ ...importing, force: true })).plan.summary.join()).toMatch(
    new RegExp(`No longer tracked.*  ${lost.address} .*other values:,  ${kept.address} .*, id other`),
  );

  writeFiles(outside, { one: 'b' });
  const first = await plan({ operation: 'refresh' });
  writeFiles(outside, { two: 'b' });
  expect(await apply(first)).toMatchObject({ status: 'failed', result: refused('has changed two since') });
  expect(await apply(await plan({ operation: 'refresh' }))).toMatchObject({
    status: 'done',
    result: { report: { drift: [{ address: 'one' }, { address: 'two' }] } },
  });
});

test('every other kind of work runs on the server, in a sandbox too', async () => {
  const team = await startTestServer({ runner: true, env: { ...process.env, PATH: withBubblewrap } });
  onTestFinished(team.stop);
  const real = remoteProject(
    team,
    `resources:
  key: { type: random:Password }
  note:
    type: local:Command
    properties: { create: [sh, -c, 'cd $XDG_CACHE_HOME && touch drystone/providers/kept gone'], delete: [node, -v] }
`,
  );
  const trial = remoteProject(
    team,
    `providers: { aws: { config: { region: eu-west-1 } } }
resources:
  orders: { type: aws:dynamodb:Table, forEach: [eu], properties: { partitionKey: { name: id, type: string } } }
`,
    { 'stacks/trial.yaml': 'sandbox: true\n' },
  );
  await addStack(team, 'prod');
  async function says({ run }: typeof real, line: string, text: string | RegExp, status = 0) {
    const result = await run(line);
    expect(result.stdout + result.stderr, line).toMatch(text);
    expect(result.status, line).toBe(status);
  }
  async function onReal() {
    await says(real, 'up --remote --yes', '2 created');
    const cached = Object.keys(readFiles(join(team.options.data, 'caches')));
    expect(cached).toEqual([expect.stringMatching(/packages.providers.kept$/)]);
    await says(real, 'state export saved.json', 'Wrote');
    await says(real, 'state forget key --remote --yes', /edited:\n {2}key [^]*To undo this/);
    await says(real, 'state import saved.json --remote --yes', /key .*\n {2}note /);
    await says(real, 'secrets rotate --remote', 'The stack has a new key');
    await says(real, 'state move missing other --remote', 'missing', 1);
    await says(real, 'destroy --remote --yes', '2 deleted');
  }
  async function onSandbox() {
    // The server would apply this at once, and the command has it wait for an answer.
    const terminal = await openTerminal(trial.dir, { DRYSTONE_TOKEN: team.admin.token });
    onTestFinished(() => terminal.close());
    const ended = terminal.start('drystone up --remote --stack trial');
    await terminal.waitFor('Apply these changes to trial (sandbox)?');
    expect((await settled(team, 'trial', 1)).reason).toBe('It waits to be confirmed.');
    terminal.enter('y');
    expect([await ended(), terminal.everything()]).toEqual([
      0,
      expect.stringContaining('Done in the sandbox: 1 created'),
    ]);
    await says(trial, 'refresh --remote --stack trial', /Nothing/i);
    writeFiles(trial.dir, {
      'drystone.yaml': `${trial.header}providers: { aws: { config: { region: eu-west-1 } } }\n`,
    });
    await says(trial, 'up --remote --yes --stack trial', 'It would delete data', 2);
    await says(trial, 'run approve 3 --yes --stack trial', 'would delete data in orders', 1);
    await says(trial, 'run approve 3 --yes --stack trial --allow-data-loss=orders', 'Approved');
    expect(await settled(team, 'trial', 3)).toMatchObject({ status: 'done', summary: { delete: 1 } });
    expect(existsSync(join(trial.dir, '.drystone/stacks'))).toBe(false);
  }
  await Promise.all([onReal(), onSandbox()]);
});
