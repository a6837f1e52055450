import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { packProject } from '../../src/jobs/source/local-stack.js';
import { unpackSource } from '../../src/jobs/source/unpack-source.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { remoteProject, STACKS } from '../support/remote.js';
import { startTestServer } from '../support/server.js';

const PROGRAM = `
config:
  size: { default: 2, max: 9 }
  login: { fields: { user: string, password: { secret: true } }, default: { user: a, password: default-password } }
resources:
  key:
    type: random:Password
  probe:
    type: local:Command
    properties:
      create: [node, -p, 'Object.keys(process.env).join()']
outputs:
  key: \${key.result}
  variables: \${probe.stdout}
`;

test('an upload is planned, approved by a second person, and applied by the built-in runner', async () => {
  const team = await startTestServer({ runner: true, env: { ...process.env, SERVERS_OWN: 'x' } });
  onTestFinished(team.stop);
  const { run, start } = remoteProject(team, PROGRAM);

  const asked = await run('up --remote --yes -m First');
  expect(asked.status, asked.stderr).toBe(2);
  expect(asked.stdout).toMatch(/create +key[^]*Run 1 has changed nothing yet[^]*drystone run approve 1 --stack prod/);

  const ada = await team.person('ada', 'approver', 'shop');
  const [own, shown, listed, local] = await Promise.all([
    run('run approve 1 --yes'),
    run('run show 1', ada),
    run('run list', ada),
    run('up --remote --yes --config size=3'),
  ]);
  expect(own.stderr).toContain('someone else must approve it');
  expect(shown.stdout).toMatch(/Asked for by operator, from an upload[^]*drystone.yaml \(added\)[^]*create +probe/);
  expect(listed.stdout).toMatch(/^1 .* up +waiting for you +operator .*First\n$/);
  expect(local.stderr).toContain('--config cannot be used with --remote');

  const following = start('run show 1 --wait --json');
  expect((await run('run approve 1 --yes', ada)).stdout).toContain('Approved run 1');
  const { json: report, status } = await following.result;
  expect(report).toMatchObject({ operation: 'up', status: 'done', outputs: { key: '[secret]' } });
  expect(status).toBe(0);
  expect(report.outputs.variables).toContain('HOME');
  expect(report.outputs.variables).not.toMatch(/SERVERS_OWN|AWS_SECRET|DRYSTONE_TOKEN/);

  const { outline } = await team.admin('GET', `${STACKS}/prod/program`);
  expect(outline.config.size).toMatchObject({ default: 2, max: 9 });
  expect(outline.values).toMatchObject({ size: { value: 2, origin: 'default' }, login: { secret: true } });
  const key = (await run('output key --show-secrets')).stdout.trim();
  const events = await team.admin('GET', `${STACKS}/prod/runs/1/events`);
  expect(events.items.filter(({ event }: any) => event?.type === 'step-finished')).toHaveLength(2);
  expect(key.length).toBeGreaterThan(15);
  for (const secret of [key, 'default-password'])
    expect(JSON.stringify([outline, events, team.log])).not.toContain(secret);
});

test("an upload leaves out keys, state, a server's data, links that lead outside, and what git ignores", async () => {
  const kept = {
    'drystone.yaml': 'name: shop\n',
    'stacks/old.yaml': 'state: ./kept-state\n',
    'stacks/prod.yaml': 'extends: ../shared/base.yaml\n',
    'shared/base.yaml': '{}\n',
    '.gitignore': 'private.pem\n',
  };
  const dir = tempFolder({
    ...kept,
    '.env.local': 'A=b',
    'named.key': 'x',
    'copy-of-key.txt': `drystone-key-v1 ${'a'.repeat(43)}\n`,
    '.drystone/stacks/prod/journal/1.log': 'x',
    'kept-state/old/locks/1': 'x',
    'server/master.key': 'x',
    'server/drystone.db': 'x',
    '.config/drystone/logins/one.json': 'x',
    'private.pem': 'x',
  });
  symlinkSync(join(tempFolder({ outside: 'x' }), 'outside'), join(dir, 'link'));
  execFileSync('git', ['init', '--quiet'], { cwd: dir });
  const { zip, ignored } = await packProject({ dir, env: { HOME: dir, DRYSTONE_KEY_FILE: join(dir, 'named.key') } });
  expect(Object.keys(unzipSync(zip))).toEqual(Object.keys(kept).sort());
  expect(ignored).toEqual(['private.pem']);
});

test.each([
  [{ '../escaped': [Buffer.from('x'), {}] }, '', '../escaped would land outside its folder'],
  [{ link: [Buffer.from('..'), { os: 3, attrs: 0o120777 * 0x10000 }] }, '', 'link is a link or a device'],
  [{ 'drystone.yaml': [Buffer.from('x'), {}] }, 'infra', 'no drystone.yaml in the folder "infra"'],
  [{ file: [Buffer.from('x'), {}] }, '..', 'no drystone.yaml in the folder ".."'],
])('a source that leads out of its folder is refused: %#', async (entries, folder, message) => {
  const dir = tempFolder({ 'drystone.yaml': 'name: other\n' });
  writeFiles(dir, { zip: zipSync(entries as never) });
  await expect(unpackSource(join(dir, 'zip'), join(dir, 'source'), folder)).rejects.toThrow(message);
  expect(readdirSync(dir)).toEqual(['drystone.yaml', 'source', 'zip']);
  expect(existsSync(join(dir, 'source/link'))).toBe(false);
});
