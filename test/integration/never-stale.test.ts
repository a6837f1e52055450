// Whatever is kept between plans, an edit shows in the next one, even if the file's size and time stay the same.
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openStack, watchStack } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folder.js';

// These tests use the default that embedders get.
beforeEach(() => void vi.stubEnv('DRYSTONE_ISOLATE', undefined));

const FILES = {
  'drystone.yaml': `name: shop
include: [more.yaml]
config: { word: string }
functions: { word: ./function.js }
resources:
  part: { type: ./component.yaml }
outputs:
  program: \${stack}-old
  stackFile: \${config.word}
  included: \${included}
  component: \${part.word}
  plugin: \${$word()}
  file: \${$file('note.txt')}
`,
  'stacks/dev.yaml': 'sandbox: true\nconfig: { word: old }\n',
  'more.yaml': 'variables: { included: old }\n',
  'component.yaml': 'outputs: { word: old }\n',
  'function.js': `import { defineFunction } from 'drystone';
import { more } from './helper.js';
export default defineFunction({ run: () => 'old ' + more });`,
  'helper.js': `export const more = 'old';`,
  'note.txt': 'old',
};
const LONG_AGO = 1_000_000_000;

/** Edits each file in turn, and expects one more "new" in the outputs each time. */
async function expectEveryEdit(start: (dir: string) => Promise<(expected: number) => Promise<unknown>>) {
  const dir = tempFolder(FILES);
  const paths = Object.keys(FILES).map((name) => join(dir, name));
  for (const path of paths) utimesSync(path, LONG_AGO, LONG_AGO);
  const plan = await start(dir);
  expect(editsIn(await plan(0))).toBe(0);
  for (const [index, path] of paths.entries()) {
    const { size } = statSync(path);
    writeFileSync(path, readFileSync(path, 'utf8').replace('old', 'new'));
    utimesSync(path, LONG_AGO, LONG_AGO);
    expect([statSync(path).size, editsIn(await plan(index + 1))], path).toEqual([size, index + 1]);
  }
}

const editsIn = (outputs: unknown) => JSON.stringify(outputs ?? '').split('new').length - 1;

test('the command line', { timeout: 120_000 }, () =>
  expectEveryEdit(async (dir) => async () => (await runCli(dir, ['preview', '--json'])).json.outputs),
);

test('a stack that stays open', () =>
  expectEveryEdit(async (dir) => {
    const stack = await openStack({ dir });
    onTestFinished(() => stack.close());
    return async () => (await stack.preview()).outputs;
  }));

test('watch', { timeout: 120_000 }, () =>
  expectEveryEdit(async (dir) => {
    let outputs: unknown;
    const watcher = await watchStack({
      dir,
      onUpdate: (update) => void (outputs = update.type === 'plan' && update.report.outputs),
    });
    onTestFinished(() => watcher.close());
    return (expected) => vi.waitUntil(() => editsIn(outputs) === expected && outputs, { timeout: 20_000 });
  }),
);
