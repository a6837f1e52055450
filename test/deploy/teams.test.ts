import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ciJob } from '../../src/deploy/ci-job.js';
import { identityIn } from '../../src/cloud/azure/token-identity.js';
import { openProject, openStack } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';

const TOKEN = 'planted-token-text';
const PROGRAM = `name: network
state: ../shared
config: { size: { default: 1 }, token: { type: string, secret: true, optional: true } }
resources:
  box: { type: "core:Value", properties: { input: { size: "\${config.size}", token: "\${config.token ?? 'none'}" } } }
  extra: { type: "core:Value", when: "\${stack = 'prod'}" }
outputs: { vpc: vpc-1, token: "\${config.token ?? 'none'}", both: { open: 1, token: "\${config.token ?? 'none'}" } }`;

/** A deployed project `network` with a key file of its own, and a project `app` whose user lacks that key. */
async function twoTeams() {
  const root = tempFolder({
    'network/drystone.yaml': PROGRAM,
    'app/stacks/dev.yaml': '',
    'app/drystone.yaml': 'name: app',
  });
  const theirs = { ...process.env, DRYSTONE_KEY_FILE: join(root, 'their.key') };
  const ours = { ...process.env, DRYSTONE_KEY_FILE: join(root, 'our.key') };
  const dir = join(root, 'network');
  const project = await openProject({ dir, env: theirs });
  await project.initStack('prod');
  const prod = await project.openStack({ stack: 'prod' });
  await prod.config.set('token', TOKEN);
  await prod.config.set('size', 3);
  await prod.up();
  const app = async (properties: string, output: string, { env = ours, options = '', stackFile = '' } = {}) => {
    writeFiles(root, {
      'app/stacks/dev.yaml': stackFile,
      'app/drystone.yaml': `name: app
lookups: { net: { type: "core:Stack", properties: { stack: prod, ${properties} }, options: { ${options} } } }
outputs:
  it: ${JSON.stringify(output)}`,
    });
    return (await (await openStack({ dir: join(root, 'app'), env })).preview({ showSecrets: env === theirs })).outputs
      .it;
  };
  return { root, dir, theirs, ours, project, prod, app };
}

test.each(['state: ../shared', `state: "\${$secret('../shared')}"`, 'path: ../network'])(
  'with %s, only a secret output needs the key',
  async (where) => {
    const { app, theirs } = await twoTeams();
    expect(await app(where, '${net.outputs.vpc} ${net.outputs.both.open} ${$count($keys(net.outputs))}')).toBe(
      'vpc-1 1 3',
    );
    expect(await app(where, '${net.outputs.token}', { env: theirs })).toBe(TOKEN);
    for (const output of [
      '${net.outputs.token}',
      'x${net.outputs.token}',
      "${net.outputs.token ?? 'fallback'}",
      "${net.outputs.token = 'x' ? 1 : 2}",
      '${net.outputs.token.part}',
      '${net.outputs.token[0]}',
      '${net.outputs.token.*}',
      '${$string(net.outputs.both)}',
      '${net.outputs}',
    ]) {
      const { diagnostics } = await failure(app(where, output));
      expect([output, diagnostics]).toMatchObject([
        output,
        [
          {
            line: 4,
            message: expect.stringMatching(/^the output (token|both) of the stack prod .* cannot be decrypted/),
          },
        ],
      ]);
    }
  },
);

test('core:Stack refuses a wrong place, and a remote store in a sandbox, and shows no password', async () => {
  const { app } = await twoTeams();
  expect(codesOf(await failure(app('state: ../shared/prod', '${net.outputs.vpc}')))).toEqual(['not-found']);
  expect(codesOf(await failure(app('state: ../shared, path: ../network', '${net.stack}')))).toEqual(['invalid-value']);
  const remote = 'state: "postgres://me:hunter2pw@127.0.0.1:1/db"';
  const stackFile = 'sandbox: true';
  const { diagnostics } = await failure(app(remote, '${net.outputs.vpc}', { stackFile }));
  expect(diagnostics).toMatchObject([{ code: 'sandbox-refused', hint: expect.stringContaining('sandboxOutputs') }]);
  expect(JSON.stringify(diagnostics)).not.toContain('hunter2pw');
  const options = 'sandboxOutputs: { outputs: { vpc: mine } }';
  expect(await app(remote, '${net}', { stackFile, options })).toMatchObject({
    state: '[secret]',
    outputs: { vpc: 'mine' },
  });
});

test('a copy has the settings, its own state, and no secret or note; diff shows what differs', async () => {
  const { dir, project, prod, theirs, ours } = await twoTeams();
  const made = await runCli(dir, ['stack', 'init', 'qa', '--copy', 'prod'], { env: theirs });
  expect(made.stdout).toContain('drystone config set token --secret --stack qa');
  const text = readFileSync(join(dir, 'stacks/qa.yaml'), 'utf8');
  expect(text).toContain('size: 3');
  expect(text).not.toMatch(/deployed|encrypted|prod/);
  const qa = await project.openStack({ stack: 'qa' });
  expect(await qa.state.list()).toEqual([]);
  await qa.config.set('token', TOKEN);
  await qa.up();
  expect(await prod.state.list()).toHaveLength(2);
  const extra = { address: 'extra', type: 'core:Value', onlyIn: 'prod', diff: [] };
  expect(await project.diffStacks('qa', 'prod')).toEqual({
    a: 'qa',
    b: 'prod',
    settings: [],
    resources: [extra],
    same: 1,
  });

  await qa.config.set('token', 'another-planted-text');
  await qa.config.remove('size');
  await qa.up();
  const hidden = { a: '[secret]', b: '[secret]', secret: true };
  const { json } = await runCli(dir, ['stack', 'diff', 'qa', 'prod', '--json'], { env: theirs });
  expect(JSON.stringify(json)).not.toContain('planted');
  expect(JSON.stringify(json)).toContain('"path":"input.size","a":1,"b":3');
  expect((await project.diffStacks('qa', 'prod')).settings).toEqual([
    { path: 'config.size', a: 1, b: 3 },
    { path: 'config.token', ...hidden },
  ]);
  const keyless = await (await openProject({ dir, env: ours })).diffStacks('qa', 'prod', { showSecrets: true });
  expect(keyless.settings[1]).toEqual({ path: 'config.token', ...hidden, notCompared: true });
  expect(keyless.resources[0]?.diff[1]).toEqual({ path: 'input.token', ...hidden, notCompared: true });
});

test('init with extends says what it inherits, and writes nothing for a bad file', async () => {
  const dir = tempFolder({
    'drystone.yaml': PROGRAM,
    'stacks/_base.yaml': '\uFEFFsandbox: true\r\nconfig: { size: 5, token: { encrypted: v1.awskms.a~b.c.d } }\r\n',
    'bad.yaml': 'sandbox: [',
  });
  const project = await openProject({ dir });
  for (const [name, path] of [
    ['a', '_base.yaml'],
    ['b', 'stacks\\_base.yaml'],
  ] as const) {
    expect(await project.initStack(name, { extends: path })).toEqual({ sandbox: true, secretsToSet: ['token'] });
    expect(readFileSync(join(dir, `stacks/${name}.yaml`), 'utf8')).toMatch(/rehearses[^]*^extends: _base.yaml$/m);
  }
  expect((await (await project.openStack({ stack: 'b' })).config.get('size')).value).toBe(5);
  expect(await project.initStack('real', { copy: 'a', sandbox: false })).toMatchObject({ sandbox: false });
  for (const how of [
    { extends: 'none.yaml' },
    { extends: 'bad.yaml' },
    { copy: 'none' },
    { copy: 'a', extends: '_base.yaml' },
  ])
    await failure(project.initStack('c', how));
  expect(existsSync(join(dir, 'stacks/c.yaml'))).toBe(false);
});

test('history has the CI job and the message, without a secret in it', async () => {
  const { root, dir, theirs, prod } = await twoTeams();
  const env = {
    ...theirs,
    GITHUB_ACTIONS: 'true',
    GITHUB_TRIGGERING_ACTOR: '',
    GITHUB_ACTOR: 'ana',
    GITHUB_RUN_ID: '42',
  };
  const run = (...args: string[]) => runCli(dir, args, { env });
  expect((await run('preview', '--destroy', '--exclude', 'box', '--out', 'plan.out')).stdout).toMatch(
    /delete +box +excluded/,
  );
  expect((await run('destroy', '--plan', 'plan.out', '--yes', '-m', `Drop ${TOKEN}\u001b[2J`)).status).toBe(0);
  expect((await prod.history())[0]).toMatchObject({ ci: { system: 'GitHub Actions', actor: 'ana', run: '42' } });
  const { stdout } = await run('history');
  expect(stdout).toMatch(/ana \(GitHub Actions run 42\)[^]*> Drop \[secret\]/);
  expect(stdout).not.toContain('\u001b');
  expect(JSON.stringify(readFiles(join(root, 'shared')))).not.toContain(TOKEN);
});

test('history has the identity that a provider is signed in as', async () => {
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'own.js': `export default { connect: () => ({ identity: 'role/deployer' }), resources: { It: { inputs: {}, create: () => ({ id: '1' }), delete() {} } } };`,
    'drystone.yaml': 'name: app\nproviders: { own: { source: ./own.js } }\nresources: { it: { type: "own:It" } }',
  });
  const stack = await openStack({ dir, isolate: true });
  await stack.up();
  await stack.destroy({ plan: await stack.preview({ destroy: true }), message: 'Done with it' });
  expect(await stack.history()).toMatchObject([
    { operation: 'destroy', identities: ['role/deployer'], message: 'Done with it' },
    { operation: 'up', identities: ['role/deployer'] },
  ]);
  await stack.close();
});

test('a CI job is described as far as its variables go, and never with a password', () => {
  expect(ciJob({ CI: 'true' })).toBeUndefined();
  expect(ciJob({ GITLAB_CI: 'true', GITLAB_USER_LOGIN: 'bo', CI_JOB_URL: 'https://git.example/1' })).toEqual({
    system: 'GitLab CI',
    actor: 'bo',
    url: 'https://git.example/1',
  });
  expect(ciJob({ JENKINS_URL: 'x', BUILD_NUMBER: '7', BUILD_URL: 'https://me:pw@ci.example/7' })).toEqual({
    system: 'Jenkins',
    run: '7',
  });
});

test('an Azure token names its user or its application', () => {
  const token = (claims: object) => `x.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.y`;
  expect([token({ upn: 'zoë@example.com', appid: '1' }), token({ appid: '1' }), 'opaque'].map(identityIn)).toEqual([
    'zoë@example.com',
    '1',
    undefined,
  ]);
});
