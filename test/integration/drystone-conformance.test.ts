// The provider drystone against a real server. Each case deletes what it made.
import { afterAll, beforeAll, test } from 'vitest';
import { secret } from '../../src/core/value.js';
import { conformanceCases, type ChangeSample, type TypeSample } from '../../src/testing/index.js';
import drystone from '../../stdlib/providers/drystone/index.js';
import { startTestServer, type TestServer } from '../support/server.js';

let team: TestServer;
beforeAll(async () => {
  team = await startTestServer();
  await team.person('ada');
  for (const name of ['one', 'two']) await team.admin('POST', '/api/projects/shop/stacks', { name });
  await team.admin('PUT', '/api/environments/base', { stacks: ['*/*'] });
  await team.admin('POST', '/api/teams', { name: 'ops' });
});
afterAll(() => team.stop());

const each = (action: ChangeSample['action'], ...sets: Record<string, unknown>[]) =>
  sets.map((set) => ({ set, action }));
const hidden = (set: Record<string, unknown>, from?: Record<string, unknown>) =>
  ({ set, from, action: 'update', recordedOnly: true }) as const;
const [description, name, stack] = [{ description: 'Text' }, { name: 'other' }, { stack: 'shop/two' }];
const git = { repository: 'https://git.example.com/shop.git', branch: 'main' };
const withPassword = (password: string) => ({ git: { ...git, credentials: { user: 'ci', password } } });

const SAMPLES: TypeSample[] = [
  {
    type: 'Stack',
    inputs: { project: 'app', name: 'prod' },
    changes: [
      ...each('update', description, { requiresApproval: false }, { environments: ['base'] }),
      ...each('replace', name, { project: 'other' }, { sandbox: true }),
      ...each('none', { requiresApproval: true }),
    ],
  },
  {
    type: 'Environment',
    inputs: { name: 'eu', variables: { KEY: secret('planted-secret'), REGION: 'north' } },
    notImported: ['variables'],
    changes: [
      ...each('update', description, { stacks: ['b/*', 'a/*'], imports: ['base'] }),
      ...each('update', { config: { list: [1, { a: true }], key: secret({ a: 1 }) }, previewVariables: { A: 'b' } }),
      ...each('update', { identity: { aws: { role: 'arn:aws:iam::123456789012:role/deploy' } } }),
      ...each('update', { secrets: ['variables.REGION'] }),
      hidden({ variables: { KEY: secret('another-secret'), REGION: 'north' } }),
      ...each('replace', name),
    ],
  },
  {
    type: 'Team',
    inputs: { name: 'devs' },
    changes: [
      ...each('update', description, { members: ['operator', 'ada'], groups: ['b', 'a'] }),
      ...each('update', {
        grants: [{ role: 'viewer' }, { role: 'admin', ...stack }, { role: 'deployer', project: 'shop' }],
      }),
      ...each('replace', name),
    ],
  },
  {
    type: 'Token',
    inputs: { name: 'ci' },
    changes: [
      ...each('update', name),
      ...each('replace', { team: 'ops' }, { runner: true }, { project: 'shop' }, { expiresInDays: 2 }),
    ],
    except: { find: 'a token that is found has to be issued again, which provider.test.ts checks' },
  },
  {
    type: 'Webhook',
    inputs: { name: 'chat', url: 'https://hooks.example.com/planted', events: ['run.done'] },
    notImported: ['url'],

    changes: [
      ...each(
        'update',
        description,
        { format: 'slack', active: false, events: ['run.*', 'drift.found'] },
        { url: 'https://example.com/a' },
      ),
      hidden({ url: 'https://hooks.example.com/other', secret: 'a-secret-that-is-long' }),
      ...each('replace', name, stack, { project: 'shop' }),
    ],
  },
  {
    type: 'Tag',
    inputs: { stack: 'shop/one', name: 'tier', value: 'gold' },
    changes: [...each('update', { value: '' }), ...each('replace', name, stack)],
  },
  {
    type: 'DeploymentSettings',
    inputs: { stack: 'shop/one', git },
    changes: [
      ...each('update', { onPush: 'up', baseStack: 'base', reads: ['shop/two'] }, { git: { ...git, folder: 'infra' } }),
      ...each('update', withPassword('first')),
      hidden(withPassword('second'), withPassword('first')),
      ...each('replace', stack),
    ],
  },
  {
    type: 'Schedule',
    inputs: { stack: 'shop/one', name: 'yearly', operation: 'drift', cron: '0 0 1 6 *' },
    changes: [
      ...each('update', description, { timezone: 'Europe/Berlin', active: false }),
      ...each('update', { operation: 'destroy', allowDataLoss: true, cron: undefined, at: '2099-01-01T00:00:00Z' }),
      {
        from: { cron: undefined, at: '2099-01-01T00:00:00Z' },
        set: { at: '2099-01-01T01:00:00+01:00' },
        action: 'none',
      },
      ...each('replace', name, stack),
    ],
  },
];

const options = () => ({ config: { url: team.url, token: team.admin.token }, env: {} });
test.each(conformanceCases(drystone, SAMPLES, options))('$name', ({ run }) => run());
