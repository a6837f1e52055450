import { describe, expect, test } from 'vitest';
import { display } from '../../src/core/value.js';
import { ProviderError, secret } from '../../src/plugin/index.js';
import { adaptProvider } from '../../src/providers/typescript/adapt-provider.js';
import { openProvider } from '../../src/testing/index.js';

const Note = {
  inputs: {
    title: { type: 'string', max: 5 },
    kind: { allowed: ['Memo'], default: 'Memo' },
    tags: { values: 'string', optional: true },
  },
  outputs: { link: 'string' },
  create: () => ({ id: 7, outputs: { link: 'l' } }),
};
const open = (hooks: object) => openProvider({ resources: { Note: { ...Note, ...hooks } } }, { name: 'acme' });
const fails = (thrown: unknown) => () => Promise.reject(thrown);
const coded = (code: string) => new TypeError('fetch failed', { cause: Object.assign(new Error(code), { code }) });

async function create(hooks: object, signal = new AbortController().signal) {
  const acme = await open(hooks);
  const planned = await acme.plan('Note', { title: 'a' });
  const checkpoint = () => Promise.resolve();
  return acme.connection.apply({
    action: 'create',
    type: 'Note',
    mark: 'm',
    planned,
    signal,
    progress() {},
    checkpoint,
  });
}

describe('the outcome of a create', () => {
  const find = () => undefined;
  const foreign = Object.assign(new Error('lost'), { name: 'ProviderError', code: 'provider-error', uncertain: true });
  test.each([
    ['a refusal', { create: fails(new ProviderError('no')), find }, 'failed'],
    ['a refused connection, which may not be the first', { create: fails(coded('ECONNREFUSED')) }, 'uncertain'],
    ['a bug', { create: fails(new Error('bug')) }, 'uncertain'],
    ['a bug, where find can tell', { create: fails(new Error('bug')), find }, 'uncertain'],
    ['a lost connection', { create: fails(coded('ECONNRESET')) }, 'uncertain'],
    ['doubt', { create: fails(new ProviderError('hm', { uncertain: true })) }, 'uncertain'],
    ["doubt from another copy's error", { create: fails(foreign) }, 'uncertain'],
    ['a result without an id', { create: () => ({}) }, 'uncertain'],
  ])('%s', async (_, hooks, outcome) => {
    expect(await create(hooks)).toMatchObject({ outcome });
  });

  test.each([
    ['a missing output', () => ({ id: 7 })],
    ['an output of the wrong kind', () => ({ id: 7, outputs: { link: [] } })],
    ['an undeclared output', () => ({ id: 7, outputs: { link: 'l', more: 1 } })],
    ['an output that is no data', () => ({ id: 7, outputs: { link: new Map() } })],
    ['a throw after a checkpoint', ({ checkpoint }: any) => checkpoint('7').then(fails(new Error('bug')))],
  ])('%s does not lose the object', async (_, hook) => {
    expect(await create({ create: hook })).toMatchObject({
      outcome: 'partial',
      object: { id: '7', inputs: { title: 'a' } },
      problems: [{ code: 'plugin-error' }],
    });
  });

  test('an abort ends a call that ignores it', async () => {
    const controller = new AbortController();
    const hang = () => new Promise(() => controller.abort());
    expect(await create({ create: hang }, controller.signal)).toMatchObject({ outcome: 'uncertain' });
    expect(await create({ create: hang }, controller.signal)).toMatchObject({ outcome: 'failed' });
  });

  test("a bug points at the plugin's own line", async () => {
    const result = await create({ create: ({ inputs }: any) => inputs.nothing.here });
    const span = 'problems' in result ? result.problems[0]?.span : undefined;
    expect(span?.file.text.slice(span.start, span.end)).toContain('inputs.nothing.here');
  });
});

test('a plugin gets plain copies, and may mark what it returns', async () => {
  const acme = await open({
    create({ inputs }: any) {
      inputs.tags.a = 'spoilt';
      return { id: 'n', outputs: { link: secret(inputs.title.toUpperCase()) } };
    },
  });
  const note = await acme.create('Note', { title: secret('hush'), tags: { a: 'b' } });
  expect(note).toMatchObject({ inputs: { tags: { a: 'b' } }, outputs: { link: 'HUSH' } });
  expect(display(note.marked.outputs)).toEqual({ link: '[secret]' });
  expect(await acme.plan('Note', { title: 'new', tags: { a: 'b' } }, note)).toMatchObject({ action: 'replace' });
});

describe('reading', () => {
  test('a result is converted, and held to no rule', async () => {
    const acme = await open({ read: () => ({ inputs: { title: 1234567, kind: 'MEMO', tags: {}, etag: 'x' } }) });
    const note = await acme.read(await acme.create('Note', { title: 'a' }));
    expect([note?.inputs, note?.outputs]).toEqual([{ title: '1234567', kind: 'Memo' }, { link: 'l' }]);
  });

  test.each([fails(new ProviderError('denied')), () => false, () => ({})])(
    'a failure is never "gone": %#',
    async (read) => {
      const acme = await open({ read });
      await expect(acme.read(await acme.create('Note', { title: 'a' }))).rejects.toThrow(/denied|no "inputs"/);
    },
  );

  test("an import falls back on read with the program's inputs", async () => {
    const acme = await open({ read: ({ id, inputs }: any) => ({ inputs, outputs: { link: `/${id}` } }) });
    expect(await acme.import('Note', '9', { title: 'a' })).toMatchObject({ id: '9', outputs: { link: '/9' } });
    await expect(acme.import('Note', '9')).rejects.toThrow('cannot be imported from its id alone');
  });
});

test.each([
  [undefined, 'must be defineProvider'],
  [{ ...Note, create: undefined }, 'Note.create must be a function'],
  [{ ...Note, delte() {} }, 'should probably be "delete"'],
  [{ ...Note, inputs: { a: { type: 'text' } } }, 'the type of Note.inputs.a must be string'],
  [{ ...Note, inputs: { a: { type: 'string', secrett: true } } }, 'should probably be "secret"'],
  [{ ...Note, outputs: { a: { from: ['nope'] } } }, 'names "nope", which is not declared'],
])('a malformed definition is refused: %#', (type, words) => {
  expect(adaptProvider(type && { resources: { Note: type } }, { source: './acme.ts' })).toMatchObject({
    problems: [{ code: 'plugin-error', message: expect.stringContaining(words) }],
  });
});
