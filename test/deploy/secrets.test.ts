import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, openStack, type StackEvent } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure } from '../support/project.js';

const VALUE = 'correct-horse-battery';
const PROGRAM = `name: shop
config:
  apiKey: { type: string, secret: true }
  other: { type: string, secret: true, optional: true }
resources:
  v:
    type: core:Value
    properties:
      input: { open: neighbour, url: "https://x/\${config.apiKey}" }
outputs:
  all: \${v.output}
`;

function setUp(stackFile = '', program = PROGRAM) {
  const dir = tempFolder({ 'drystone.yaml': program, 'stacks/dev.yaml': stackFile });
  const home = tempFolder();
  const events: StackEvent[] = [];
  const open = (env: Record<string, string> = {}) =>
    openStack({ dir, env: { HOME: home, ...env }, host: { tell: (event) => void events.push(event) } });
  return { dir, events, open, keyFile: join(home, '.config/drystone/key') };
}

test('a key file is made on first need, announced once, and keeps the secret out of every file and event', async () => {
  const { dir, events, open, keyFile } = setUp();
  const stack = await open();
  await stack.config.set('apiKey', VALUE);
  const result = await stack.up();
  expect(result.outputs).toEqual({ all: { open: 'neighbour', url: '[secret]' } });
  expect(await stack.outputs({ showSecrets: true })).toEqual({ all: { open: 'neighbour', url: `https://x/${VALUE}` } });
  expect([
    (await stack.config.get('apiKey')).value,
    (await stack.config.get('apiKey', { showSecrets: true })).value,
  ]).toEqual(['[secret]', VALUE]);

  expect(JSON.stringify([readFiles(dir), events, result])).not.toContain(VALUE);
  expect(events.filter((event) => event.type === 'notice' && event.code === 'new-key-file')).toMatchObject([
    { message: expect.stringContaining(keyFile) },
  ]);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
});

test('a stack without secrets needs no key', async () => {
  const { open, keyFile } = setUp('', 'name: shop\nresources:\n  r: { type: "random:String" }\n');
  await (await open()).up();
  expect(existsSync(keyFile)).toBe(false);
});

test('a lost key file is an error, and is not quietly replaced', async () => {
  const { dir, open, keyFile } = setUp();
  const stack = await open({ DRYSTONE_CONFIG_API_KEY: VALUE });
  await stack.up();
  rmSync(keyFile);
  const before = readFiles(dir);
  for (const run of [
    () => stack.up(),
    () => stack.destroy(),
    () => stack.state.list(),
    () => stack.config.set('other', 'x'),
  ]) {
    expect(codesOf(await failure(run()))).toEqual(['no-key']);
  }
  expect([existsSync(keyFile), readFiles(dir)]).toEqual([false, before]);
});

test('a wrong passphrase opens nothing and adds nothing, and validate needs none', async () => {
  const { dir, open, keyFile } = setUp();
  await (await open({ DRYSTONE_PASSPHRASE: 'right' })).config.set('apiKey', VALUE);
  const wrong = await open({ DRYSTONE_PASSPHRASE: 'wrong' });
  expect((await failure(wrong.preview())).diagnostics).toMatchObject([{ code: 'wrong-key', file: 'stacks/dev.yaml' }]);
  expect(codesOf(await failure(wrong.config.set('other', 'x')))).toEqual(['wrong-key']);
  expect(codesOf(await failure((await open()).preview()))).toEqual(['no-key']);
  expect(await (await openProject({ dir, env: {} })).validate()).toMatchObject({
    valid: true,
    diagnostics: [{ code: 'unused-setting' }],
  });
  expect(existsSync(keyFile)).toBe(false);
});

test('the key is proved before any work starts', async () => {
  const program =
    'name: shop\nresources:\n  f: { type: "local:File", properties: { path: made, content: x } }\n  p: { type: "random:Password", options: { dependsOn: [f] } }\n';
  const { dir, open } = setUp('secrets: passphrase\n', program);
  expect(codesOf(await failure((await open()).up()))).toEqual(['no-key']);
  expect(existsSync(join(dir, 'made'))).toBe(false);
});

test.each([
  [
    (text: string) =>
      text.replace(/(v1\.keyfile\.[\w-]+\.[\w-]+\.)(.)/, (_all, head, first) => head + (first === 'A' ? 'B' : 'A')),
    'damaged-secret',
  ],
  [(text: string) => text.replace('v1.', 'v2.'), 'newer-format'],
])('an encrypted value that was changed is refused (%#)', async (edit, code) => {
  const { dir, open } = setUp();
  const stack = await open();
  await stack.config.set('apiKey', VALUE);
  writeFiles(dir, { 'stacks/dev.yaml': edit(readFileSync(join(dir, 'stacks/dev.yaml'), 'utf8')) });
  expect(codesOf(await failure(stack.preview()))).toEqual([code]);
});

test('a mistake about a secret does not quote it', async () => {
  const program = PROGRAM.replace('secret: true }', 'secret: true, pattern: "^sk_" }');
  const { open } = setUp(`config:\n  apiKey: ${VALUE}\n  unknown: 1\n`, program);
  const stack = await open();
  const errors = [await failure(stack.preview()), await failure(stack.config.set('apiKey', VALUE))];
  expect(errors.map(codesOf)).toEqual([expect.arrayContaining(['invalid-value']), ['invalid-value']]);
  expect(JSON.stringify(errors.map(({ diagnostics }) => diagnostics))).not.toContain(VALUE);
});

test("the sandbox's data is encrypted too, also what it held before the value became secret", async () => {
  const program = (secret: boolean) =>
    `name: shop\nconfig:\n  tag: { type: string, secret: ${secret} }\nresources:\n  t: { type: "aws:dynamodb:Table", properties: { partitionKey: { name: id, type: string }, tags: { key: "\${config.tag}" } } }\n`;
  const { dir, open } = setUp('sandbox: true\n', program(false));
  const stack = await open({ DRYSTONE_CONFIG_TAG: VALUE });
  await stack.up();
  expect(readFiles(dir)['.drystone/stacks/dev/sandbox/aws.log']).toContain(VALUE);
  writeFiles(dir, { 'drystone.yaml': program(true) });
  await stack.up();
  expect(JSON.stringify(readFiles(dir))).not.toContain(VALUE);
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [] });
});

test('a secret that comes back through a lookup or a command is still secret', async () => {
  const cat = JSON.stringify([process.execPath, '-p', 'fs.readFileSync(process.argv[1], "utf8")', '${file.path}']);
  const { dir, open } = setUp(
    '',
    `name: shop
config: { apiKey: { type: string, secret: true } }
resources:
  file: { type: "local:File", properties: { path: ../key.txt, content: "\${config.apiKey}" } }
  run: { type: "local:Command", properties: { create: ${cat} } }
lookups:
  seen: { type: "local:File", properties: { path: "\${file.path}" } }
outputs: { run: "\${run.stdout}", seen: "\${seen.content}" }`.replace('../key.txt', join(tempFolder(), 'key.txt')),
  );
  const stack = await open({ DRYSTONE_CONFIG_API_KEY: VALUE });
  expect([(await stack.up()).outputs, (await stack.preview()).outputs]).toEqual(
    Array(2).fill({ run: '[secret]', seen: '[secret]' }),
  );
  expect(JSON.stringify(readFiles(dir))).not.toContain(VALUE);
});

test('a value that becomes secret and changes at once leaves neither text behind', async () => {
  const { dir, open } = setUp('', PROGRAM.replace('secret: true', 'secret: false'));
  await (await open({ DRYSTONE_CONFIG_API_KEY: VALUE })).up();
  writeFiles(dir, { 'drystone.yaml': PROGRAM });
  const result = await (await open({ DRYSTONE_CONFIG_API_KEY: 'another-secret' })).up();
  expect(JSON.stringify([result, readFiles(dir)])).not.toMatch(/correct-horse|another-secret/);
});

test("a password in a state's address is not shown beside a mistake", async () => {
  const { dir } = setUp('', `name: shop\nstate: postgres://me:${VALUE}@127.0.0.1/db\nresorces: {}\n`);
  const { diagnostics } = await (await openProject({ dir })).validate();
  expect([diagnostics.at(-1)?.line, JSON.stringify(diagnostics).includes(VALUE)]).toEqual([3, false]);
});
