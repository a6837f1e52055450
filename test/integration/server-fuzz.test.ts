// For a long run, set TEST_FUZZ_EXAMPLES to the number of examples for each route, and TEST_FUZZ_SEED.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder } from '../support/folder.js';
import { startPostgres } from '../support/postgres.js';
import { startReceiver } from '../support/receiver.js';
import { startTestServer } from '../support/server.js';
import { standInRunner } from '../support/stand-in-runner.js';

const { TEST_FUZZ_EXAMPLES: examples, TEST_FUZZ_SEED: seed = '1' } = process.env;
const HOOKS = fileURLToPath(new URL('fixtures/schemathesis_hooks.py', import.meta.url));
const STACK = '/api/projects/shop/stacks/prod';

// PostgreSQL refuses more values than SQLite does, so the short run uses it.
test.each(examples ? ['PostgreSQL', 'SQLite'] : ['PostgreSQL'])(
  'Schemathesis finds no 500 on %s',
  { timeout: 7_200_000 },
  async (engine) => {
    const postgres = engine === 'PostgreSQL' ? await startPostgres() : undefined;
    onTestFinished(() => postgres?.stop());
    const receiver = await startReceiver(() => ({}));
    onTestFinished(receiver.stop);
    const lines: any[] = [];
    // A long run shows a failure as soon as it happens.
    const log = (line: string) => (lines.push(JSON.parse(line)), lines.at(-1).level >= 50 && console.error(line));
    const team = await startTestServer({
      log,
      database: postgres?.url,
      allowNetwork: ['127.0.0.1'],
      leaseSeconds: 7200,
    });
    onTestFinished(team.stop);
    const { admin, url } = team;
    await admin('PUT', '/api/projects/shop', {});
    await admin('POST', '/api/projects/shop/stacks', { name: 'prod' });
    await admin('PUT', `${STACK}/deployment`, { git: { repository: `${receiver.url}/shop.git`, branch: 'main' } });
    await admin('POST', '/api/people', { name: 'one' });
    await admin('POST', '/api/teams', { name: 'one' });
    for (const at of ['/api', '/api/projects/shop', STACK])
      await admin('PUT', `${at}/webhooks/one`, { url: receiver.url });
    const runner = await standInRunner(team);
    for (const _ of [1, 2]) await admin('POST', `${STACK}/runs`, { work: { operation: 'preview' } });
    await runner.work();

    const tokens = { administer: admin.token, 'take-jobs': runner.api.token, report: (await runner.take()).token };
    const names = { project: 'shop', stack: 'prod', name: 'one', number: 1 };
    const ids = (['tokens', 'grants', 'jobs'] as const).map((table) =>
      team.server.db.selectFrom(table).select('id').execute(),
    );
    const kept = ['operator', ...(await Promise.all(ids)).flat().map(({ id }) => id)];
    const settings = JSON.stringify({ tokens, names, kept, receiver: receiver.url });
    const env = { ...process.env, SCHEMATHESIS_HOOKS: HOOKS, TEST_SETTINGS: settings, PYTHONDONTWRITEBYTECODE: '1' };
    const words = [
      ['run', `${url}/api/openapi.json`, '--seed', seed, '--checks', 'not_a_server_error', '--no-color'],
      ['--phases', examples ? 'coverage,fuzzing' : 'fuzzing', '--max-examples', examples ?? '2'],
      ['--suppress-health-check', 'all', '--request-timeout', '60', '--max-redirects', '0'],
      // It would revoke the token. The walk of all routes calls it.
      ['--exclude-path', '/api/sign-out'],
    ].flat();
    const program = join(await condaEnvironment(), 'bin/schemathesis');
    const { stdout, code = 0 } = await promisify(execFile)(program, words, {
      cwd: tempFolder(),
      env,
      maxBuffer: 2 ** 26,
    }).catch((thrown) => thrown);
    const answered = lines.filter(({ status }) => status === 200).length;
    if (examples) console.log(stdout, `${answered} of ${lines.length} requests were answered with 200`);

    expect(lines.filter(({ level, status }) => level >= 50 || status >= 500)).toEqual([]);
    expect(code, stdout).toBe(0);
    // It kept its rights to the end, and got beyond the refusals.
    await admin('GET', '/api/audit');
    expect(answered).toBeGreaterThan(100);
  },
);
