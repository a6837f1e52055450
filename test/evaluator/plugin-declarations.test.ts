import { describe, expect, test } from 'vitest';
import { run } from './harness.js';

/** For each kind of plugin: its file with these declarations, and a program that gives `t` a value or none. */
const KINDS = {
  component: (fields: string, value?: string) => ({
    plugin: `{ inputs: ${fields}, build() {} }`,
    program: `\nresources: { a: { type: ./plugin.js, properties: { ${value ? `t: ${value}` : ''} } } }`,
  }),
  policy: (fields: string, value?: string) => ({
    plugin: `{ config: ${fields}, checkPlan() {} }`,
    program: `\npolicies: { a: { source: ./plugin.js, config: { ${value ? `t: ${value}` : ''} } } }`,
  }),
  function: (fields: string, value = '') => ({
    plugin: `{ inputs: ${fields}, run: () => 1 }`,
    program: `\nfunctions: { f: ./plugin.js }\noutputs: { a: "\${$f(${value})}" }`,
  }),
};

async function told({ plugin, program }: { plugin: string; program: string }) {
  const files = { 'plugin.js': `const tree = { optional: true }; tree.items = tree; export default ${plugin};` };
  const { diagnostics } = await run(program, { files });
  return diagnostics.map(({ severity = 'error', code, message, hint }) => `${severity} ${code}: ${message}. ${hint}`);
}

const warning = (words: string) => expect.stringMatching(new RegExp(`^warning plugin-error: .*${words}`));
const refusal = (key: string) =>
  expect.stringMatching(new RegExp(`^error plugin-error: .*cannot be checked.*"${key}"`));

describe.each(Object.entries(KINDS))('a %s', (_, using) => {
  test.each([
    ['type', "'strng'", 'the type of .*t must be string'],
    ['type', 'String', 'the type of .*t must be string'],
    ['pattern', '/a/', 'given as text'],
    ['pattern', 'null', 'given as text'],
    ['allowed', "'a'", 'allowed must be a list'],
  ])('with %s: %s works until a value meets it', async (key, written, words) => {
    const fields = `{ t: { optional: true, ${key}: ${written} } }`;
    expect(await told(using(fields))).toEqual([warning(words)]);
    expect(await told(using(fields, "'a'"))).toEqual([warning(words), refusal(key)]);
  });

  test('with a limit that is no number refuses the value', async () => {
    expect(await told(using("{ t: { type: 'number', min: '3' } }", '5'))).toEqual([refusal('min')]);
  });

  test.each([
    ['null', "'a'", 'the type of'],
    ['undefined', "'a'", 'the type of'],
    ['{ items: null }', "'a'", 'the type of'],
    ['{ fields: null }', "'a'", 'must be a mapping'],
    ['{ secert: true }', "'a'", 'should probably be "secret"'],
    ['{ defered: true }', "'a'", 'should probably be "deferred"'],
    ['tree', '[[]]', 'contains itself'],
  ])('that declares %s takes the value, with a warning', async (declared, value, words) => {
    expect(await told(using(`{ t: ${declared} }`, value))).toEqual([warning(words)]);
  });

  test('with an unknown type still asks for a value in plain words', async () => {
    const messages = await told(using("{ t: 'strng' }"));
    expect(messages).toEqual([warning('the type of'), expect.stringContaining('needs the')]);
    expect(messages.join()).not.toContain('undefined');
  });

  test('with sound declarations, or none, gets no warning', async () => {
    expect(await told(using("{ t: { pattern: '^a', allowed: ['a'], deferred: false } }", "'a'"))).toEqual([]);
    expect(await told(using('null'))).toEqual([]);
  });
});

test('what a function returns is a declaration too', async () => {
  const { program } = KINDS.function('{}');
  expect(await told({ program, plugin: "{ returns: 'strng', run: () => 'a' }" })).toEqual([
    warning('the type of returns'),
    refusal('type'),
  ]);
});
