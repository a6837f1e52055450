// The server as an operator runs it: a process of its own, with https, PostgreSQL and the built-in runner.
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCli, spawnCli } from '../support/cli.js';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { freePort, startPostgres } from '../support/postgres.js';
import { startReceiver } from '../support/receiver.js';
import { SOON } from '../support/remote.js';
import { apiClient } from '../support/server.js';

const STACK = '/api/projects/shop/stacks/prod';
const PROGRAM = `
config:
  password: { type: string, secret: true }
  apiKey: { type: string, secret: true }
resources:
  kept: { type: core:Value, properties: { input: "\${config.password}" } }
  fails:
    type: local:Command
    properties:
      create: [node, -e, "console.error('the variable is', process.env.CLOUD_KEY); process.exit(1)"]
    options: { dependsOn: [kept] }
outputs:
  both: \${config.password & config.apiKey}
`;

test('it serves https, stops cleanly, and keeps no planted secret in plain', { timeout: 600_000 }, async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const receiver = await startReceiver(() => ({}));
  onTestFinished(receiver.stop);
  const dir = tempFolder();
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext';
  const openssl = join(await condaEnvironment(), 'bin/openssl');
  execFileSync(openssl, [...request.split(' '), 'subjectAltName=IP:127.0.0.1'], { cwd: dir, stdio: 'ignore' });
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ connect: { ca: readFileSync(join(dir, 'cert.pem')) } }));
  onTestFinished(() => setGlobalDispatcher(before));

  const env = { DRYSTONE_DATABASE: postgres.url };
  const operator = (line: string, more = {}) =>
    runCli(dir, `server ${line} --data data`.split(' '), { env: { ...env, ...more } });
  const url = `https://127.0.0.1:${await freePort()}`;
  const flags = `--port ${new URL(url).port} --tls-cert cert.pem --tls-key key.pem --allow-network 127.0.0.1`;
  const server = spawnCli(dir, `server --data data ${flags}`.split(' '), { env });
  await server.waitFor(`Drystone is serving ${url}`);
  const [made, misspelt, forgotten, refused] = await Promise.all([
    operator('token'),
    operator('tokn'),
    operator('token', { DRYSTONE_DATABASE: undefined }),
    operator('token', { DRYSTONE_DATABASE: `postgres://admin:planted-wrong@127.0.0.1:${postgres.port}/postgres` }),
  ]);
  expect(made.stdout).toMatch(/^dst_\S+\n$/);
  expect(misspelt.stderr).toContain('Did you mean token?');
  expect(forgotten.stderr).toContain('keeps its data in PostgreSQL');
  expect(refused.stderr).toMatch(/cannot be opened \(password authentication failed/);

  const admin = apiClient(url, made.stdout.trim());
  const secret = (name: string) => ({ value: `planted-${name}`, secret: true });
  const hook = { url: `${receiver.url}/planted-path`, secret: 'planted-signing-secret', events: ['*'] };
  await admin('PUT', '/api/webhooks/all', hook);
  await admin('PUT', '/api/projects/shop', {});
  await admin('POST', '/api/projects/shop/stacks', { name: 'prod', requiresApproval: false });
  const values = { config: { apiKey: secret('config') }, variables: { CLOUD_KEY: secret('variable') } };
  await admin('PUT', '/api/environments/cloud', { stacks: ['shop/prod'], ...values });
  await admin('PATCH', STACK, { environments: ['cloud'] });
  await admin('PATCH', `${STACK}/settings`, { set: { password: secret('setting') } });
  await admin('PUT', `${STACK}/push-secret`, { secret: 'planted-push-secret-text' });
  const git = {
    repository: `${receiver.url}/a.git`,
    branch: 'main',
    credentials: { user: 'a', password: 'planted-git' },
  };
  await admin('PUT', `${STACK}/deployment`, { git });
  const code = (await admin('POST', '/api/people', { name: 'ada' })).link.url.split('#')[1];
  await apiClient(url)('POST', '/api/links/password', { code, password: 'planted-password' });
  await apiClient(url).try('POST', '/api/sign-in', { name: 'planted-as-a-name', password: 'planted-mistyped' });

  writeFiles(dir, {
    'shop/drystone.yaml': `name: shop\nstate: ${url}/shop\n${PROGRAM}`,
    'shop/stacks/prod.yaml': '{}\n',
  });
  const client = { DRYSTONE_TOKEN: admin.token, NODE_EXTRA_CA_CERTS: join(dir, 'cert.pem') };
  const up = await runCli(join(dir, 'shop'), ['up', '--remote', '--yes'], { env: client });
  expect(await admin('GET', `${STACK}/runs/1`), up.stderr).toMatchObject({ status: 'failed', result: {} });
  expect((await admin('GET', `${STACK}/resources`)).items).toContainEqual(expect.objectContaining({ address: 'kept' }));
  await vi.waitFor(() => expect(JSON.stringify(receiver.received)).toContain('run.failed'), SOON);
  const views = [`${STACK}/runs/1`, `${STACK}/runs/1/events`, `${STACK}/outputs`, '/api/webhooks/all/deliveries'];
  const shown = await Promise.all(
    [...views, '/api/audit/export.jsonl', '/metrics'].map((path) => admin.try('GET', path)),
  );
  expect(shown.map(({ status }) => status)).toEqual(shown.map(() => 200));

  expect((await operator('backup today')).stdout).toContain('The master key is not in the backup');
  server.child.kill('SIGTERM');
  const ended = await server.result;
  expect(ended.status).toBe(0);
  expect((await operator('rotate-key')).stdout).toContain('master.key.1.old');

  const dump = execFileSync(join(await condaEnvironment(), 'bin/pg_dump'), [postgres.url]).toString();
  expect(dump).toContain('run.failed');
  const places = {
    dump,
    backup: gunzipSync(readFileSync(join(dir, 'today'))).toString(),
    log: ended.stderr,
    commands: up.stdout + up.stderr + refused.stderr,
    answers: shown.map(({ text }) => text).join('\n'),
    webhooks: JSON.stringify(receiver.received.map(({ headers, body }) => [headers, body])),
  };
  const masterKey = readFileSync(join(dir, 'data/master.key.1.old'), 'utf8').trim();
  // "planted-" in base64 has one of three forms, by where it starts.
  const planted = ['planted-', 'cGxhbnRlZC', 'BsYW50ZWQt', 'wbGFudGVkL', 'word@127', admin.token, code, masterKey];
  for (const [place, text] of Object.entries(places)) {
    const lines = text.split('\n').filter((line) => planted.some((one) => line.includes(one)));
    expect.soft(lines, place).toEqual([]);
  }
});

test('a short soak loses nothing, and leaves no duplicate and no stuck stack', { timeout: 900_000 }, async () => {
  const words = ['node_modules/jiti/lib/jiti-cli.mjs', 'test/soak/server.ts', '--kills', '3', '--lease', '5'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, words).catch((thrown) => thrown);
  expect(JSON.parse(stdout).results, stderr).toMatchObject([1, 2, 3].map(() => ({ kills: 1, faults: [] })));
});
