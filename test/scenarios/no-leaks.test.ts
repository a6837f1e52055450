// What is secret or private stays so with default settings, and a plan raises no false alarm.
import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStack, type StackEvent } from '../../src/index.js';
import { sandboxProject } from '../stdlib/project.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, failure } from '../support/project.js';

const resources = (...lines: string[]) => `resources:\n${lines.map((line) => `  ${line}\n`).join('')}`;
const PASSWORD = 'key: { type: random:Password }';

async function localProject(lines: string[], files: Record<string, string> = {}) {
  const dir = tempFolder({ 'stacks/dev.yaml': '', ...files });
  const write = (...given: string[]) => writeFiles(dir, { 'drystone.yaml': `name: shop\n${resources(...given)}` });
  write(...lines);
  const events: StackEvent[] = [];
  const stack = await openStack({ dir, host: { tell: (event) => void events.push(event) } });
  const modeOf = (path: string) => (statSync(join(dir, path)).mode & 0o777).toString(8);
  const sha256Of = async (address: string) => (await stack.state.show(address))[0]?.outputs.sha256;
  return { dir, stack, write, events, modeOf, sha256Of };
}

describe('std:StaticSite', () => {
  const FILES = { 'index.html': '', '.env': 'A=1', 'notes/a': '', 'site/index.html': '', 'site/.env': 'B=1' };
  const site = (folder: string) => resources(`it: { type: std:StaticSite, properties: { folder: "${folder}" } }`);

  test.each([
    ['site/env.txt', '../.env', 'outside site'],
    ['site/.well-known/env.txt', '../../.env', 'outside site'],
    ['site/notes', '../notes', 'outside site'],
    ['site/env.txt', '.env', 'hidden'],
  ])('a link from %s to %s is refused', async (link, target, words) => {
    const { dir, stack } = await sandboxProject(site('site'), { ...FILES, 'site/.well-known/a': '' });
    symlinkSync(target, join(dir, link));
    const { message } = await failure(stack.up());
    expect(message).toContain(link);
    expect(message).toContain(words);
    expect(await stack.state.list()).toEqual([]);
  });

  test("the project's folder is refused under any name", async () => {
    const { dir, stack, write } = await sandboxProject('', FILES);
    symlinkSync('.', join(dir, 'self'));
    for (const folder of [dir, `../${basename(dir)}`, 'self']) {
      write(site(folder));
      expect((await failure(stack.up())).message).toContain('this would publish the whole project');
    }
  });

  test('a linked or absolute folder, and a link within it, are published', async () => {
    const { dir, stack, write } = await sandboxProject('', FILES);
    symlinkSync('site', join(dir, 'current'));
    symlinkSync('index.html', join(dir, 'site/home.html'));
    for (const folder of ['current', join(dir, 'site')]) {
      write(site(folder));
      const files = actionsOf(await stack.preview())?.filter((action) => action.includes('files'));
      expect(files?.sort()).toEqual(['create it/files["home.html"]', 'create it/files["index.html"]']);
    }
  });
});

describe('a copy of a file', () => {
  const file = (name: string, rest: string) => `${name}: { type: local:File, properties: { path: ${name}, ${rest} } }`;
  const copies = [file('b', 'source: "${a.path}"'), file('c', 'source: "${b.path}"')];

  test('is as secret and as private as its source, and so is a copy of that', async () => {
    const { dir, stack, modeOf, sha256Of } = await localProject([
      PASSWORD,
      file('a', 'content: "${key.result}"'),
      ...copies,
    ]);
    await stack.up();
    expect(readFileSync(join(dir, 'c'))).toEqual(readFileSync(join(dir, 'a')));
    expect([modeOf('b'), modeOf('c')]).toEqual(['600', '600']);
    expect([await sha256Of('b'), await sha256Of('c')]).toEqual(['[secret]', '[secret]']);
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  });

  test.each(['600', '644'])('that was open becomes secret with its source, whose mode is %s', async (mode) => {
    const { stack, write, modeOf, sha256Of } = await localProject([file('a', 'content: hush'), ...copies]);
    await stack.up();
    expect([modeOf('c'), await sha256Of('c')]).toEqual(['644', expect.stringMatching(/^\w{64}$/)]);
    write(file('a', 'content: "${$secret(\'hush\')}", mode: ' + JSON.stringify(mode)), ...copies);
    await stack.up();
    expect([modeOf('c'), await sha256Of('c')]).toEqual([mode, '[secret]']);
  });

  test('in a bucket has a secret checksum if its source is secret', async () => {
    const { stack } = await sandboxProject(
      resources(
        PASSWORD,
        file('a', 'content: "${key.result}"'),
        'bucket: { type: aws:s3:Bucket }',
        'b: { type: aws:s3:Object, properties: { bucket: "${bucket.name}", key: b, source: "${a.path}" } }',
      ),
    );
    await stack.up();
    expect((await stack.state.show('b'))[0]?.outputs.sha256).toBe('[secret]');
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  });

  test.each([
    ['644', /^\w{64}$/],
    ['600', /^\[secret]$/],
  ])('of a hand-made source with the mode %s has the checksum %s', async (mode, checksum) => {
    const { dir, stack, sha256Of } = await localProject([file('b', 'source: a')], { a: 'text' });
    chmodSync(join(dir, 'a'), mode);
    await stack.up();
    expect(await sha256Of('b')).toMatch(checksum);
    expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  });

  test('follows the permissions of any source, unless it has a mode', async () => {
    const lines = [file('b', 'source: a'), file('c', 'source: a, mode: "644"')];
    const { dir, stack, modeOf } = await localProject(lines, { a: 'text' });
    for (const [source, copy] of Object.entries({ 755: '644', 640: '640', 400: '600' })) {
      chmodSync(join(dir, 'a'), source);
      await stack.up();
      expect([modeOf('b'), modeOf('c')]).toEqual([copy, '644']);
    }
  });
});

describe('what a failed command printed', () => {
  const FAIL = '[sh, -c, "echo $WORD | tr a-z A-Z >&2; exit 1"]';
  const command = (steps: string, word = "${$secret('hushabye')}") =>
    `run: { type: local:Command, properties: { ${steps}, environment: { WORD: "${word}" } } }`;

  test.each(['create', 'update', 'delete'])('in %s is shown only on request if it had a secret', async (step) => {
    const { dir, stack, write, events } = await localProject([
      command(step === 'create' ? `create: ${FAIL}` : `create: ["true"], delete: ${FAIL}`),
    ]);
    if (step !== 'create') await stack.up();
    if (step === 'update') write(command(`create: ["true"], update: ${FAIL}`));
    const run = (showSecrets: boolean) => failure(stack[step === 'delete' ? 'destroy' : 'up']({ showSecrets }));
    const hidden = await run(false);
    expect(hidden.diagnostics[0]?.hint).toContain('--show-secrets');
    expect((await run(true)).diagnostics[0]?.hint).toBe('It said:\nHUSHABYE');
    expect(JSON.stringify([hidden.message, hidden.report, events, readFiles(dir)])).not.toContain('HUSHABYE');
  });

  test('is shown by --show-secrets, but never in events', async () => {
    const { dir } = await localProject([command(`create: ${FAIL}`)]);
    const shows = async (...flags: string[]) => {
      const { stdout, stderr } = await runCli(dir, ['up', '--yes', ...flags]);
      return (stdout + stderr).includes('HUSHABYE');
    };
    expect([await shows(), await shows('--show-secrets'), await shows('--show-secrets', '--events')]).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('is shown if it had no secret', async () => {
    const { stack } = await localProject([command(`create: ${FAIL}`, 'open')]);
    expect((await failure(stack.up())).diagnostics[0]?.hint).toBe('It said:\nOPEN');
  });
});

test('output that is too long to keep is missing, and never cut short', async () => {
  const run = 'run: { type: local:Command, properties: { create: [seq, "1000000"] } }';
  const { stack, write } = await localProject([run]);
  await stack.up();
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
  write(run, 'user: { type: local:File, properties: { path: out, content: "${run.stdout}" } }');
  expect((await failure(stack.up())).message).toContain('stdout');
});

test.each([
  ['', '', false],
  ['', ', delete: ["true"]', false],
  [', delete: ["true"]', '', true],
])('replacing a command with "%s" by one with "%s" breaks its dependents: %s', async (before, after, broken) => {
  const program = (word: string, rest: string) => [
    `run: { type: local:Command, properties: { create: [echo, ${word}]${rest} } }`,
    'user: { type: local:File, properties: { path: out, content: "${run.stdout}" } }',
  ];
  const { stack, write } = await localProject(program('one', before));
  await stack.up();
  write(...program('two', after));
  const plan = await stack.preview();
  expect(actionsOf(plan)).toEqual(['replace run', 'update user']);
  expect(JSON.stringify(plan).includes('broken for a while')).toBe(broken);
});
