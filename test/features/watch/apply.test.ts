import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Question } from '../../../src/index.js';
import { tempFolder, writeFiles } from '../../support/folder.js';
import { actionsOf, codesOf, fakeProject, thing } from '../../support/project.js';
import { deployedProject, eventually, gist, planOf, watching } from './watching.js';

function asking(answer: () => boolean | Promise<boolean>) {
  const asked: unknown[] = [];
  const ask = async ({ plan }: Question) => (asked.push(actionsOf(plan)), answer());
  return { asked, host: { ask } };
}

test('applies each valid save unasked, under the name that it showed, and ignores its own writes', async () => {
  const { dir, cloud, write } = await fakeProject();
  write([thing('a')]);
  const { asked, host } = asking(() => false);
  const { watcher, first, next, updates } = await watching(dir, { apply: true, host });
  expect(await next()).toMatchObject({
    cause: 'apply',
    files: [],
    applied: { status: 'done' },
    report: { changes: [] },
  });
  expect(readFileSync(join(dir, 'stacks/dev.yaml'), 'utf8')).toContain('deployed');
  const shownName = planOf(first).report.changes[0]!.diff.find(({ path }) => path === 'name')!.after;
  expect(cloud.labelled('a')[0]!.inputs.name).toBe(shownName);

  write([thing('a', 'valeu: 1')]);
  expect((await next()).type).toBe('mistake');
  write([thing('a', 'value: 1')]);
  expect(gist(await next())).toEqual(['update a']);
  await next();
  await watcher.refresh();
  expect(updates.map(({ cause }) => cause)).toEqual(['start', 'apply', 'save', 'save', 'apply', 'refresh']);
  expect([cloud.log, asked]).toEqual([['create a', 'update a'], []]);
});

test('asks before it deletes or replaces, and gives each replacement a new name', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a'), thing('b')]);
  let yes = false;
  const { asked, host } = asking(() => yes);
  const { next } = await watching(dir, { apply: true, host });
  const save = async (...resources: string[]) => (write(resources), await next(), (await next()).applied?.status);

  expect(await save(thing('a', 'value: 1'))).toBe('declined');
  expect(cloud.log).toEqual([]);
  yes = true;
  expect(await save(thing('a', 'fixed: x'), thing('b'))).toBe('done');
  expect(await save(thing('a', 'fixed: y'), thing('b'))).toBe('done');
  expect(asked).toEqual([['update a', 'delete b'], ['replace a'], ['replace a']]);
  expect(cloud.violations).toEqual([]);
});

test('with nobody to ask, skips a delete and says so', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a'), thing('b')]);
  const { watcher, next } = await watching(dir, { apply: true });
  write([thing('a', 'value: 1')]);
  await next();
  const { applied } = await next();
  expect(applied).toMatchObject({ status: 'skipped', diagnostics: [{ message: expect.stringContaining('delete b') }] });
  expect((await watcher.apply()).status).toBe('skipped');
  expect(cloud.log).toEqual([]);
});

test('judges by the real world, which may call for a replacement that no preview showed', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a', 'fixed: x')]);
  const { next } = await watching(dir, { apply: true });
  cloud.labelled('a')[0]!.inputs.fixed = 'changed';
  write([thing('a', 'fixed: x, value: 1')]);
  expect(gist(await next())).toEqual(['update a']);
  const after = await next();
  expect([after.applied?.status, gist(after), cloud.log]).toEqual(['skipped', ['replace a'], []]);
});

test('with nobody to ask, applies only the plan that was shown', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a', 'value: 1')]);
  write([thing('a', 'value: 1'), thing('b')]);
  const { watcher } = await watching(dir);
  cloud.labelled('a')[0]!.inputs.value = 'changed';
  expect(codesOf(await watcher.apply())).toEqual(['plan-outdated']);
  write([thing('a', 'value: 1'), thing('b'), thing('c')]);
  expect(codesOf(await watcher.apply())).toEqual(['plan-outdated']);
  expect(cloud.log).toEqual([]);
  expect((await watcher.apply()).status).toBe('done');
  expect(cloud.log.sort()).toEqual(['create b', 'create c', 'update a']);
});

test('applies a save that comes during an apply next, and does not retry a failure by itself', async () => {
  const { dir, cloud, write } = await fakeProject();
  write([thing('a')]);
  cloud.intercept = (kind, label) => {
    if (kind === 'create' && label === 'a') write([thing('a'), thing('b')]);
    return label === 'b' ? 'before' : undefined;
  };
  const { watcher, next } = await watching(dir, { apply: true });
  expect(await next()).toMatchObject({ files: ['drystone.yaml'], applied: { status: 'done' } });
  expect(await next()).toMatchObject({ files: [], applied: { status: 'failed' } });
  await watcher.refresh();
  expect((await next()).cause).toBe('refresh');
});

test('does not apply to a stack that it has only been switched to', async () => {
  const { dir, cloud } = await deployedProject([thing('a')]);
  writeFiles(dir, { 'stacks/prod.yaml': '' });
  const { watcher, next } = await watching(dir, { apply: true, stack: 'dev' });
  await watcher.switchStack('prod');
  await watcher.refresh();
  expect([gist(await next()), (await next()).cause, cloud.log]).toEqual([['create a'], 'refresh', []]);
});

test('does not undo a destroy by another run', async () => {
  const { dir, cloud, stack } = await deployedProject([thing('a')]);
  const { watcher, next } = await watching(dir, { apply: true });
  await stack.destroy();
  await eventually(async () => expect(gist(await next())).toEqual(['create a']));
  await watcher.refresh();
  expect(cloud.log).toEqual(['delete a']);
});

test('holds the lock only while it applies, and takes closing for a no', async () => {
  const { dir, cloud, write, stack } = await fakeProject();
  write([thing('a')]);
  const { asked, host } = asking(() => new Promise(() => {}));
  const { watcher } = await watching(dir, { host });
  await stack.refresh();

  const applied = watcher.apply();
  await eventually(() => expect(asked).toHaveLength(1));
  const other = await watching(dir);
  expect((await other.watcher.apply()).status).toBe('refused');
  await watcher.close();
  expect([(await applied).status, cloud.log]).toEqual(['interrupted', []]);
  expect((await stack.up()).status).toBe('done');
});

const localFile = (content: string) =>
  `name: shop\nresources:\n  out: { type: "local:File", properties: { path: out.txt, content: '${content}' } }`;

test('ignores a file that it writes, unless the program reads it, and then does not go round for ever', async () => {
  const dir = tempFolder({ 'drystone.yaml': localFile('x'), 'stacks/dev.yaml': '' });
  const { next, updates } = await watching(dir, { apply: true });
  expect(await next()).toMatchObject({ files: [], applied: { status: 'done' } });
  writeFiles(dir, { 'drystone.yaml': localFile('${ $file("out.txt") }x') });
  await eventually(() => expect(updates.at(-1)!.applied?.status).toBe('skipped'));
  expect(updates[3]!.files).toEqual(['out.txt']);
  expect(readFileSync(join(dir, 'out.txt'), 'utf8')).toBe('xxxx');
});

test('a yes deletes nothing if the edit was undone during the review', async () => {
  const { dir, cloud, write } = await deployedProject([thing('a'), thing('b')]);
  const { host } = asking(() => (write([thing('a'), thing('b')]), true));
  const { next } = await watching(dir, { apply: true, host });
  write([thing('a')]);
  await next();
  const after = await next();
  expect([after.applied?.status, gist(after), cloud.log]).toEqual(['skipped', [], []]);
});

test.each([
  ['a lifted guard', thing('a', 'value: 1'), 'switch off options.protect of a'],
  ['a removed property', thing('a', '', 'protect: true'), 'remove value of a'],
])('%s waits for a review', async (_, edited, why) => {
  const { dir, cloud, write } = await deployedProject([thing('a', 'value: 1', 'protect: true')]);
  const { next } = await watching(dir, { apply: true });
  write([edited]);
  await next();
  expect([(await next()).applied?.diagnostics[0]?.message, cloud.log]).toEqual([expect.stringContaining(why), []]);
});

const configured = { 'drystone.yaml': `${localFile('${config.text}')}\nconfig: { text: { default: none } }` };

test.each([
  ['has been emptied', (dir: string) => writeFiles(dir, { 'stacks/dev.yaml': '# Settings of dev\n' })],
  ['has been cut short', (dir: string) => writeFiles(dir, { 'stacks/dev.yaml': 'config:\n  text: li' })],
  [
    'another branch',
    (dir: string) => {
      execFileSync('git', ['checkout', '-q', '-b', 'other'], { cwd: dir });
      writeFiles(dir, { 'stacks/dev.yaml': 'config: { text: other }' });
    },
  ],
])('a save is not applied unasked after: %s', async (why, mishap) => {
  const dir = tempFolder({ ...configured, 'stacks/dev.yaml': 'config:\n  text: live\n' });
  execFileSync('git', ['init', '-q', '-b', 'main'], { cwd: dir });
  const { next } = await watching(dir, { apply: true });
  await next();
  mishap(dir);
  await next();
  expect((await next()).applied?.diagnostics[0]?.message).toContain(why);
  expect(readFileSync(join(dir, 'out.txt'), 'utf8')).toBe('live');
});
