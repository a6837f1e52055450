// Loops whose items each depend on the whole of another loop.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Scheduler } from '../../src/core/scheduler.js';
import * as leaves from '../../src/evaluator/evaluate-leaf.js';
import { JournalWriter } from '../../src/state/journal.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { codesOf, failure, fakeProject } from '../support/project.js';

const loop = (name: string, count: number, properties = '', options = '') =>
  `${name}: { type: "fake:Thing", forEach: "\${[1..${count}]}", properties: { label: "${name}\${each.key}", ${properties} }, options: { ${options} } }`;

const COUNT = '"${$string($count(a.*.id))}"';
const AFTER_A = 'dependsOn: [a]';
const ALL_AT_ONCE = { parallel: 200 };
const PAIR = `inputs: { value: string }
resources:
  x: { type: "core:Value", properties: { input: "\${inputs.value}" } }
  y: { type: "core:Value", properties: { input: "\${x.id}" } }`;

type Shape = (count: number, value: string) => [resources: string[], more?: { providers?: string; rest?: string }];

const SHAPES: Record<string, Shape> = {
  dependsOn: (count, value) => [[loop('b', count, value, AFTER_A)]],
  'dependsOn and an item of its own': (count, value) => [
    [loop('b', count, `${value}, uses: ["\${c[each.key].id}"]`, AFTER_A), loop('c', count)],
  ],
  'an expression': (count, value) => [[loop('b', count, `${value}, rules: ${COUNT}`)]],
  'a variable': (count, value) => [
    [loop('b', count, `${value}, rules: "\${total}"`)],
    { rest: `variables: { total: ${COUNT} }` },
  ],
  'a lookup': (count, value) => [
    [
      loop('b', count, `${value}, rules: "\${found.value ?? 'none'}"`),
      'first: { type: "fake:Thing", properties: { name: first } }',
    ],
    {
      rest: 'lookups: { found: { type: "fake:Thing", properties: { name: first }, options: { dependsOn: [a, first] } } }',
    },
  ],
  "a provider's settings": (count, value) => [
    [loop('b', count, value, 'provider: late')],
    { providers: `fake: { source: ./fake.js }, late: { source: ./fake.js, config: { token: ${COUNT} } }` },
  ],
  'a component with dependsOn': (count, value) => [
    [`b: { type: ./pair.yaml, forEach: "\${[1..${count}]}", properties: { ${value} }, options: { ${AFTER_A} } }`],
  ],
};

/** For each operation: the edges that were scheduled, and the characters in the journal and in all kept files. */
async function costs(shape: Shape, count: number) {
  const { dir, stack, write } = await fakeProject();
  writeFiles(dir, { 'pair.yaml': PAIR });
  const program = (value: string, upstream = count) => {
    const [resources, more] = shape(count, `value: ${value}`);
    const a = `a: { type: "core:Value", forEach: "\${[1..${upstream}]}", properties: { input: a } }`;
    write([...resources, a], more);
  };
  const tasks = vi.spyOn(Scheduler.prototype, 'add');
  const entries = vi.spyOn(JournalWriter.prototype, 'record');
  onTestFinished(() => void vi.restoreAllMocks());
  const found = new Map<string, number>();
  const measure = async (name: string, work: () => Promise<unknown>) => {
    for (const spy of [tasks, entries]) spy.mockClear();
    await work();
    found.set(`edges of ${name}`, tasks.mock.calls.flatMap(([id, after]) => [id, ...after]).length);
    found.set(`journal of ${name}`, JSON.stringify(entries.mock.calls).length);
    found.set(`files after ${name}`, JSON.stringify(readFiles(dir)).length);
  };

  program('one');
  await measure('up', () => stack.up(ALL_AT_ONCE));
  await measure('preview', async () => expect((await stack.preview()).changes).toEqual([]));
  program('two');
  await measure('a saved plan', () => stack.preview({ saveTo: join(dir, 'saved.plan') }));
  await measure('a target', () => stack.up({ targets: ['b[1]'] }));
  await measure('an update', () => stack.up(ALL_AT_ONCE));
  await measure('a replacement', () => stack.up({ replace: ['a[2]'] }));
  program('two', count - 1);
  await measure('a removal', () => stack.up(ALL_AT_ONCE));
  await measure('destroy', () => stack.destroy(ALL_AT_ONCE));
  return found;
}

test.each(Object.keys(SHAPES))('through %s, costs grow in step with the loops', { timeout: 300_000 }, async (name) => {
  const [small, large] = [await costs(SHAPES[name]!, 100), await costs(SHAPES[name]!, 400)];
  expect([...large].filter(([what, cost]) => cost > 4.5 * small.get(what)!)).toEqual([]);
});

const SIZE = 40;

/** The calls with the items' numbers left out, and each run of equal ones as one. */
const phases = (log: string[]) =>
  log.map((call) => call.replace(/\d+$/, '')).filter((call, at, all) => call !== all[at - 1]);

const FIRST = 'deleteBeforeReplace: true';
const a = (properties = '', options = '') => loop('a', SIZE, properties, options);
const b = (properties = '', options = AFTER_A) => loop('b', SIZE, properties, options);

test.each([
  ['both removed', [], ['delete b', 'delete a']],
  ['a replaced create-first, b updated', [a('fixed: x'), b('value: x')], ['create a', 'update b', 'delete a']],
  ['both replaced create-first', [a('fixed: x'), b('fixed: x')], ['create a', 'change b', 'delete a']],
  ['a removed, b stops using it', [b('value: x', '')], ['update b', 'delete a']],
  ['a delete-first, b stops using it', [a('fixed: x', FIRST), b('value: x', '')], ['update b', 'change a']],
  ['a delete-first, b updated', [a('fixed: x', FIRST), b('value: x')], ['change a', 'update b']],
  ['a delete-first, b replaced', [a('fixed: x', FIRST), b('fixed: x')], ['delete b', 'change a', 'create b']],
])('whole loops keep their order: %s', async (_name, after, expected) => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([b(), a()]);
  write(after);
  // One item of each loop is slow, so a call that does not wait for the whole loop shows.
  cloud.intercept = async (kind, label) => void (kind !== 'read' && label.endsWith('7') && (await sleep(30)));
  await stack.up(ALL_AT_ONCE);
  const log = cloud.takeLog();
  // The creates and deletes of one loop's own items may interleave.
  const merged = (call: string) =>
    call.replace(/^\w+ (\w)/, (all, name) => (expected.includes(`change ${name}`) ? `change ${name}` : all));
  expect(phases(log.map(merged))).toEqual(expected);
});

test('a delete-first waits for the users that move off it, and names only the others as broken', async () => {
  const { cloud, stack, deploy, write } = await fakeProject();
  await deploy([a(), b(), loop('c', 2, '', AFTER_A)]);
  write([a('fixed: x', FIRST), b('value: x'), loop('c', 2, 'value: x')]);
  cloud.intercept = async (kind, label) => void (kind === 'update' && label === 'c2' && (await sleep(30)));
  const { changes } = await stack.up(ALL_AT_ONCE);
  expect(cloud.takeLog().slice(0, 2)).toEqual(['update c1', 'update c2']);
  const broken = changes.filter(({ reasons }) => reasons.join().includes('broken for a while'));
  expect(broken.map(({ address }) => address[0])).toEqual(Array(SIZE).fill('b'));
});

test('a target cannot be destroyed while another loop depends on its loop', async () => {
  const { stack, deploy } = await fakeProject();
  await deploy([a(), b()]);
  expect(codesOf(await failure(stack.destroy({ targets: ['a[1]'] })))).toEqual(['target-refused']);
});

test('a condition can read a whole loop', async () => {
  const { deploy, addresses } = await fakeProject();
  await deploy([a('value: x'), `c: { type: "fake:Thing", when: "\${$join(a.*.value) = '${'x'.repeat(SIZE)}'}" }`]);
  expect(await addresses()).toContain('c');
});

test('an expression that reads a whole loop is evaluated once for all items, unless it reads the item', async () => {
  const { cloud, deploy } = await fakeProject();
  const evaluations = vi.spyOn(leaves, 'evaluateLeaf');
  onTestFinished(() => evaluations.mockRestore());
  await deploy([a(), b('value: "${$count(a.*.id)} ids", rules: "${$count(a.*.id) + each.value}"', '')]);
  const counted = evaluations.mock.calls.filter(([leaf]) => 'template' in leaf && leaf.template.text.endsWith('ids'));
  expect(counted).toHaveLength(1);
  expect(cloud.labelled('b9')[0]!.inputs).toMatchObject({ value: `${SIZE} ids`, rules: SIZE + 9 });
});

test('a whole loop that was unknown before a delete-first is read again afterwards', async () => {
  const { cloud, deploy } = await fakeProject();
  const reader = b('fixed: "all ${$join(a.*.id)}"', '');
  await deploy([a(), reader]);
  await deploy([a('fixed: x', FIRST), reader]);
  const ids = Array.from({ length: SIZE }, (_, at) => cloud.labelled(`a${at + 1}`)[0]!.id);
  expect(cloud.labelled('b9')[0]!.inputs.fixed).toBe(`all ${ids.join('')}`);
});

test('only a state with a shared list has format 2, and it is shown, exported and imported whole', async () => {
  const { dir, stack, deploy, stateFiles } = await fakeProject();
  const formats = async () => {
    const snapshots = Object.entries(stateFiles()).filter(([path]) => path.includes('snapshots'));
    const [, newest] = snapshots.sort(([one], [other]) => one.localeCompare(other)).at(-1)!;
    return [newest.slice(0, 2), JSON.parse(await stack.state.export()).format];
  };
  await deploy([a(), loop('b', 1, '', AFTER_A)]);
  expect(await formats()).toEqual(['v1', 1]);

  await deploy([a(), b()]);
  expect(await formats()).toEqual(['v2', 2]);
  writeFiles(dir, { 'state.json': await stack.state.export() });
  await stack.state.import('state.json');
  await stack.state.forget('a[1]');
  const [shown] = await stack.state.show('b[3]');
  expect(shown!.dependsOn).toEqual(Array.from({ length: SIZE - 1 }, (_, at) => `a[${at + 2}]`));

  await deploy([b('', '')]);
  expect(await formats()).toEqual(['v1', 1]);
});
