import { expect, test } from 'vitest';
import { BLOCK, isRunning, marked, pluginProject, provider } from '../../runner/plugin-project.js';
import { tempFolder, writeFiles } from '../../support/folder.js';
import { codesOf } from '../../support/project.js';
import { eventually, gist, planOf, watching } from './watching.js';

const program = (argument: string) =>
  `name: shop\nfunctions: { it: ./it.js }\noutputs: { it: "\${ $it('${argument}') }" }`;
/** It gives the id of its process, unless its argument tells it to misbehave. */
const PLUGIN = `import { writeFileSync } from 'node:fs';
export default { inputs: { how: { type: 'string' } }, run({ inputs: { how } }) {
  if (how === 'exit') process.exit(7);
  if (how === 'block') { writeFileSync(__dirname + '/blocked', ''); ${BLOCK} }
  return process.pid;
} };`;

async function watchPlugin() {
  const dir = tempFolder({ 'drystone.yaml': program(''), 'stacks/dev.yaml': '', 'it.js': PLUGIN });
  const watch = await watching(dir, { isolate: true });
  const save = (argument: string) => writeFiles(dir, { 'drystone.yaml': program(argument) });
  const nextPid = async () => (await watch.plan()).report.outputs.it as number;
  return { ...watch, dir, save, nextPid, pid: planOf(watch.first).report.outputs.it as number };
}

test('one child serves every save until a plugin changes, and ends with the watch', async () => {
  const { dir, watcher, save, nextPid, pid } = await watchPlugin();
  save('again');
  expect([await nextPid(), pid === process.pid]).toEqual([pid, false]);
  writeFiles(dir, { 'it.js': `${PLUGIN}\n` });
  const restarted = await nextPid();
  expect([isRunning(pid), isRunning(restarted)]).toEqual([false, true]);
  await watcher.close();
  expect(isRunning(restarted)).toBe(false);
});

test('goes on after a plugin exits or blocks, and after the idle child is killed', async () => {
  const { dir, first, save, next, nextPid } = await watchPlugin();
  save('exit');
  expect(await next()).toMatchObject({
    diagnostics: [{ message: expect.stringContaining('exit status 7') }],
    lastGood: planOf(first).report,
  });
  save('block');
  await marked(dir, 'blocked');
  save('mended');
  process.kill(await nextPid(), 'SIGKILL');
  expect(gist(await next())).toEqual(['plugin-error']);
  save('again');
  expect(isRunning(await nextPid())).toBe(true);
});

test('a plugin that is saved during an apply restarts the child only afterwards', async () => {
  const dir = pluginProject("mark(inputs.body); await until('go');");
  const { next, updates } = await watching(dir, { isolate: true, apply: true });
  const pid = await marked(dir, 'a');
  writeFiles(dir, { 'acme.js': provider(), go: '' });
  expect(await next()).toMatchObject({ files: ['acme.js'], applied: { status: 'done' }, report: { changes: [] } });
  expect([await marked(dir, 'b'), isRunning(pid), updates.length]).toEqual([pid, false, 2]);
});

test('an apply that a plugin ends has failed, and the next save recovers', async () => {
  const dir = pluginProject('process.exit(7);');
  const { next, updates } = await watching(dir, { isolate: true, apply: true });
  const { applied } = await next();
  expect([applied?.status, codesOf(applied!)]).toEqual(['failed', ['plugin-error']]);
  writeFiles(dir, { 'acme.js': provider() });
  await eventually(() => expect(updates.at(-1)!.applied?.status).toBe('done'));
});
