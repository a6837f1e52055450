// What a run takes from outside its own state: other stacks, imported objects, files that it writes, and git.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openStack, runTests } from '../../src/index.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { codesOf, failure, fakeProject, thing } from '../support/project.js';

test("a lookup of a sibling stack's object is secret where that is, without its key", async () => {
  const object = '{ id: "1", inputs: { name: "db", value: "zq7x9", note: "open" } }';
  const dir = tempFolder({
    'stacks/prod.yaml': '',
    'stacks/app.yaml': '',
    'stacks/broken.yaml': 'state: [',
    'vault.js': `export default { resources: { Entry: {
      inputs: { name: 'string', value: 'string', note: 'string' }, lookup: { by: ['name'], id: () => '1' },
      create: () => ({ id: '1' }), read: () => (${object}), import: () => (${object}) } } };`,
    'drystone.yaml': `name: shop
providers: { vault: { source: ./vault.js } }
resources:
  entry: { type: "vault:Entry", when: "\${stack = 'prod'}", properties: { name: db, value: "\${$secret('zq7x9')}", note: open } }`,
  });
  await (await openStack({ dir, stack: 'prod', env: { DRYSTONE_PASSPHRASE: 'only prod has this one' } })).up();
  writeFiles(dir, {
    'drystone.yaml': `name: shop
providers: { vault: { source: ./vault.js } }
lookups: { found: { type: "vault:Entry", properties: { name: db } } }
outputs: { value: "\${found.value}", note: "\${found.note}" }`,
  });
  const notices: string[] = [];
  const app = await openStack({
    dir,
    stack: 'app',
    host: { tell: (event) => void (event.type === 'notice' && notices.push(event.message)) },
  });
  expect((await app.up()).outputs).toEqual({ value: '[secret]', note: 'open' });
  expect(JSON.stringify(readFiles(`${dir}/.drystone`))).not.toContain('zq7x9');
  expect(notices.join()).toContain('The state of the stack broken cannot be read');
});

test('import encrypts what looks like a password, and leaves names and switches in the open', async () => {
  const { cloud, dir, stack, write } = await fakeProject();
  const hidden = {
    env: { DB_PASSWORD: 'hush1', apiKey: 'hush2', URL: 'postgres://me:hush3@db/app' },
    list: [{ name: 'SLACK_TOKEN', value: 'hush4' }],
    script: '#!/bin/sh\nexport PGPASSWORD="hush5"',
    json: '[{"name":"DB_PASS","value":"hush6"}]',
    encoded: btoa('admin_password: hush7'),
  };
  const open = {
    DB_PASSWORD_ARN: 'open1',
    secret: 'open2',
    API_SECRET: 'arn:aws:secretsmanager:eu-west-1:1:secret:open3',
    start: 'PASSWORD=$FROM_VAULT open4',
    NEEDS_PASSWORD: 'true',
  };
  const { id } = cloud.add('Thing', 'east', { name: 'old', rules: { ...hidden, ...open } });
  write([thing('a')]);
  expect((await stack.import({ type: 'fake:Thing', name: 'old', id })).secrets).toHaveLength(7);
  expect(readFiles(dir)['drystone.yaml']?.match(/open\d/g)).toHaveLength(4);
  await stack.up();
  expect(cloud.takeLog()).toEqual(['create a']);
  const stored = JSON.stringify(readFiles(dir));
  expect([stored.match(/hush\d/g), stored.includes(hidden.encoded)]).toEqual([null, false]);
});

test('a file that the plan changes is read with its new content, or the plan says that it is not', async () => {
  const dir = tempFolder({ 'stacks/dev.yaml': '', 'out/a': '', 'out/b': '' });
  const write = (content: string) =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop
resources:
  copy: { type: "local:File", properties: { path: copy, source: out/a }, options: { dependsOn: [a] } }
  token: { type: "random:String", when: ${content.includes('token')} }
  c: { type: "local:File", properties: { path: c, content: "\${$file(b.path)}c" } }
  b: { type: "local:File", properties: { path: out/b, content: "\${$file('./out/a')}b" }, options: { import: out/b } }
  a: { type: "local:File", properties: { path: out/a, content: "${content}" }, options: { import: out/a } }
outputs: { zip: "\${$archive('out')}" }`,
    });
  write('1');
  const stack = await openStack({ dir });
  await stack.up();
  write('2');
  await stack.preview({ saveTo: '.drystone/saved' });
  expect(codesOf(await stack.up({ plan: '.drystone/saved' }))).toEqual([]);
  expect(readFiles(dir)).toMatchObject({ c: '2bc', copy: '2' });
  expect(await stack.preview()).toMatchObject({ changes: [], outputChanges: [] });
  for (const content of ['${token.result}', "${$file('out/a')}again"]) {
    write(content);
    expect((await stack.preview()).diagnostics).toContainEqual(
      expect.objectContaining({ code: 'outdated-file', address: 'a' }),
    );
  }
  await stack.up();
  expect(readFiles(dir)['out/a']).toBe('2again');
});

test('a copy that does not wait for the writer of its source is told to', async () => {
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'drystone.yaml': `name: shop
resources:
  a: { type: "local:File", properties: { path: a, content: new } }
  copy: { type: "local:File", properties: { path: copy, source: a } }`,
  });
  const { diagnostics } = await failure((await openStack({ dir })).up());
  expect(diagnostics).toMatchObject([{ address: 'copy', hint: 'Name that resource under dependsOn.' }]);
});

test('a checkout that lacks the commit that was last deployed gets a warning', async () => {
  const { dir, stack, deploy, write } = await fakeProject();
  const env = { ...process.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' };
  const git = (...words: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...words], { cwd: dir, env });
  const commit = (message: string) => git('commit', '-q', '--allow-empty', '-m', message);
  git('init', '-q');
  commit('first');
  commit('second');
  await deploy([thing('a', 'value: new')]);
  commit('third');
  write([thing('a', 'value: old')]);
  expect(codesOf(await stack.preview())).toEqual([]);
  git('checkout', '-q', 'HEAD~2');
  expect(codesOf(await stack.preview())).toEqual(['commit-missing']);
  // In a shallow clone only the date of its commit tells.
  const cut = () => writeFiles(dir, { '.git/shallow': git('rev-parse', 'HEAD') });
  cut();
  expect(codesOf(await stack.preview())).toEqual(['commit-missing']);
  env.GIT_COMMITTER_DATE = '2090-01-01T00:00:00Z';
  commit('later');
  cut();
  expect(codesOf(await stack.preview())).toEqual([]);
});

test('a sandbox does not read the remote store of a stack that it finds by path', async () => {
  const dir = tempFolder({
    'network/drystone.yaml': 'name: network',
    'network/stacks/prod.yaml': 'state: postgres://me@127.0.0.1:1/none\nsecrets: passphrase',
    'stacks/dev.yaml': 'sandbox: true',
    'drystone.yaml': 'name: shop\nlookups: { net: { type: "core:Stack", properties: { stack: prod, path: network } } }',
  });
  expect(codesOf(await failure((await openStack({ dir })).preview()))).toEqual(['sandbox-refused']);
});

test('drystone test writes no file outside its folder', async () => {
  const outside = tempFolder();
  const dir = tempFolder({
    'stacks/dev.yaml': '',
    'drystone.yaml': `name: shop
resources: { f: { type: "local:File", properties: { path: ${JSON.stringify(`${outside}/f`)}, content: x }, options: { retainOnDelete: true } } }`,
    'a.test.yaml': 'tests: { up: { run: up, expect: ["${true}"] } }',
  });
  expect([codesOf((await runTests({ dir })).tests[0]!), readFiles(outside)]).toEqual([['sandbox-refused'], {}]);
});
