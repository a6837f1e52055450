import { createHash } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import yauzl from 'yauzl';
import { openStack, runTests } from '../../src/index.js';
import { gist, watching } from '../features/watch/watching.js';
import { runCli } from '../support/cli.js';
import { readFiles, tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';

const CACHE = '.drystone/.archives';
const onPosix = test.skipIf(process.platform === 'win32');

/** A project that copies the archive to out.zip. */
async function project(call: string, files: Record<string, string> = { 'api/index.js': 'one' }, resources = {}) {
  const copy = { type: 'local:File', properties: { path: 'out.zip', source: `\${${call}}` } };
  const program = { name: 'shop', resources: { ...resources, copy }, outputs: { path: '${copy.source}' } };
  const dir = tempFolder({ 'drystone.yaml': JSON.stringify(program), 'stacks/dev.yaml': 'sandbox: true', ...files });
  return { dir, stack: await openStack({ dir }), archives: () => readdirSync(join(dir, CACHE)) };
}

/** Each entry of out.zip as its name, mode and text, read by another library than the one that wrote it. */
async function entriesIn(dir: string) {
  const zip = await promisify<Buffer, yauzl.ZipFile>(yauzl.fromBuffer)(readFileSync(join(dir, 'out.zip')));
  const entries: yauzl.Entry[] = [];
  await new Promise((resolve) => zip.on('entry', (entry) => entries.push(entry)).on('end', resolve));
  const read = promisify(zip.openReadStream.bind(zip)) as (entry: yauzl.Entry) => Promise<NodeJS.ReadableStream>;
  const describe = async (entry: yauzl.Entry) => {
    const mode = ((entry.externalFileAttributes >>> 16) & 0o777).toString(8);
    return `${entry.fileName} ${mode} ${(await buffer(await read(entry))).toString()}`;
  };
  return Promise.all(entries.map(describe));
}

test('leaves out what it should, and adds files that are given as text', async () => {
  const names = ['.env', 'a/.env.prod', '.git/x', 'a/.drystone/x', 'a/b.md', 'a/tests/x', 'top', 'docs/x.png'];
  const kept = ['.well-known/x', '10', '9', 'a/top', 'e\u0301 (1)', 'over'];
  const options = `{ 'exclude': ['*.md', 'tests/', '/top', 'docs\\\\*.png'], 'files': { './over': '#!new', 'b/.env': 'B' } }`;
  const files = Object.fromEntries([...names, ...kept].map((name) => [`a [1]/${name}`, 'x']));
  const { dir, stack } = await project(`$archive('a [1]/', ${options})`, files);
  await stack.up();
  expect(await entriesIn(dir)).toEqual([
    '.well-known/x 644 x',
    '10 644 x',
    '9 644 x',
    'a/top 644 x',
    'b/.env 644 B',
    'over 755 #!new',
    'é (1) 644 x',
  ]);
});

onPosix('follows only the links that stay inside, and has two modes', async () => {
  const files = { 'api/a/x': 'x', 'api/b/y': 'y', 'api/.env': 'S', 'other/z': 'z' };
  const { dir, stack } = await project("$archive('api')", files);
  const links = { out: '../other', file: '../other/z', gone: 'no', env: '.env', 'a/b': '../b', 'b/a': '../a', up: '.' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, 'api', name));
  chmodSync(join(dir, 'api/a/x'), 0o700);
  chmodSync(join(dir, 'api/b/y'), 0o660);
  await stack.up();
  expect(await entriesIn(dir)).toEqual(['a/b/y 644 y', 'a/x 755 x', 'b/a/x 755 x', 'b/y 644 y']);
});

test.each(['Pacific/Kiritimati', 'America/Los_Angeles'])('has a fixed path and fixed bytes, in %s too', async (TZ) => {
  const { dir } = await project("$archive('api')", { 'api/b': 'two '.repeat(50), 'api/a': 'one' });
  const { stdout } = await runCli(dir, ['eval', "$archive('api') & ' ' & $fileSha256($archive('api'))"], {
    env: { ...process.env, TZ },
  });
  // If this changes, every deployed archive is uploaded again.
  expect(stdout.trim().split(' ')).toEqual([
    `${CACHE}/96e93b8c2bda7a2e23cfacfb02db75cf.zip`,
    'fdba7f27c570dd9eca5c81218c496a6f6eaef80a1304d9c4508e53e70aa1b2b9',
  ]);
});

test('a change is an update, and a saved plan applies in another clone unless the code differs', async () => {
  const call = "$archive('api', { 'files': { 'id': id.result } })";
  const { dir, stack } = await project(call, undefined, { id: { type: 'random:String' } });
  await stack.preview({ saveTo: 'plan' });
  const [same, other] = [tempFolder(), tempFolder()];
  for (const clone of [same, other]) cpSync(dir, clone, { recursive: true });
  writeFiles(other, { 'api/more.js': '' });
  expect(codesOf(await failure((await openStack({ dir: other })).up({ plan: 'plan' })))).toEqual(['plan-outdated']);

  const clone = await openStack({ dir: same });
  await clone.up({ plan: 'plan' });
  rmSync(join(same, CACHE), { recursive: true });
  expect(actionsOf(await clone.preview())).toEqual([]);
  writeFiles(same, { 'api/index.js': 'two' });
  expect(actionsOf(await clone.up())).toEqual(['update copy']);
  expect(await entriesIn(same)).toContain('index.js 644 two');
});

const SECRET_FILE = { type: 'local:File', properties: { path: 'api/key', content: "${$secret('hunter2')}" } };

onPosix.each([
  ['among its files', "$archive('api', { 'files': { 'key': $secret('hunter2') } })", {}],
  ['joined before the call', "($key := $secret('hunter') & '2'; $archive('api', { 'files': { 'key': $key } }))", {}],
  ['in its folder', "$archive('api')", { key: SECRET_FILE }],
])('an archive with a secret %s is private', async (_, call, resources) => {
  const plain = await project("$archive('api')", { 'api/index.js': 'one', 'api/key': 'hunter2' });
  await plain.stack.preview();
  const { dir, stack, archives } = await project(call, undefined, resources);
  await stack.up();
  const report = await stack.up();
  expect(report.outputs.path).toBe('[secret]');
  expect(await entriesIn(dir)).toContain('key 644 hunter2');

  const name = archives().find((one) => one.startsWith('secret-'))!;
  expect(archives().filter((one) => one.endsWith(plain.archives()[0]!))).toEqual([]);
  for (const path of [join(CACHE, name), 'out.zip']) expect(statSync(join(dir, path)).mode & 0o777).toBe(0o600);
  const told = JSON.stringify([report, Object.values(readFiles(join(dir, '.drystone')))]);
  expect(told).not.toContain(name);
  expect(told).not.toContain(
    createHash('sha256')
      .update(readFileSync(join(dir, 'out.zip')))
      .digest('hex'),
  );
});

test("leaves out Drystone's own files, so that an archive of the project does not change with each run", async () => {
  const copy = {
    type: 'local:File',
    properties: { path: 'out.zip', source: "${$archive('.', {'exclude': '*.zip'})}" },
  };
  const resources = { password: { type: 'random:Password' }, copy };
  const dir = tempFolder({
    'drystone.yaml': JSON.stringify({ name: 'shop', state: './state', resources }),
    'stacks/dev.yaml': '',
    'stacks/prod.yaml': 'extends: ../base.yaml',
    'base.yaml': 'state: file://./other',
    'other/prod/locks/a.json': '{}',
    'other/notes': 'x',
    'old.key': `\ufeffdrystone-key-v1 ${'a'.repeat(43)}\r\n`,
  });
  const stack = await openStack({
    dir,
    stack: 'dev',
    env: { ...process.env, DRYSTONE_KEY_FILE: join(dir, 'team.key') },
  });
  await stack.preview({ saveTo: 'plan' });
  await stack.up({ plan: 'plan' });
  expect(readdirSync(dir)).toEqual(expect.arrayContaining(['plan', 'state', 'team.key']));
  expect((await entriesIn(dir)).map((entry) => entry.split(' ')[0])).toEqual(['drystone.yaml', 'other/notes']);
  cpSync(join(dir, 'state/dev/snapshots'), join(dir, 'state/removed/snapshots'), { recursive: true });
  expect(actionsOf(await stack.up())).toEqual([]);
});

onPosix('leaves out a link to what is excluded', async () => {
  const files = { 'api/secrets.json': 'S', 'api/private/a': 'S', 'api/lib/key': 'S', 'api/lib/b': 'b' };
  const { dir, stack } = await project("$archive('api', { 'exclude': ['secrets.json', 'private', 'lib/key'] })", files);
  const links = { 'config.json': 'secrets.json', again: 'config.json', public: 'private', a: 'private/a', l: 'lib' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, 'api', name));
  await stack.up();
  expect(await entriesIn(dir)).toEqual(['l/b 644 b', 'lib/b 644 b']);
});

onPosix('an archive with a private file is private, and has the same path', async () => {
  const [open, closed] = [await project("$archive('api')"), await project("$archive('api')")];
  chmodSync(join(open.dir, 'api/index.js'), 0o644);
  chmodSync(join(closed.dir, 'api/index.js'), 0o600);
  const path = (await open.stack.up()).outputs.path as string;
  expect((await closed.stack.up()).outputs.path).toBe(path);
  const modes = [join(open.dir, path), join(closed.dir, path), join(closed.dir, 'out.zip')];
  expect(modes.map((file) => statSync(file).mode & 0o777)).toEqual([0o644, 0o600, 0o600]);
  expect(actionsOf(await closed.stack.preview())).toEqual([]);
});

onPosix.each(['aws-function', 'azure-web-app'])(
  'the call in %s refuses a folder that holds the project',
  async (name) => {
    const component = readFileSync(new URL(`../../stdlib/components/${name}.yaml`, import.meta.url), 'utf8');
    const call = /\$archive\(.*?\)/.exec(component)![0].replace('inputs.exclude', '[]');
    for (const folder of ['.', 'api/../..', 'link']) {
      const { dir, stack } = await project(call.replace('inputs.folder', `'${folder}'`));
      symlinkSync('.', join(dir, 'link'));
      expect((await failure(stack.preview())).message).toContain('holds the whole project');
    }
  },
);

/** A TypeScript program that copies the archive to out.zip. */
async function inCode(call: string) {
  const dir = tempFolder({
    'drystone.yaml': 'name: shop\nprogram: ./main.ts',
    'stacks/dev.yaml': 'sandbox: true',
    'api/index.js': 'one',
    'api/a.md': '',
    'main.ts': `import { defineProgram } from 'drystone';
      export default defineProgram(({ resource, archive }) => {
        const password = resource('password', 'random:Password');
        const path = ${call};
        resource('copy', 'local:File', { path: 'out.zip', source: path });
        return { path };
      });`,
  });
  return { dir, stack: await openStack({ dir }) };
}

test('a program in code makes the same archive as an expression', async () => {
  const { stack } = await inCode("archive('api', { exclude: ['*.md'], files: undefined })");
  const inYaml = await project("$archive('api')");
  expect((await stack.up()).outputs.path).toBe((await inYaml.stack.up()).outputs.path);
});

onPosix('an archive that code makes from a secret is secret', async () => {
  const { dir, stack } = await inCode("archive('api', { files: { key: password.result.apply(() => 'hunter2') } })");
  expect((await stack.up()).outputs.path).toBe('[secret]');
  expect(await entriesIn(dir)).toContain('key 644 hunter2');
  const [name] = readdirSync(join(dir, CACHE));
  expect(name).toMatch(/^secret-/);
  for (const path of [join(CACHE, name!), 'out.zip']) expect(statSync(join(dir, path)).mode & 0o777).toBe(0o600);
  expect(actionsOf(await stack.preview())).toEqual([]);
});

test('a mistake in code names its line when planning, and quotes no secret', async () => {
  const missing = await inCode("archive('apj', { files: { key: password.result } })");
  expect((await failure(missing.stack.preview())).diagnostics[0]).toMatchObject({
    message: 'the folder "apj" does not exist',
    file: 'main.ts',
    line: 4,
  });
  const hidden = await inCode("archive(password.result.apply(() => 'hunter' + 2))");
  const told = JSON.stringify(await hidden.stack.up().catch((thrown: unknown) => thrown));
  expect(told).toContain('archive failed while computing from a secret');
  expect(told).not.toContain('hunter2');
});

test('deletes the archives that have not been used for a day', async () => {
  const { dir, stack, archives } = await project("$archive('api')");
  await stack.preview();
  const [used] = archives();
  writeFiles(dir, { [`${CACHE}/old.zip`]: '', [`${CACHE}/recent.zip`]: '' });
  for (const name of ['old.zip', used!]) utimesSync(join(dir, CACHE, name), new Date(2020, 0), new Date(2020, 0));
  await stack.preview();
  expect(archives().sort()).toEqual([used, 'recent.zip']);
});

test('a watch sees an edit and a new file, and a test can deploy', async () => {
  const tests = 'tests:\n  deploys:\n    run: up\n    expect:\n      - ${$contains(copy.source, ".zip")}';
  const { dir, stack } = await project("$archive('api')", { 'api/lib/a.js': 'one', 'a.test.yaml': tests });
  expect((await runTests({ dir })).tests).toMatchObject([{ passed: true }]);
  await stack.up();
  const { first, next } = await watching(dir);
  expect(gist(first)).toEqual([]);
  writeFiles(dir, { 'api/lib/.new': '' });
  expect(gist(await next())).toEqual(['update copy']);
  rmSync(join(dir, 'api/lib/.new'));
  expect(gist(await next())).toEqual([]);
  writeFiles(dir, { 'api/lib/a.js': 'two' });
  expect(gist(await next())).toEqual(['update copy']);
});

test.each([
  ["$archive('apj')", 'the folder "apj" does not exist'],
  ["$archive('apj', { 'files': { 'id': id.result } })", 'the folder "apj" does not exist'],
  ["$archive('api/index.js')", 'is a file'],
  ["$archive('api', { 'exclude': '*.js' })", 'has no files'],
  ["$archive('api', ['*.md'])", 'must be a mapping'],
  ["$archive('api', { 'excludes': [] })", 'has no option "excludes"'],
  ["$archive('api', { 'exclude': ['!a'] })", 'cannot start with "!"'],
  ["$archive('api', { 'files': { 'a/../../x': '' } })", 'is not the path of a file inside'],
  ["$archive('api', { 'files': { 'x': 1 } })", 'must be text'],
  ["$archive('api', { 'files': { 'index.js/x': '' } })", 'both a file and a folder'],
])('%s is refused', async (call, message) => {
  const { stack } = await project(call, undefined, { id: { type: 'random:String' } });
  expect((await failure(stack.preview())).diagnostics).toMatchObject([{ message: expect.stringContaining(message) }]);
});

onPosix('refuses a folder that is too large without reading it', async () => {
  const { dir, stack } = await project("$archive('api')");
  truncateSync(join(dir, 'api/index.js'), 501 * 1024 * 1024);
  expect((await failure(stack.preview())).message).toContain('more than 500 MB');
});
