import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openProject, openStack, runTests, type StackEvent } from '../../src/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';
import { actionsOf, codesOf, failure } from '../support/project.js';
import { isRunning, marked, pluginProject, PROGRAM, provider } from './plugin-project.js';

// These tests use the default that embedders get.
beforeEach(() => void vi.stubEnv('DRYSTONE_ISOLATE', undefined));

const WITH_FUNCTION = {
  'drystone.yaml': 'name: shop\nfunctions: { it: ./it.ts }\noutputs: { it: "${ $it() }" }',
  'stacks/dev.yaml': '',
};

test('a plugin that exits fails the call, and the next run recovers', async () => {
  const dir = pluginProject('process.exit(7);');
  const stack = await openStack({ dir });
  expect((await failure(stack.up())).diagnostics).toMatchObject([
    { code: 'plugin-error', message: 'a plugin ended the process, with exit status 7' },
  ]);
  expect(await stack.state.list()).toMatchObject([{ address: 'a', status: 'pending' }]);
  writeFiles(dir, { 'acme.js': provider() });
  expect(await stack.up()).toMatchObject({ status: 'done', summary: { create: 2 } });
});

test.each([
  ['is killed', "process.kill(process.pid, 'SIGKILL');", /with the signal SIGKILL/],
  ['never answers', 'await new Promise(() => {});', /create of acme:Note never finished/],
  ['throws in a timer', "setTimeout(() => { throw new RangeError('hunter2'); }); await sleep(1);", /with RangeError$/],
])('a plugin that %s is a DrystoneError', async (_, code, message) => {
  const stack = await openStack({ dir: pluginProject(code) });
  const { diagnostics } = await failure(stack.up());
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: 'plugin-error', message: expect.stringMatching(message) }),
  );
  expect(JSON.stringify(diagnostics)).not.toContain('hunter2');
});

test('a preview is applied by its own process, with questions and numbered events', async () => {
  const dir = pluginProject("mark('created');");
  const events: StackEvent[] = [];
  const answers = [false, true];
  const host = { tell: (event: StackEvent) => void events.push(event), ask: async () => answers.shift()! };
  const stack = await openStack({ dir, host });
  onTestFinished(() => stack.close());
  const plan = await stack.preview();
  writeFiles(dir, { 'drystone.yaml': 'name: shop\nproviders: { acme: { source: ./acme.js } }' });
  expect((await stack.up({ plan })).status).toBe('declined');
  expect(actionsOf(await stack.up({ plan }))).toEqual(['create a', 'create b']);
  expect(isRunning(await marked(dir, 'created'))).toBe(false);
  expect(codesOf(await failure(stack.up({ plan })))).toEqual(['plan-outdated']);

  const { run } = events[0]!;
  expect(events.map(({ type }) => type)).toContain('step-finished');
  expect(events).toMatchObject(events.map((_, index) => ({ version: 1, run, number: index + 1 })));

  // A destroy learns of the plugin from the state, after it has sent its first event.
  events.length = 0;
  answers.push(true);
  await stack.destroy();
  expect(events.filter(({ type }) => type === 'refresh-started')).toMatchObject([{ number: 1 }]);
  expect(events[0]!.run).not.toBe(run);
});

test('an abort lets the running call end, and starts no other', async () => {
  const dir = pluginProject("mark('started'); await until('go');");
  const stop = new AbortController();
  const tell = ({ type }: StackEvent) => void (type === 'stopping' && writeFiles(dir, { go: '' }));
  const stack = await openStack({ dir, host: { tell } });
  const failed = failure(stack.up({ signal: stop.signal }));
  await marked(dir, 'started');
  stop.abort();
  expect((await failed).report).toMatchObject({
    status: 'interrupted',
    changes: [{ status: 'done' }, { status: 'skipped' }],
  });
});

test('the child has the given environment, no secret in its arguments, and the plugin as it is now', async () => {
  vi.stubEnv('ONLY_IN_PARENT', 'yes');
  const dir = tempFolder({
    ...WITH_FUNCTION,
    'it.ts': `import data from './data.json';
      const { OWN, ONLY_IN_PARENT = 'no', NODE_OPTIONS, AWS_EC2_METADATA_DISABLED: off } = process.env;
      export default { run: () => [data.n, OWN, ONLY_IN_PARENT, NODE_OPTIONS, off, process.argv.slice(2)] };`,
  });
  const stack = await openStack({ dir, env: { OWN: 'own' } });
  for (const n of [1, 2]) {
    writeFiles(dir, { 'data.json': `{ "n": ${n} }` });
    expect(await stack.evaluate('$it()')).toEqual([
      n,
      'own',
      'no',
      process.env.NODE_OPTIONS,
      'true',
      [String(process.pid)],
    ]);
  }
});

test.each([
  ['no plugin', undefined, true],
  ['no plugin and isolate', true, false],
])('a project with %s runs in the process that it should', async (_, isolate, here) => {
  const program = { name: 'shop', resources: { a: { type: 'core:Value', properties: { input: 1 } } } };
  let holder = '';
  const ask = async () => ((holder = (await stack.state.locks())[0]!.holder), false);
  const stack = await openStack({ dir: tempFolder(), program, isolate, host: { ask } });
  await stack.up();
  expect(holder).toMatch(/\(process \d+\)/);
  expect(holder.includes(`(process ${process.pid})`)).toBe(here);
});

test('validating and testing also keep a plugin out of this process, unless isolate is false', async () => {
  const dir = tempFolder({
    ...WITH_FUNCTION,
    'it.ts': `if (process.pid !== ${process.pid}) process.exit(3);\nexport default { run: () => 1 };`,
  });
  expect((await failure((await openProject({ dir })).validate())).message).toContain('exit status 3');
  expect((await (await openProject({ dir, isolate: false })).validate()).valid).toBe(true);

  writeFiles(dir, {
    'it.ts': 'export default { run: () => process.pid };',
    'it.test.yaml': `tests:\n  elsewhere:\n    expect: ["\${ $it() != ${process.pid} }"]`,
  });
  const onResult = vi.fn();
  const run = await runTests({ dir, onResult });
  expect(run.summary).toEqual({ passed: 1, failed: 0 });
  expect(onResult.mock.calls).toEqual([[run.tests[0]]]);
});

test('an argument that cannot be sent is refused without being quoted', async () => {
  const stack = await openStack({ dir: pluginProject(), isolate: true });
  const refused = await failure(stack.up({ targets: [() => 'hunter2'] as never }));
  expect(codesOf(refused)).toEqual(['usage']);
  expect(refused.stack).not.toContain('hunter2');
});

test('secrets, saved plans and state edits work through a child process', async () => {
  const dir = pluginProject();
  writeFiles(dir, {
    'drystone.yaml': `${PROGRAM}config: { word: { secret: true } }\noutputs: { word: "\${config.word}" }`,
  });
  const stack = await openStack({ dir, isolate: true });
  onTestFinished(() => stack.close());
  await stack.config.set('word', 'hunter2', { secret: true });
  await stack.preview({ saveTo: 'plan.json' });
  expect((await stack.up({ plan: 'plan.json' })).outputs).toEqual({ word: '[secret]' });
  expect(await stack.outputs({ showSecrets: true })).toEqual({ word: 'hunter2' });
  expect((await stack.state.forget('b')).resources).toMatchObject([{ address: 'b' }]);
  expect(codesOf(await failure(stack.up({ paralel: 1 } as never)))).toEqual(['usage']);
});
