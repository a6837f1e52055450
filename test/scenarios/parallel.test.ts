// What happens between a step's intent and its call, while other steps run.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Run } from '../../src/engine/apply/run.js';
import { writeFiles } from '../support/folder.js';
import { codesOf, failure, fakeProject, thing } from '../support/project.js';

const QUICK = 12;
const PARALLEL = 4;
const PATIENT = { timeout: 20_000, interval: 20 };

/** The first creates are instant. The later ones wait until the test ends them. */
async function stalled() {
  const project = await fakeProject();
  project.write(Array.from({ length: 30 }, (_, index) => thing(`r${index}`, '', '', 'Blind')));
  const waiting: ((fault: any) => void)[] = [];
  const calls = { count: 0, free: false };
  project.cloud.intercept = (kind) =>
    kind === 'create' && ++calls.count > QUICK && !calls.free ? new Promise((end) => waiting.push(end)) : undefined;
  const controller = new AbortController();
  const up = project.stack.up({ parallel: PARALLEL, signal: controller.signal });
  up.catch(() => {});
  const folder = `${project.dir}/.drystone/stacks/dev/journal`;
  const journal = () =>
    readdirSync(folder)
      .filter((name) => name.endsWith('.log'))
      .map((name) => readFileSync(`${folder}/${name}`, 'utf8'))
      .join('');
  const count = (kind: string) => journal().split(`"kind":"${kind}"`).length - 1;
  await vi.waitFor(() => expect([waiting.length, count('intent')]).toEqual([PARALLEL, QUICK + PARALLEL]), PATIENT);
  return { ...project, up, waiting, calls, controller, count };
}

test('only the calls that are running have an open intent', async () => {
  const { cloud, up, waiting, calls, count, events } = await stalled();
  const started = events.filter(({ type }) => type === 'step-started');
  expect([calls.count, started.length]).toEqual([QUICK + PARALLEL, QUICK + PARALLEL]);

  const intentsAtCall: number[] = [];
  cloud.intercept = () => void intentsAtCall.push(count('intent'));
  for (const end of waiting) end(undefined);
  expect((await up).summary.create).toBe(30);
  expect(intentsAtCall[0]).toBeGreaterThan(QUICK + PARALLEL);
  expect([count('abandon'), intentsAtCall.length]).toEqual([0, 30 - QUICK - PARALLEL]);
});

test.each(['failure', 'interruption'])('after one %s, no further step starts', async (cause) => {
  const { stack, up, waiting, calls, controller, addresses, events } = await stalled();
  if (cause === 'interruption') controller.abort();
  waiting.forEach((end) => end(cause === 'failure' ? 'before' : undefined));
  const { report } = await failure(up);
  const made = cause === 'failure' ? QUICK : QUICK + PARALLEL;
  expect([calls.count, (await addresses()).length]).toEqual([QUICK + PARALLEL, made]);
  expect(report?.changes.filter(({ status }) => status === 'skipped')).toHaveLength(30 - QUICK - PARALLEL);
  if (cause === 'interruption') expect(events).toContainEqual(expect.objectContaining({ running: PARALLEL }));

  calls.free = true;
  expect(await stack.up()).toMatchObject({ summary: { create: 30 - made }, diagnostics: [] });
});

/** Options for a run that is interrupted just as its first intent has become durable. */
function interruptedAtIntent() {
  const controller = new AbortController();
  const throwIfStopped = Reflect.get(Run.prototype, 'throwIfStopped');
  const before = new WeakMap<Run, unknown[]>();
  const spy = vi.spyOn(Run.prototype, 'throwIfStopped').mockImplementation(function (this: Run) {
    const { intents } = this.journal.state.state();
    const earlier = before.get(this) ?? before.set(this, [...intents]).get(this)!;
    if (intents.some((intent) => !earlier.includes(intent))) controller.abort();
    throwIfStopped.call(this);
  });
  onTestFinished(() => spy.mockRestore());
  return { signal: controller.signal };
}

test.each([
  ['the same', 'value: one', ['a pending']],
  ['other', 'value: two', []],
])('a second try with %s inputs heeds an interruption that comes after its intent', async (_, value, left) => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('a', 'value: one')]);
  cloud.intercept = () => 'after';
  await failure(stack.up());
  cloud.objects.clear();
  cloud.intercept = () => undefined;

  write([thing('a', value)]);
  const { report } = await failure(stack.up(interruptedAtIntent()));
  expect(report).toMatchObject({ status: 'interrupted', changes: [{ status: 'skipped' }] });
  expect([cloud.objects.size, await addresses()]).toEqual([0, left]);
});

test('an import whose update never started is not reported as skipped', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  const { id } = cloud.add('Thing', 'east', { name: 'old', label: 'a' });
  write([thing('a', 'name: old, value: new', `import: ${id}`)]);
  const { report } = await failure(stack.up(interruptedAtIntent()));
  expect(report).toMatchObject({ status: 'interrupted', changes: [{ action: 'import', status: 'failed' }] });
  expect([cloud.log, await addresses()]).toEqual([[], ['a']]);
});

test('a create does not go ahead if its name was taken while it waited', async () => {
  const { cloud, stack, write, addresses } = await fakeProject();
  write([thing('a'), thing('b', 'name: "${a.id}"'), thing('c', 'name: "${a.id}"')]);
  expect(codesOf(await failure(stack.up({ parallel: 1 })))).toEqual(['plan-outdated']);
  expect([cloud.violations, await addresses()]).toEqual([[], ['a', 'b']]);
});

test('a delete does not go ahead if a create came to own its object while it waited', async () => {
  const { dir, stack, write, addresses, events } = await fakeProject();
  const plugin = `import { defineProvider, defineResource, ProviderError } from 'drystone';
    const Only = defineResource({
      inputs: { note: 'string' },
      outputs: {},
      async create({ checkpoint }) {
        // Each of these waits for the journal, so the call outlasts the write of the other step's intent.
        for (let writes = 0; writes < 3; writes++) await checkpoint('the-one');
        return { id: 'the-one' };
      },
      delete() { throw new ProviderError('it was deleted'); },
    });
    export default defineProvider({ resources: { Only } });`;
  writeFiles(dir, { 'only.js': plugin });
  const only = (name: string) => `${name}: { type: "only:Only", properties: { note: ${name} } }`;
  const providers = 'fake: { source: ./fake.js }, only: { source: ./only.js }';
  // The delete of its user comes first, which puts that of the old record in line behind the create.
  write([only('old'), thing('user', '', 'dependsOn: [old]')], { providers });
  await stack.up();
  write([only('new')], { providers });
  await stack.up({ parallel: 1 });
  expect(events).toContainEqual(expect.objectContaining({ type: 'step-finished', action: 'forget', address: 'old' }));
  expect(await addresses()).toEqual(['new']);
});
