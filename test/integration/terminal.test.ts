import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { condaEnvironment } from '../support/conda.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { openTerminal } from '../support/tmux.js';

const RESTORED = { alternate: false, cursor: true, wrap: true, raw: false };
const QUESTION = 'Apply these changes to dev? [y/N] █';

const notes = (names: string, name = 'notes') => `name: shop
resources:
  ${name}:
    type: local:File
    forEach: [${names}]
    properties:
      path: out/\${each.key}.txt
      content: hello
`;

// Its create lasts until the test lets it go, and records what a child process sees of NODE_ENV.
const GATE = `import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { defineProvider, defineResource } from 'drystone';
export default defineProvider({
  resources: {
    Gate: defineResource({
      inputs: { after: { type: 'string', optional: true } },
      outputs: {},
      async create() {
        console.log('a word from the plugin');
        while (!existsSync('open')) await new Promise((resolve) => setTimeout(resolve, 20));
        writeFileSync('seen', execFileSync('sh', ['-c', 'echo "[$NODE_ENV]"']));
        return { id: 'gate', outputs: {} };
      },
      async read({ inputs, outputs }) { return { inputs, outputs }; },
      async delete() {},
    }),
  },
});
`;
const GATED = `name: shop
providers:
  slow: { source: ./gate.ts }
resources:
  first: { type: "slow:Gate" }
  second: { type: "local:File", properties: { path: second.txt, content: "\${first.id}" } }
`;

async function project(program: string | undefined, env: Record<string, string> = {}) {
  const dir = tempFolder(program ? { 'drystone.yaml': program, 'stacks/dev.yaml': '', 'gate.ts': GATE } : {});
  const terminal = await openTerminal(dir, env);
  onTestFinished(() => terminal.close());
  const has = (path: string) => existsSync(join(dir, path));
  const read = (path: string) => readFileSync(join(dir, path), 'utf8');
  const save = (text: string) => writeFiles(dir, { 'drystone.yaml': text });
  return { ...terminal, dir, has, read, save };
}

beforeAll(async () => {
  await condaEnvironment();
});

test('a plan is reviewed, resized and declined, and stays in the scrollback', async () => {
  const t = await project(notes(Array.from({ length: 40 }, (_, index) => `n${index}`).join(', ')));
  const status = t.start('drystone up');
  expect(await t.waitFor(QUESTION)).toMatch(/▾ notes +40 to create[^]*↓ \d+ more[^]*40 to create/);
  t.press('/', 'n37', 'Enter', 'Down', 'Space');
  expect(await t.waitFor('"out/n37.txt"')).not.toContain('notes[n1]');
  t.resize(50, 12);
  await t.waitFor(/^── ↓ \d+ more ─{38}\n40 to create[^]*shown now\.\ndev is a REAL stack\.\n.*\[y\/N\] █/m);
  t.resize(80, 24);
  t.press('Escape');
  expect(await status()).toBe(1);
  expect(t.everything()).toMatch(/drystone up[^]*create +notes\[n0\][^]*notes\[n39\][^]*Nothing was changed/);
  expect(t.has('out')).toBe(false);
  expect(t.modes()).toEqual(RESTORED);
});

test('yes approves an up, and only the name of the stack approves a destroy', async () => {
  const t = await project(notes('a, b'), { NO_COLOR: '1' });
  let status = t.start('drystone up');
  await t.waitFor(QUESTION);
  expect(t.screen('-e')).not.toContain('\u001b');
  t.enter('yes');
  expect(await status()).toBe(0);
  expect(t.everything()).toMatch(/created +notes\[a\][^]*Done: 2 created/);

  for (const [answer, expected] of [
    ['y', 1],
    ['dev', 0],
  ] as const) {
    expect(t.has('out/a.txt')).toBe(true);
    status = t.start('drystone destroy');
    await t.waitFor('type the name of the stack (dev): █');
    t.enter(answer);
    expect(await status()).toBe(expected);
  }
  expect(t.has('out/a.txt')).toBe(false);
  expect(t.modes()).toEqual(RESTORED);
});

test('Ctrl-C at the review changes nothing, and during the apply lets running work end', async () => {
  const t = await project(GATED);
  // A shell drops the rest of a command line on Ctrl-C unless it has a trap.
  t.enter('trap : INT');
  let status = t.start('drystone up');
  await t.waitFor(QUESTION);
  t.press('C-c');
  expect(await status()).toBe(130);
  expect(t.everything()).toContain('Nothing was changed');
  expect(t.modes()).toEqual(RESTORED);

  status = t.start('drystone up');
  await t.waitFor(QUESTION);
  t.enter('y');
  await t.waitFor(/a word from the plugin[^]*creating +first +\d.*\n +waiting +second \(for first\)\n.* 0 of 2 done/);
  t.press('C-c');
  await t.waitFor('Finishing safely: nothing new starts');
  writeFiles(t.dir, { open: '' });
  expect(await status()).toBe(130);
  expect(t.everything()).toMatch(/created +first[^]*Interrupted: 1 created, 1 not done/);
  expect(t.everything()).not.toContain('of 2 done');
  expect(t.has('second.txt')).toBe(false);
  expect(t.read('seen')).toBe('[]\n');
  expect(t.modes()).toEqual(RESTORED);
});

test('a missing secret is asked for unseen, and saved encrypted', async () => {
  const t = await project(
    `${notes('a')}config:\n  apiKey: { type: string, secret: true, description: Key of the till }\n`,
  );
  const status = t.start('drystone up');
  await t.waitFor(/Key of the till\napiKey \(typing is hidden\):/);
  t.enter('hunter2-hunter2');
  await t.waitFor(QUESTION);
  t.enter('');
  expect(await status()).toBe(1);
  expect(t.read('stacks/dev.yaml')).toContain('encrypted');
  expect(t.everything() + t.read('stacks/dev.yaml')).not.toContain('hunter2');
});

test('a likely rename is offered, and keeps the resource', async () => {
  const file = (name: string) =>
    `name: shop\nresources:\n  ${name}:\n    type: local:File\n    properties: { path: a.txt, content: hello }\n`;
  const t = await project(file('note'));
  expect(await t.start('drystone up --yes')()).toBe(0);
  t.save(file('memo'));
  const status = t.start('drystone up');
  await t.waitFor('Rename note to memo? [y/N]');
  t.enter('y');
  expect(await t.waitFor(QUESTION)).toContain('1 to move');
  t.enter('y');
  expect(await status()).toBe(0);
  expect(t.read('drystone.yaml')).toContain('aliases');
  expect(t.read('a.txt')).toBe('hello');
});

test.each(['TERM=dumb', 'CI=true'])('%s gets the plain question', async (setting) => {
  const t = await project(notes('a'));
  const status = t.start(`${setting} drystone up`);
  await t.waitFor('[y/N]');
  expect(t.modes()).toEqual(RESTORED);
  t.enter('y');
  expect(await status()).toBe(0);
});

test('an empty CI variable does not keep the review from being drawn', async () => {
  const t = await project(notes('a'));
  const status = t.start('CI= CONTINUOUS_INTEGRATION=1 drystone up');
  await t.waitFor(QUESTION);
  t.enter('y');
  expect(await status()).toBe(0);
});

test('a resize during the apply loses no output, and a second Ctrl-C stops at once', async () => {
  const t = await project(GATED);
  t.enter('trap : INT');
  const status = t.start('drystone up --yes');
  await t.waitFor('0 of 2 done');
  t.resize(30, 6);
  await t.waitFor(/░.*…$/m);
  t.resize(80, 24);
  await t.waitFor('0 of 2 done');
  t.press('C-c');
  await t.waitFor('Finishing safely: nothing new starts');
  t.press('C-c');
  expect(await status()).toBe(130);
  expect(t.everything()).toMatch(/drystone up --yes[^]*2 to create[^]*a word from the plugin/);
  expect(t.everything()).not.toContain('░');
  expect(t.has('seen')).toBe(false);
  expect(t.modes()).toEqual(RESTORED);
});

test('new asks for a template and a name', async () => {
  const t = await project(undefined);
  const status = t.start('drystone new');
  await t.waitFor('› aws');
  t.enter('local');
  await t.waitFor('Name of the project');
  t.enter('corner-shop');
  expect(await status()).toBe(0);
  expect(t.everything()).toContain('Started the project corner-shop from the template local');
});

test('watch follows a good edit, a broken one and its repair, and applies on a key', async () => {
  const t = await project(notes('a'));
  const status = t.start('drystone watch');
  await t.waitFor('notes[a]');
  t.save(notes('a, b'));
  await t.waitFor(/Saved drystone.yaml.*\n +new +\+ create notes\[b\]/);
  t.save(notes('a, b').replace('content', 'contnet'));
  await t.waitFor(/error: .*"contnet"[^]*Did you mean "content"[^]*The last good plan[^]*notes\[b\]/);
  t.save(notes('b'));
  expect(await t.waitFor(/no longer +\+ create notes\[a\]/)).not.toContain('error');
  expect(t.has('out')).toBe(false);

  t.press('a');
  await t.waitFor(QUESTION);
  t.enter('y');
  await t.waitFor(/Done: 1 created[^]*No changes/);
  t.press('q');
  expect(await status()).toBe(0);
  expect(t.everything()).toMatch(/created +notes\[b\]/);
  expect(t.modes()).toEqual(RESTORED);
});

test('watch --apply creates unasked, and asks before it deletes', async () => {
  const t = await project(notes('a, b'));
  const status = t.start('drystone watch --apply');
  await t.waitFor('Done: 2 created');
  t.save(notes('a'));
  expect(await t.waitFor(/Esc cancel/)).toMatch(/delete +notes\[b\]/);
  t.press('Escape');
  await t.waitFor('Nothing was changed');
  t.press('C-c');
  expect(await status()).toBe(130);
  expect(t.has('out/b.txt')).toBe(true);
  expect(t.modes()).toEqual(RESTORED);
});

test.each(['xterm-256color', 'dumb'])('keys that are typed before the question do not answer it (%s)', async (TERM) => {
  const terminal = await project(notes('a'), { TERM });
  const status = terminal.start('drystone up');
  terminal.enter('y');
  terminal.press('y');
  await terminal.waitFor('Apply these changes to dev? [y/N]');
  terminal.enter('');
  await status();
  expect([terminal.everything().includes('Nothing was changed'), terminal.has('out')]).toEqual([true, false]);
});
