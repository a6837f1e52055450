import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/ui/render-markdown.js';
import { actionsOf, codesOf, failure, fakeProject, thing } from '../support/project.js';

const using = (name: string, other: string, more = '') => thing(name, `uses: ["\${${other}.id}"], ${more}`);
const heldIn = ({ heldBack = [] }: { heldBack?: readonly { action: string; address: string; excluded: string }[] }) =>
  heldBack.map(({ action, address, excluded }) => `${action} ${address} for ${excluded}`);

test('exclude holds back a change and what depends on it, also in a saved plan', async () => {
  const { stack, write, addresses } = await fakeProject();
  write([thing('a'), using('b', 'a'), thing('c')], { rest: 'outputs: { b: "${b.id}", c: "${c.id}" }' });
  const plan = await stack.preview({ exclude: ['a'], saveTo: 'plan.out' });
  expect([actionsOf(plan), heldIn(plan)]).toEqual([['create c'], ['create a for a', 'create b for a']]);
  expect(renderMarkdown({ report: plan, diagnostics: [] })).toContain('cannot go ahead while `a` is excluded');
  expect(codesOf(await failure(stack.up({ plan: 'plan.out', exclude: ['c'] })))).toEqual(['usage']);
  expect(Object.keys((await stack.up({ plan: 'plan.out' })).outputs)).toEqual(['c']);
  expect(await addresses()).toEqual(['c']);
  expect(codesOf(await failure(stack.up({ exclude: ['aa'] })))).toEqual(['target-refused']);
});

test('excluding what does not change holds nothing back', async () => {
  const { stack, deploy, write } = await fakeProject();
  await deploy([thing('a')]);
  write([thing('a'), using('b', 'a')]);
  const report = await stack.up({ exclude: ['a'] });
  expect([actionsOf(report), report.heldBack]).toEqual([['create b'], undefined]);
});

test('what an excluded resource still uses is neither replaced nor deleted', async () => {
  const { stack, deploy, write, cloud, addresses } = await fakeProject();
  await deploy([thing('a'), using('b', 'a'), thing('c')]);
  expect(heldIn(await stack.up({ replace: ['a'], exclude: ['b'] }))).toEqual(['replace a for b', 'update b for b']);
  write([thing('b'), thing('c')]);
  expect(heldIn(await stack.up({ exclude: ['b'] }))).toEqual(['update b for b', 'delete a for b']);
  expect(cloud.takeLog()).toEqual([]);
  expect(actionsOf(await stack.destroy({ exclude: ['b'] }))).toEqual(['delete c']);
  expect(await addresses()).toEqual(['a', 'b']);
});

test('the preview of a destroy changes nothing, and only destroy applies it', async () => {
  const { stack, deploy, write, addresses } = await fakeProject();
  await deploy([thing('a'), thing('b'), thing('c')]);
  await stack.preview({ saveTo: 'up.out' });
  expect(codesOf(await failure(stack.destroy({ plan: 'up.out' })))).toEqual(['usage']);
  const plan = await stack.preview({ destroy: true, targets: ['a'], saveTo: 'old.out' });
  expect([plan.operation, plan.destroy, actionsOf(plan)]).toEqual(['preview', true, ['delete a']]);
  for (const given of [plan, 'old.out']) expect(codesOf(await failure(stack.up({ plan: given })))).toEqual(['usage']);
  expect(await addresses()).toEqual(['a', 'b', 'c']);
  await stack.destroy({ plan });
  expect(codesOf(await failure(stack.destroy({ plan: 'old.out' })))).toEqual(['plan-outdated']);

  write([thing('b', 'misspelt: 1'), thing('c')]);
  await stack.preview({ destroy: true, exclude: ['c'], saveTo: 'new.out' });
  await stack.destroy({ plan: 'new.out' });
  expect(await addresses()).toEqual(['c']);
  expect((await stack.history())[0]?.operation).toBe('destroy');
});

test('the preview of a destroy is refused for a protected resource', async () => {
  const { stack, deploy } = await fakeProject();
  await deploy([thing('a', '', 'protect: true')]);
  expect(codesOf(await failure(stack.preview({ destroy: true })))).toEqual(['protected']);
});

test('replaceWith follows a replacement down a chain, and not an update', async () => {
  const { stack, deploy } = await fakeProject();
  const rest = [
    thing('b', '', 'replaceWith: [a]'),
    thing('c', '', 'replaceWith: "${b}"'),
    thing('d', '', 'dependsOn: a'),
  ];
  await deploy([thing('a'), ...rest]);
  expect(actionsOf(await deploy([thing('a', 'value: new'), ...rest]))).toEqual(['update a']);
  expect(codesOf(await failure(stack.up({ replace: ['a'], targets: ['a'] })))).toEqual(['target-refused']);
  expect(actionsOf(await stack.preview({ replace: ['a'], exclude: ['c'] }))).toEqual([]);
  const report = await stack.up({ replace: ['a'] });
  expect(actionsOf(report)).toEqual(['replace a', 'replace b', 'replace c']);
  expect(report.changes[1]?.reasons).toEqual(['its option replaceWith names a, which is replaced']);
  expect(actionsOf(await stack.preview())).toEqual([]);
});

test('replaceWith takes a long loop, and leaves the guards in place', async () => {
  const { stack, deploy } = await fakeProject();
  const keys = Array.from({ length: 40 }, (_, at) => `k${at}`);
  await deploy([
    `many: { type: "core:Value", forEach: [${keys.join()}] }`,
    'other: { type: "core:Value" }',
    thing('kept', '', 'replaceWith: many, protect: true'),
    thing('data', '', 'replaceWith: other, holdsData: true'),
  ]);
  expect(codesOf(await failure(stack.up({ replace: ['many[k39]'] })))).toEqual(['protected']);
  expect(codesOf(await failure(stack.up({ replace: ['other'] })))).toEqual(['data-loss']);
});

test('replaceWith is made up for after a run that stopped between the two', async () => {
  const { open, deploy, stack } = await fakeProject();
  await deploy([thing('a'), thing('b', '', 'replaceWith: a')]);
  const stop = new AbortController();
  const stopping = await open({ host: { tell: ({ type }) => void (type === 'step-finished' && stop.abort()) } });
  await failure(stopping.up({ replace: ['a'], signal: stop.signal }));
  expect(actionsOf(await stack.up())?.sort()).toEqual(['delete a', 'replace b']);
  expect(actionsOf(await stack.preview())).toEqual([]);
});

test('replaceWith refuses a lookup and an unknown name', async () => {
  const { stack, write } = await fakeProject();
  write([thing('a', '', 'replaceWith: net'), thing('b', '', 'replaceWith: nothing')], {
    rest: 'lookups: { net: { type: "core:Stack", properties: { stack: prod } } }',
  });
  const { diagnostics } = await failure(stack.preview());
  expect(diagnostics.map(({ line, message }) => [line, message])).toEqual([
    [3, 'replaceWith names the lookup net, and a lookup is never replaced'],
    [4, 'replaceWith names "nothing", and there is no such resource'],
  ]);
});
