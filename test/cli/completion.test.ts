import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-table.js';
import { listTemplates } from '../../src/index.js';
import { BINARY } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';
import { runLine } from './harness.js';

const api = { listTemplates };

test('bash completes commands, flags, choices and stacks', async () => {
  const cwd = tempFolder({
    'shop/drystone.yaml': 'name: shop',
    'shop/stacks/dev.yaml': '',
    'shop/stacks/prod.yaml': '',
    'shop/stacks/_shared.yaml': '',
  });
  // Bash splits words at an equals sign, and the last word is the one being typed.
  const offers = {
    pre: 'preview',
    'stack s': 'select',
    '-s prod --yes stack l': 'list',
    '--stack up dr': 'drift',
    'preview --ma': '--markdown',
    'up --ma': '',
    'config set --se': '--secret',
    'graph --format d': 'dot',
    'new aws-': 'aws-api aws-containers aws-job aws-website',
    '-C shop up --stack ': 'dev prod',
    '--cwd = shop up --stack = p': 'prod',
    '-C shop stack select d': 'dev',
    'up -s ': '',
  };
  const lines = Object.keys(offers).map((line) => {
    const words = line.split(' ').map((word) => `'${word}'`);
    return `COMP_WORDS=(drystone ${words.join(' ')}); COMP_CWORD=${words.length}; _drystone; echo "\${COMPREPLY[*]}"`;
  });
  const script = [
    'drystone() { "$NODE" "$BINARY" "$@"; }',
    (await runLine('completion bash', { api })).stdout,
    ...lines,
  ];
  const env = { ...process.env, NODE: process.execPath, BINARY };
  const printed = execFileSync('bash', ['-s'], { cwd, env, input: script.join('\n'), encoding: 'utf8' });
  expect(printed.split('\n').slice(0, -1)).toEqual(Object.values(offers));
});

test.each(['zsh', 'fish', 'powershell'])(
  'the script for %s knows every command, and asks for stacks',
  async (shell) => {
    const { stdout } = await runLine(`completion ${shell}`, { api });
    for (const { usage } of COMMANDS) expect(stdout).toContain(`/${usage.split(' ')[0]}-`);
    expect(stdout).toContain('drystone completion stacks');
  },
);

test('the shell comes from SHELL, and an unknown one is refused', async () => {
  expect((await runLine('completion', { api, env: { SHELL: '/usr/bin/zsh' } })).stdout).toContain('compdef');
  expect(await runLine('completion fissh', { api })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"fish"'),
  });
  expect(await runLine('completion', { api })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs the shell'),
  });
});
