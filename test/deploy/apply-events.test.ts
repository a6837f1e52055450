import { expect, test } from 'vitest';
import { fakeProject, thing } from '../support/project.js';

test('an apply says what each change waits for, also through a variable', async () => {
  const { events, deploy } = await fakeProject();
  await deploy([thing('a'), thing('b', 'value: "${link}"'), thing('c')], { rest: 'variables: { link: "${a.link}" }' });
  expect(events.flatMap((event) => (event.type === 'apply-started' ? [event.waitsFor] : []))).toEqual([{ b: ['a'] }]);
});

test.each([
  ['', 1],
  ['state: ./kept', 0],
])('with the stack file %j, two deployments warn %i times that state is only here', async (stackFile, count) => {
  const { events, deploy } = await fakeProject({ stackFile });
  await deploy([thing('a')]);
  await deploy([thing('a'), thing('b')]);
  expect(events.filter((event) => event.type === 'notice' && event.code === 'local-state')).toHaveLength(count);
});
