import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchStack } from '../../../src/index.js';
import { FolderWatcher } from '../../../src/features/watch/folder-watcher.js';
import { changesSince, snapshotFile, snapshotPlugin } from '../../../src/features/watch/snapshot.js';
import { tempFolder, writeFiles } from '../../support/folder.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../../support/project.js';
import { deployedProject, eventually, gist, planOf, watching } from './watching.js';

const project = (program: string, files: Record<string, string> = {}) =>
  tempFolder({ 'drystone.yaml': `name: shop\n${program}`, 'stacks/dev.yaml': '', ...files });
const output = (expression: string) => `outputs:\n  it: \${ ${expression} }\n`;

test('tells what each save changed, and keeps the last good plan through a mistake', async () => {
  const { dir, write } = await fakeProject();
  write([thing('a'), thing('b'), thing('c')]);
  const { first, next, plan } = await watching(dir);
  expect(first).toMatchObject({ type: 'plan', cause: 'start', stack: 'dev', files: [] });
  expect(first).not.toHaveProperty('delta');

  write([thing('new'), thing('a'), thing('b', 'value: 2')], { rest: 'outputs: { n: 1 }' });
  const good = await plan();
  expect(good).toMatchObject({ cause: 'save', files: ['drystone.yaml'] });
  expect(good.delta).toMatchObject({
    appeared: [{ address: 'new' }],
    went: [{ address: 'c' }],
    differ: [{ address: 'b' }],
    outputs: ['n'],
  });

  write([thing('a', 'valeu: 1')]);
  expect(await next()).toMatchObject({ type: 'mistake', lastGood: good.report, diagnostics: [{ line: 3 }] });
  write([thing('a'), thing('new'), thing('b', 'value: 2')], { rest: 'outputs: { n: 1 }' });
  expect((await plan()).delta).toEqual({ appeared: [], went: [], differ: [], outputs: [] });
});

test('follows an editor that saves by rename, and a program that goes and comes back', async () => {
  const dir = project(output('1'));
  const { next, plan } = await watching(dir);
  for (const value of [2, 3]) {
    writeFileSync(join(dir, 'draft'), `name: shop\n${output(String(value))}`);
    renameSync(join(dir, 'drystone.yaml'), join(dir, 'drystone.yaml~'));
    renameSync(join(dir, 'draft'), join(dir, 'drystone.yaml'));
    expect((await plan()).report.outputs).toEqual({ it: value });
  }
  renameSync(join(dir, 'drystone.yaml'), join(dir, 'away'));
  expect(gist(await next())).toEqual(['unreadable-file']);
  renameSync(join(dir, 'away'), join(dir, 'drystone.yml'));
  expect((await plan()).report.outputs).toEqual({ it: 3 });
});

test('follows included files into folders that do not exist yet', async () => {
  const dir = project('include: [parts/**/*.yaml]\n');
  const { next, plan } = await watching(dir);
  writeFiles(dir, { 'parts/deep/er/a.yaml': 'outputs: { a: 1 }' });
  expect(await plan()).toMatchObject({ files: ['parts/deep/er/a.yaml'], report: { outputs: { a: 1 } } });
  writeFiles(dir, { 'parts/deep/er/a.yaml': 'outputs: { a: 2 }', 'parts/b.yaml': 'outputs: { b: 1 }' });
  expect((await plan()).report.outputs).toEqual({ a: 2, b: 1 });
  rmSync(join(dir, 'parts/deep'), { recursive: true });
  expect((await plan()).report.outputs).toEqual({ b: 1 });
  writeFiles(dir, { 'parts/b.yaml': 'outputs: [' });
  expect((await next()).diagnostics).toMatchObject([{ file: 'parts/b.yaml' }]);
});

test('follows a file outside the project that was looked for, also through a link', async () => {
  const outside = tempFolder({ 'real.txt': 'one' });
  const dir = project(output(`$file("${outside}/not/yet.txt")`));
  const { first, plan } = await watching(dir);
  expect(first.type).toBe('mistake');
  mkdirSync(join(outside, 'not'));
  symlinkSync(join(outside, 'real.txt'), join(outside, 'not/yet.txt'));
  expect(await plan()).toMatchObject({
    files: [relative(dir, join(outside, 'not/yet.txt'))],
    report: { outputs: { it: 'one' } },
  });
  writeFiles(outside, { 'real.txt': 'two' });
  expect((await plan()).report.outputs).toEqual({ it: 'two' });
});

test('follows the stack file and what it extends, and switches stack', async () => {
  const dir = project(`config: { size: integer }\n${output('config.size')}`, {
    'stacks/dev.yaml': 'extends: ../base.yaml',
    'stacks/prod.yaml': 'config: { size: 9 }',
    'base.yaml': 'config: { size: 1 }',
  });
  const { watcher, next, plan } = await watching(dir, { stack: 'dev' });
  writeFiles(dir, { 'base.yaml': 'config: { size: 2 }', 'stacks/new.yaml': '' });
  expect(await plan()).toMatchObject({ files: ['base.yaml', 'stacks/new.yaml'], report: { outputs: { it: 2 } } });

  expect(watcher.listStacks()).toEqual(['dev', 'new', 'prod']);
  expect(codesOf(await failure(watcher.switchStack('prd')))).toEqual(['no-stack']);
  await watcher.switchStack('new');
  expect(await next()).not.toHaveProperty('lastGood');
  await watcher.switchStack('prod');
  expect(await plan()).toMatchObject({ cause: 'switch', stack: 'prod', report: { outputs: { it: 9 } } });

  rmSync(join(dir, 'stacks/prod.yaml'));
  expect(gist(await next())).toEqual(['no-stack']);
  writeFiles(dir, { 'stacks/prod.yaml': 'config: { size: 10 }' });
  expect((await plan()).report.outputs).toEqual({ it: 10 });
});

test.each([
  ['./lib/word.js', 'lib/word.ts', (word: string) => `export default '${word}' as string;`],
  ['./lib/word', 'lib/word/index.js', (word: string) => `export default '${word}';`],
  ['./word.mjs', 'word.mjs', (word: string) => `export default await '${word}';`],
  ['./word.cjs', 'word.cjs', (word: string) => `module.exports = '${word}';`],
  ['./word.json', 'word.json', (word: string) => `["${word}"]`],
])('reloads a plugin when its import %s appears or changes', async (specifier, file, textOf) => {
  const dir = project(`functions: { word: ./plugin.ts }\n${output('$word()')}`, {
    'plugin.ts': `import word from '${specifier}';\nexport default { run: () => String(word) };`,
  });
  const { first, plan } = await watching(dir, { isolate: true });
  expect(gist(first)).toEqual(['plugin-error']);
  for (const word of ['one', 'two']) {
    writeFiles(dir, { [file]: textOf(word) });
    expect(await plan()).toMatchObject({ files: expect.arrayContaining([file]), report: { outputs: { it: word } } });
  }
});

test.each([
  ['terraform:acme/thing', 'drystone.lock'],
  ['@acme/plugin', 'node_modules/@acme/plugin/package.json'],
])('takes %s for changed when %s is', (source, file) => {
  const dir = tempFolder();
  const snapshots = snapshotPlugin(source, dir);
  writeFiles(dir, { [file]: '{}' });
  expect(snapshots.flatMap(changesSince)).toEqual([join(dir, file)]);
});

test('gives up a plan that a newer save has overtaken, even one that hangs', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a')]);
  const { watcher, updates, plan } = await watching(dir);
  let reads = 0;
  cloud.intercept = () => (reads++ === 0 ? new Promise(() => {}) : undefined);
  const refreshed = watcher.refresh();
  await eventually(() => expect(reads).toBe(1));
  write([thing('a'), thing('b')]);
  await refreshed;
  expect(actionsOf((await plan()).report)).toEqual(['create b']);
  expect(updates).toHaveLength(2);
});

test('ends a burst on its last save, and never goes back to an earlier one', async () => {
  const dir = project(output('0'));
  const { updates } = await watching(dir);
  for (let value = 1; value <= 40; value++) {
    writeFiles(dir, { 'drystone.yaml': `name: shop\n${output(String(value))}` });
    await new Promise((resume) => setTimeout(resume, (value * 7) % 12));
  }
  const values = () => updates.map((update) => planOf(update).report.outputs.it as number);
  await eventually(() => expect(values().at(-1)).toBe(40));
  expect(values()).toEqual([...new Set(values())].sort((a, b) => a - b));
});

test('says nothing of files that do not matter, survives its listener, and closes on a signal', async () => {
  const dir = project(output('1'));
  const stop = new AbortController();
  const activities: string[] = [];
  const onActivity = (activity: string) => {
    activities.push(activity);
    throw new Error('broken display');
  };
  const { watcher, next } = await watching(dir, { signal: stop.signal, onActivity });
  writeFiles(dir, { 'notes.txt': 'x', '.drystone/x': 'x', 'drystone.yaml': `name: shop\n${output('1')}` });
  await new Promise((resume) => setTimeout(resume, 50));
  await watcher.refresh();
  expect(await next()).toMatchObject({ cause: 'refresh', files: [] });
  stop.abort();
  await watcher.closed;
  expect(activities).toEqual(['planning', 'idle', 'planning', 'idle']);
  expect((await watcher.apply()).status).toBe('interrupted');
});

test('refuses to start with no such stack', async () => {
  expect(codesOf(await failure(watchStack({ dir: project(''), stack: 'nope', onUpdate() {} })))).toEqual(['no-stack']);
});

test('hears of a write from the file system, without looking', async () => {
  const dir = tempFolder();
  let hints = 0;
  const folders = new FolderWatcher(() => hints++);
  onTestFinished(() => folders.close());
  folders.follow(new Set([snapshotFile(join(dir, 'not/yet.txt'))]));
  await eventually(() => expect(hints).toBe(1));
  mkdirSync(join(dir, 'not'));
  await eventually(() => expect(hints).toBeGreaterThan(1));
});
