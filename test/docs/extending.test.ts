// Runs the code of the pages on plugins, the standard library and the API.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStack } from '../../src/index.js';
import { sandboxProject } from '../stdlib/project.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';
import { codesOf } from '../support/project.js';
import { CHECKOUT, runNode, withPackage } from '../support/with-package.js';

const SLOW = { timeout: 300_000 };

function blocksOf(page: string, language: string) {
  const text = readFileSync(join(CHECKOUT, 'docs', page), 'utf8');
  return Array.from(text.matchAll(new RegExp(`^\`\`\`(?:${language})\n([^]*?)^\`\`\``, 'gm')), ([, code]) => code!);
}

/** A block names its file in its first line, and a later block for the same file adds to it. */
function tutorialFiles() {
  const files: Record<string, string> = {};
  for (const code of blocksOf('how-to/extending.md', 'ts|yaml')) {
    const name = /^(?:\/\/|#) (\S+)\n/.exec(code)![1]!;
    files[name] = (files[name] ?? '') + code;
  }
  return files;
}

test("the tutorial's commands deploy its plugins, with no install", SLOW, async () => {
  const files = tutorialFiles();
  const dir = tempFolder(files);
  for (const command of blocksOf('how-to/extending.md', 'sh').join('').trim().split('\n')) {
    expect(await runCli(dir, command.split(' ').slice(1))).toMatchObject({ status: 0 });
  }
  expect(readFileSync(join(dir, 'lists/sales.txt'), 'utf8')).toBe('ana@example.com\nben@example.com');
  expect(await (await openStack({ dir })).evaluate("$login('Ana Lee')")).toBe('analee');

  const program = files['drystone.yaml']!.replace('most: 1', 'most: 0');
  const strict = await openStack({ dir: tempFolder({ ...files, 'drystone.yaml': program, 'stacks/dev.yaml': '' }) });
  await expect(strict.up()).rejects.toThrow('there would be 1 admins');
});

test("the tutorial's code compiles, and its tests pass", SLOW, async () => {
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, skipLibCheck: true, types: ['node'] };
  const config = { 'package.json': '{ "type": "module" }', 'tsconfig.json': JSON.stringify({ compilerOptions }) };
  const dir = withPackage(tempFolder({ ...tutorialFiles(), ...config }));
  for (const name of ['vitest', '@types']) {
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(dir, 'node_modules', name), 'junction');
  }
  expect(await runNode(dir, join(CHECKOUT, 'node_modules/typescript/bin/tsc'))).toMatchObject({
    status: 0,
    stdout: '',
  });
  const { status, stdout, stderr } = await runNode(
    dir,
    'node_modules/vitest/vitest.mjs',
    'run',
    '--reporter=json',
    '--testTimeout=100000',
  );
  expect(status, stdout + stderr).toBe(0);
  expect(JSON.parse(stdout).numPassedTests).toBeGreaterThan(8);
});

test("the standard library's samples deploy, with warnings only for the missing tags", SLOW, async () => {
  const { stack } = await sandboxProject(blocksOf('reference/standard-library.md', 'yaml').join(''), {
    'site/index.html': 'Hello',
    'stacks/prod.yaml': '',
  });
  const result = await stack.up();
  expect(Object.keys(result.outputs)).toEqual(['site', 'invoices', 'raw', 'orders']);
  expect(new Set(codesOf(result))).toEqual(new Set(['policy-violation']));
});

test("the API's sample runs", SLOW, async () => {
  const files = {
    'script.mjs': blocksOf('reference/api.md', 'js')[0]!,
    'infra/drystone.yaml':
      'name: shop\nresources: { one: { type: core:Value, properties: { input: 1 } } }\noutputs: { one: "${one.output}" }',
    'infra/stacks/dev.yaml': '',
  };
  const { stdout, status } = await runNode(withPackage(tempFolder(files)), 'script.mjs');
  expect([status, stdout]).toEqual([0, expect.stringContaining('one:')]);
});
