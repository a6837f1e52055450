// Components from git, with the real git and repositories on this computer.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempFolder, writeFiles } from '../support/folder.js';

const site = (page: string) => ({
  'web/site.yaml': `resources:
  inner: { type: ../parts/inner.ts }
outputs:
  text: \${$file(component.dir & '/page.txt')} \${inner.word} \${$count($files(component.dir & '/*.txt'))}
`,
  'web/page.txt': page,
  'parts/inner.ts': "export default { build: () => ({ word: 'inner' }) };",
});

function setUp(files: Record<string, string> = site('one')) {
  const env = { HOME: tempFolder(), GIT_CONFIG_NOSYSTEM: '1' };
  const repository = tempFolder();
  const identity = ['-c', 'user.name=Ana', '-c', 'user.email=ana@example.com'];
  const git = (...words: string[]) =>
    execFileSync('git', [...identity, ...words], { cwd: repository, env: { ...process.env, ...env } })
      .toString()
      .trim();
  const release = (next: Record<string, string>, tag = 'v1.0.0') => {
    writeFiles(repository, next);
    git('add', '--all');
    git('commit', '--quiet', '--message', tag);
    git('tag', '--force', '--annotate', '--message', tag, tag);
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch', 'main');
  const first = release(files);
  const url = pathToFileURL(repository).href;
  const dir = join(tempFolder({ 'a/b/c/d/e/f/stacks/dev.yaml': 'sandbox: true' }), 'a/b/c/d/e/f');
  const use = (type: string) =>
    writeFiles(dir, {
      'drystone.yaml': `name: shop\nresources:\n  site:\n    type: ${type}\noutputs:\n  text: \${site.text}\n`,
    });
  const useVersion = (version: string) => use(`git+${url}//web/site.yaml?version=${version}`);
  useVersion('v1.0.0');
  const run = (...words: string[]) => runCli(dir, words, { env });
  return {
    repository,
    url,
    dir,
    env,
    first,
    git,
    release,
    use,
    useVersion,
    run,
    text: async () => (await run('up', '--yes', '--json')).json.outputs.text,
    lock: () => JSON.parse(readFileSync(join(dir, 'drystone.lock'), 'utf8')),
    dropCache: () => rmSync(join(dir, '.drystone/components'), { recursive: true }),
  };
}

test('a component is fetched, pinned, and then works without its repository', async () => {
  const { repository, url, dir, first, run, text, lock } = setUp();
  expect((await run('validate')).stderr).toContain('drystone component install');
  expect(await text()).toBe('one inner 1');
  expect(lock()).toEqual({ format: 3, providers: {}, components: { [`${url}?version=v1.0.0`]: { commit: first } } });

  renameSync(join(repository, '.git'), join(repository, 'gone'));
  expect(await text()).toBe('one inner 1');
  writeFiles(dir, { 'site.test.yaml': 'tests:\n  reads:\n    expect: ["${site.text = \'one inner 1\'}"]\n' });
  for (const command of ['validate', 'schema', 'test']) expect(await run(command)).toMatchObject({ status: 0 });
  expect((await run('explain', `git+${url}//web/site.yaml?version=v1.0.0`)).stdout).toContain('text');
});

test('a moved tag is noticed, and changes nothing until it is upgraded', async () => {
  const { first, release, run, text, dropCache } = setUp();
  await text();
  const second = release(site('two'));
  expect((await run('component', 'install')).stderr).toContain('has been moved');
  dropCache();
  expect((await run('preview')).stderr).toContain('has been moved');
  expect(await text()).toBe('one inner 1');
  expect((await run('component', 'install', '--upgrade', '--json')).json).toMatchObject([
    { version: 'v1.0.0', commit: second, previous: first },
  ]);
  expect(await text()).toBe('two inner 1');
});

test.each([
  ['program: ./main.ts', "import { defineProgram } from 'drystone'; export default defineProgram(BUILD);"],
  ['resources: { outer: { type: ./main.ts } }', 'export default { build: BUILD };'],
])('a component that code uses is installed and upgraded, with %s', async (yaml, code) => {
  const { url, dir, env, first, release } = setUp();
  const build = `({ resource }) => void resource('site', 'git+${url}//web/site.yaml?version=main')`;
  writeFiles(dir, { 'drystone.yaml': `name: shop\n${yaml}\n`, 'main.ts': code.replace('BUILD', build) });
  const run = (...words: string[]) => runCli(dir, [...words, '--json'], { env: { ...env, DRYSTONE_ISOLATE: '' } });
  expect((await run('component', 'install')).json).toMatchObject([{ commit: first }]);
  expect(await run('validate')).toMatchObject({ status: 0 });
  const second = release(site('two'));
  expect((await run('component', 'install', '--upgrade')).json).toMatchObject([{ commit: second, previous: first }]);
});

test('a branch stays at its pinned commit, and a commit is a version too', async () => {
  const { release, useVersion, text, dropCache } = setUp();
  useVersion('main');
  await text();
  const second = release(site('two'), 'v2.0.0');
  dropCache();
  expect(await text()).toBe('one inner 1');
  useVersion(second);
  expect(await text()).toBe('two inner 1');
});

test('a plan that is saved at the first use applies in a fresh clone', async () => {
  const { run, dropCache } = setUp();
  expect(await run('preview', '--out', 'next.plan')).toMatchObject({ status: 0 });
  dropCache();
  expect(await run('up', '--plan', 'next.plan', '--yes')).toMatchObject({ status: 0 });
});

test("the user's git settings apply, and a hook's variables do not", async () => {
  const { repository, url, dir, env, use, git, lock } = setUp();
  writeFiles(env.HOME, { '.gitconfig': `[url "${url}"]\n  insteadOf = ssh://git@parts.invalid/team/parts.git\n` });
  use('git+ssh://git@parts.invalid/team/parts.git//web/site.yaml?version=v1.0.0');
  const hook = { ...env, GIT_DIR: join(repository, '.git'), GIT_ALLOW_PROTOCOL: 'file' };
  expect(await runCli(dir, ['component', 'install'], { env: hook })).toMatchObject({ status: 0 });
  expect(Object.keys(lock().components)).toEqual(['ssh://git@parts.invalid/team/parts.git?version=v1.0.0']);
  expect(git('branch', '--show-current')).toBe('main');
});

test('paths and links do not lead out of the repository', async () => {
  const { repository, release, run } = setUp();
  symlinkSync(join(tempFolder({ 'own.txt': 'own' }), 'own.txt'), join(repository, 'web/link.txt'));
  release({
    'web/site.yaml':
      "resources:\n  up: { type: ../../../../own.yaml }\noutputs:\n  text: ${$file(component.dir & '/link.txt')}",
  });
  const { stderr } = await run('preview');
  expect(stderr).toContain("lies outside the component's repository");
  expect(stderr).toMatch(/link\.txt" does not exist/);
});

test.each([
  ['URL//web/site.yaml?version=v1.0.1', 'Did you mean "v1.0.0"?'],
  ['URL//web/sight.yaml?version=v1.0.0', 'has no file web/sight.yaml'],
  ['URL-absent//web/site.yaml?version=v1.0.0', 'git could not fetch'],
  [`URL//web/site.yaml?version=${'a'.repeat(40)}`, 'has no commit'],
  ['URL//web/site.yaml', 'has to end in ?version='],
  ['URL/web/site.yaml?version=v1.0.0', 'then //'],
  ['URL//../site.yaml?version=v1.0.0', 'inside the repository'],
  ['URL//web/site.yaml?version=v1.0.0&access_token=hunter2', 'has to end in ?version='],
  ['https://hunter2@127.0.0.1:9/parts.git//site.yaml?version=v1', 'cannot hold a login'],
  ['ssh://ana:hunter2@127.0.0.1:9/parts.git//site.yaml?version=v1', 'cannot hold a login'],
])('git+%s is refused on its line', async (address, cause) => {
  const { url, dir, use, run } = setUp();
  use(`git+${address.replace('URL', url)}`);
  const { status, stdout, stderr } = await run('preview');
  expect(status).not.toBe(0);
  expect(stderr).toContain(cause);
  expect(stderr).toContain('drystone.yaml:4');
  expect(stdout + stderr).not.toContain('hunter2');
  expect(existsSync(join(dir, 'drystone.lock'))).toBe(false);
});
