import { expect, expectTypeOf, test, vi } from 'vitest';
import { display, secret, UNKNOWN, type Value } from '../../src/core/value.js';
import { buildComponent } from '../../src/plugin/build-component.js';
import type { ComponentDefinition } from '../../src/plugin/define-component.js';
import {
  all,
  defineComponent,
  defineFunction,
  defineResource,
  interpolate,
  type Output,
} from '../../src/plugin/index.js';
import { outputFrom } from '../../src/plugin/output.js';
import { recipeOf, type Recipe } from '../../src/plugin/recipe.js';
import { resolveOutput } from '../../src/plugin/resolve-output.js';

const note = defineResource({
  inputs: { title: 'string', tags: { values: 'string', optional: true }, size: { type: 'integer', default: 1 } },
  outputs: { link: 'string' },
  create: () => ({ id: '1', outputs: { link: '' } }),
});

declare module '../../src/plugin/define-component.js' {
  interface ResourceTypes {
    'typed:Note': typeof note;
  }
}

const guard = { what: 'the component', dir: process.cwd() };
const surroundings = {
  project: 'shop',
  stack: 'dev',
  component: { dir: '.', name: 'c', address: 'c' },
  files: () => [],
  readFile: () => new Uint8Array(),
};
const build = (definition: unknown, inputs = {}) =>
  buildComponent(definition as ComponentDefinition, { ...surroundings, inputs, makeArchive: () => null }, guard);
const input = <T>() => outputFrom<T>({ kind: 'input', name: 'x' });
const resolve = (output: unknown, value: Value) =>
  resolveOutput(recipeOf(output) as Recipe, (_, keys) => ({ value, rest: keys.slice(1) }), guard);

test('a component builds with no evaluator, and its types follow from declarations', async () => {
  const component = defineComponent({
    inputs: { names: { type: 'list', items: 'string' }, key: { type: 'string', secret: true } },
    build({ inputs, resource }) {
      expectTypeOf(inputs.names).toEqualTypeOf<readonly string[]>();
      expectTypeOf(inputs.key).toEqualTypeOf<Output<string>>();
      const first = resource('first', 'typed:Note', { title: inputs.key, tags: { at: interpolate`${inputs.key}!` } });
      expectTypeOf(first.link).toEqualTypeOf<Output<string>>();
      // @ts-expect-error The type has no such property.
      resource('wrong', 'typed:Note', { titel: 'x' });
      const other = resource('other', 'untyped:Thing', { anything: [first.link] }, { key: 'k', dependsOn: [first] });
      return { links: [first.link, other.whatever], size: all([first.size, 1]).apply(([a, b]) => a + b) };
    },
  });
  const built = await build(component, { names: [], key: UNKNOWN });
  const children = built.ok ? built.value.children : [];
  expect(children.map(({ name, key }) => [name, key])).toEqual([
    ['first', undefined],
    ['wrong', undefined],
    ['other', 'k'],
  ]);
  expect(built.ok && [...built.value.outputs.keys()]).toEqual(['links', 'size']);
});

test('the types of a function follow from its declarations', () => {
  const twice = defineFunction({ inputs: { n: 'number' }, returns: 'number', run: ({ inputs }) => inputs.n * 2 });
  expect(twice.run({ inputs: { n: 2 } })).toBe(4);
});

test.each([
  ['a b', {}, 'cannot be a name'],
  ['taken', {}, 'declared twice'],
  ['a', { when: new Date() }, 'when is a Date'],
])('resource(%j, ...) is refused', async (name, properties, words) => {
  const built = await build(
    defineComponent({
      build({ resource }) {
        resource('taken', 'x:Y');
        resource(name, 'x:Y', properties as never);
      },
    }),
  );
  expect(!built.ok && built.problems[0]?.message).toContain(words);
});

test('apply does not run on an unknown, and keeps secrecy', async () => {
  const loud = vi.fn((text: string) => text.toUpperCase());
  const output = input<{ list: string[] }>().list[0]?.apply(loud);
  expect(await resolve(output, UNKNOWN)).toEqual({ ok: true, value: UNKNOWN });
  expect(loud).not.toHaveBeenCalled();
  const answer = await resolve(output, secret({ list: ['a'] }));
  expect(answer.ok && [display(answer.value ?? null), display(answer.value ?? null, true)]).toEqual(['[secret]', 'A']);
});

test('an error in apply quotes no secret', async () => {
  const output = input<string>().apply((text) => {
    throw new Error(`bad ${text}`);
  });
  const words = async (value: Value) => {
    const answer = await resolve(output, value);
    return answer.ok ? '' : JSON.stringify(answer.problems.map((problem) => ({ ...problem, span: undefined })));
  };
  expect(await words('plain')).toContain('bad plain');
  expect(await words(secret('hunter2'))).toMatch(/^(?!.*hunter2).*from a secret/);
});
