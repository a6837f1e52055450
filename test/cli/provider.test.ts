import { expect, test } from 'vitest';
import { withDownloadBar } from '../../src/cli/download-bar.js';
import type { Terminal } from '../../src/cli/terminal.js';
import * as api from '../../src/index.js';
import { readFiles, tempFolder } from '../support/folder.js';
import { startRegistry, zipOf } from '../support/provider-registry.js';
import { runLine } from './harness.js';

async function setUp(files: Record<string, string>) {
  const registry = await startRegistry();
  const dir = tempFolder(files);
  const run = (...words: string[]) => runLine(['provider', ...words, '-C', dir], { api, env: registry.env });
  return { ...registry, run, files: () => readFiles(dir) };
}

test('provider add declares and locks, and keeps the comments', async () => {
  const { publish, run, files } = await setUp({ 'drystone.yaml': '# Ours\nname: shop # short\n' });
  await publish('hashicorp/aws', '6.1.0');
  const added = await run('add', 'hashicorp/aws');
  expect(added).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('tf-aws is terraform:hashicorp/aws 6.1.0'),
  });
  expect(added.stderr).toContain('Installed hashicorp/aws 6.1.0');
  expect(files()['drystone.yaml']).toBe(
    '# Ours\nname: shop # short\nproviders:\n  tf-aws:\n    source: terraform:hashicorp/aws\n    version: "~> 6.1"\n',
  );

  await publish('hashicorp/aws', '6.2.0');
  await publish('hashicorp/aws', '7.0.0');
  const result = async (...words: string[]) => JSON.parse((await run('add', ...words, '--json')).stdout);
  expect(await result('terraform:hashicorp/aws')).toMatchObject({ version: '6.1.0', files: [] });
  expect(await result('hashicorp/aws', '--upgrade')).toMatchObject({ version: '6.2.0', files: ['drystone.lock'] });
  await result('hashicorp/aws', '7.0.0', '--name', 'second');
  expect(files()['drystone.yaml']?.match(/version: "7.0.0"/g)).toHaveLength(2);
});

test('provider list downloads nothing, and add installs what an included file declares', async () => {
  const { publish, run, requests } = await setUp({
    'drystone.yaml': 'name: shop\ninclude: [more.yaml]\nproviders: { aws: { config: { region: eu-west-1 } } }',
    'more.yaml': 'providers:\n  pets: { source: "terraform:acme/pets", version: 1.10 }',
  });
  await publish('acme/pets', '1.10.0');
  expect((await run('list')).stdout).toMatch(/pets +terraform:acme\/pets +1.10 +not installed/);
  expect(requests).toEqual([]);
  await run('add', 'acme/pets');
  expect(JSON.parse((await run('list', '--json')).stdout)).toEqual([
    { name: 'aws', source: 'aws' },
    { name: 'pets', source: 'terraform:acme/pets', constraint: '1.10', version: '1.10.0', installed: true },
  ]);
});

test.each([
  [['aws'], 'is built in'],
  [['pets'], 'hashicorp/pets'],
  [['acme/pets', '2'], 'The newest there: 1.0.0'],
  [['acme/pets', 'newest'], 'is not a version'],
  [['acme/pets', '--name', 'aws'], 'cannot be the name'],
])('provider add %j fails and writes nothing', async (words, cause) => {
  const start = { 'drystone.yaml': 'name: shop\nproviders: { aws: {} }' };
  const { publish, run, files } = await setUp(start);
  await publish('acme/pets', '1.0.0');
  expect(await run('add', ...words)).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  expect(files()).toEqual(start);
});

test('a download is one bar on a terminal, and five notices elsewhere', () => {
  const show = (screen: object | undefined) => {
    const seen = { drawn: '', notices: 0 };
    const stderr = { write: (text: string) => (seen.drawn += text) };
    const host = withDownloadBar({ tell: () => void seen.notices++ }, { stderr, screen } as unknown as Terminal);
    for (let percent = 0; percent <= 100; percent++) {
      const notice = {
        type: 'notice',
        code: 'provider-install',
        message: 'pets',
        fraction: percent / 100,
        time: '',
      } as const;
      host.tell?.(notice);
    }
    return seen;
  };
  expect(show(undefined)).toEqual({ drawn: '', notices: 5 });
  const { drawn, notices } = show({});
  expect(drawn).toContain('[##########..........] pets\r');
  expect([notices, drawn.split('\n').length]).toEqual([0, 2]);
});

test('validate downloads nothing and says what to run, and a preview tells of its download', async () => {
  const { publish, requests, env } = await startRegistry();
  await publish('acme/pets', '1.0.0', zipOf(['README', 'no program']));
  const dir = tempFolder({
    'drystone.yaml':
      'name: a\nproviders: { pets: { source: "terraform:acme/pets" } }\nresources: { tom: { type: pets_cat } }',
    'stacks/dev.yaml': '',
  });
  const { stdout } = await runLine(['validate', '--json', '-C', dir], { api, env });
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { code: 'provider-not-installed', line: 2, hint: expect.stringContaining('drystone provider add acme/pets') },
  ]);
  expect(requests).toEqual([]);
  expect((await runLine(['preview', '-C', dir], { api, env })).stderr).toContain('note: Downloading acme/pets 1.0.0');
});
