import { expect, test } from 'vitest';
import * as api from '../../src/index.js';
import { tempFolder } from '../support/folder.js';
import { runLine } from './harness.js';

const FILES = {
  'drystone.yaml': `name: shop
config: { key: { type: string, secret: true }, sizes: { default: [s] } }
resources:
  notes: { type: local:File, forEach: "\${config.sizes}", properties: { path: "\${each.key}.txt", content: "key \${config.key}" } }
outputs: { key: "\${config.key}" }
`,
  'stacks/dev.yaml': 'sandbox: true',
};

function drystone(line: string) {
  return runLine([...line.split(' '), '--cwd', tempFolder(FILES)], { api, env: { HOME: tempFolder() } });
}

test('graph takes a format and config, and needs no secret', async () => {
  expect((await drystone('graph')).stdout).toMatch(/^flowchart LR\n.*notes\[s\]/s);
  expect((await drystone('graph --format DOT --config sizes=[xl]')).stdout).toMatch(/^digraph.*notes\[xl\]/s);
  expect(await drystone('graph --format svg')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('mermaid or dot'),
  });
});

test('schema lists what it wrote, and the line that the program lacks', async () => {
  const { status, stdout } = await drystone('schema');
  expect(status).toBe(0);
  expect(stdout).toContain('  .schemas/stack.schema.json\n');
  expect(stdout).toContain('# yaml-language-server: $schema=./.schemas/program.schema.json');
});

test('a Markdown plan of a real stack holds no secret, even when secrets are asked for', async () => {
  const { status, stdout } = await drystone('preview --markdown --details --show-secrets --config key=hunter2hunter2');
  expect(status).toBe(0);
  expect(stdout).toMatch(/content +\[secret\]/);
  expect(stdout).not.toContain('hunter2');
});
