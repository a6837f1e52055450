import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BINARY, runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';

const NAMES = 'abcdefghijklmnop'.split('');
const PROGRAM = `name: shop
resources:
  pages:
    type: local:File
    forEach: [${NAMES.join(', ')}]
    properties: { path: "out/\${each.key}", content: text }
`;

test('a disk that refuses a write halfway stops the run, and the next one tracks everything', async () => {
  const dir = tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/dev.yaml': '' });
  // Under this limit the lock and the claim fit, and a journal file with several entries does not.
  const limited = spawnSync(
    'sh',
    ['-c', 'ulimit -f 2; exec "$@"', 'sh', process.execPath, BINARY, 'up', '--yes', '--json'],
    { cwd: dir, encoding: 'utf8' },
  );
  expect([limited.status, JSON.parse(limited.stdout).diagnostics]).toEqual([
    1,
    expect.arrayContaining([expect.objectContaining({ code: 'state-unavailable' })]),
  ]);
  expect(readdirSync(join(dir, '.drystone'), { recursive: true }).join()).not.toContain('.tmp');

  expect(await runCli(dir, ['up', '--yes'])).toMatchObject({ status: 0 });
  expect((await runCli(dir, ['state', 'list', '--json'])).json).toHaveLength(NAMES.length);
  expect(readdirSync(join(dir, 'out')).sort()).toEqual(NAMES);
});
