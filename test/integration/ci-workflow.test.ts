import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { condaEnvironment } from '../support/conda.js';
import { EXAMPLES } from '../support/examples.js';
import { tempFolder } from '../support/folder.js';

const WORKFLOW = readFileSync(join(EXAMPLES, 'ci-workflow/drystone.yml'), 'utf8');

test('actionlint accepts the workflow, and would not accept a wrong one', { timeout: 900_000 }, async () => {
  const program = join(await condaEnvironment(), 'bin/actionlint');
  const lint = (input: string) => spawnSync(program, ['-'], { input, encoding: 'utf8' });
  expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(WORKFLOW.replace('needs: plan', 'needs: plam')).status).toBe(1);
});

test('its commands work, in its order', async () => {
  const dir = tempFolder({
    'drystone.yaml': 'name: shop\nresources: { a: { type: "core:Value" } }',
    'stacks/prod.yaml': '',
  });
  const commands = Array.from(WORKFLOW.matchAll(/npx drystone ([^|\n]+)/g), (match) => match[1]!.trim().split(' '));
  for (const command of commands)
    expect(await runCli(dir, command, { env: { DRYSTONE_STACK: 'prod' } })).toMatchObject({ status: 0 });
  expect((await runCli(dir, ['state', 'list', '--json'])).json).toMatchObject([{ address: 'a' }]);
});
