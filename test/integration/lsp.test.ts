import { execFile } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { plugin, WITH_CODE } from '../lsp/with-code.js';
import { BINARY } from '../support/cli.js';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { messages, startEditor } from '../support/lsp-client.js';

test('Neovim, set up with the lines in the docs, underlines, fixes, completes and renames', async () => {
  const nvim = join(await condaEnvironment(), 'bin/nvim');
  const setUp = /```lua\n([^]*?)```/.exec(readFileSync('docs/how-to/editors.md', 'utf8'))![1]!;
  const home = tempFolder({
    'init.lua': setUp,
    'bin/drystone': `#!/bin/sh\nexec node '${BINARY}' "$@"\n`,
    'infra/shop/own.js': plugin(''),
    'infra/shop/resources/own.yaml': 'resources:\n  own:\n    type: ../own.js\n    options: { dependsOn: [first] }\n',
    'infra/shop/drystone.yaml':
      'name: shop\ninclude: resources/*.yaml\nresources:\n  first:\n    type: core:Value\n    properties: { input: é😀 }\n',
  });
  chmodSync(join(home, 'bin/drystone'), 0o755);
  const env = { HOME: home, PATH: [join(home, 'bin'), dirname(process.execPath)].join(delimiter) };
  const script = resolve('test/integration/fixtures/neovim.lua');
  const { stdout } = await promisify(execFile)(nvim, ['--headless', '--clean', '-l', script], {
    cwd: join(home, 'infra/shop'),
    env,
  });
  expect(JSON.parse(stdout)).toEqual({
    ofPlugin: '../own.js needs the input "size"',
    underlined: 'trigers',
    fixed: '    properties: { input: é😀, triggers: 1 }',
    hover: expect.stringContaining('A change replaces the resource'),
    completed: expect.arrayContaining(['output']),
  });
  const saved = (path: string) => readFileSync(join(home, 'infra/shop', path), 'utf8');
  expect(saved('drystone.yaml')).toMatch(/ {2}second:\n[^]*aliases: \[ ?first ?\]/);
  expect(saved('resources/own.yaml')).toContain('dependsOn: [second]');
});

test('in a trusted folder, a plugin that prints, exits or hangs cannot break the stream', async () => {
  const noise = "console.log('noise'); writeSync(1, 'Content-Length: 5\\r\\n\\r\\n');";
  const dir = tempFolder({ 'drystone.yaml': WITH_CODE, 'code/a.txt': 'a', 'own.js': plugin(noise) });
  const trusting = await startEditor([dir]);
  const project = trusting.project(dir);
  const shows = (code: string, message: string) => {
    writeFiles(dir, { 'own.js': code });
    project.type('drystone.yaml');
    return project.diagnostics('drystone.yaml', (found) => messages(found).join().includes(message));
  };
  await shows(plugin(noise), './own.js has no input "sise"');
  const items = await project.ask('completion', 'drystone.yaml', WITH_CODE.replace('sise: 1', '‸'));
  expect(items).toMatchObject([{ label: 'size' }]);
  await shows(plugin('process.exit(3);'), 'a plugin ended the process, with exit status 3');
  expect(messages(await shows(plugin('for (;;);'), 'have not answered yet'))).toContain(
    'core:Value has no property "trigers"',
  );
  await shows(plugin('', 'weight'), './own.js has no input "sise"');
  expect([await trusting.close(), trusting.output.errors]).toEqual([0, []]);
  expect(trusting.output.stderr).toContain('noise');
  expect(existsSync(join(dir, '.drystone'))).toBe(false);
});
