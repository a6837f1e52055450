import { expect, test } from 'vitest';
import { defineProvider, defineResource, ProviderError, type Emulator } from '../../src/plugin/index.js';
import { conformanceCases, openProvider, type HarnessOptions, type TypeSample } from '../../src/testing/index.js';

const emulator: Emulator = {
  handle({ method, rawPath, body }, storage) {
    if (method === 'POST' && storage.get(rawPath)) return { status: 409, body: JSON.stringify(storage.get(rawPath)) };
    if (method === 'DELETE') storage.delete(rawPath);
    else if (method !== 'GET') storage.set(rawPath, JSON.parse(Buffer.from(body).toString()));
    return { status: 200, body: JSON.stringify(storage.get(rawPath) ?? null) };
  },
  throttle: () => ({ status: 429 }),
};

async function call(url: string, method: string, name: unknown, note?: object): Promise<any> {
  const response = await fetch(`${url}/${String(name)}`, { method, ...(note && { body: JSON.stringify(note) }) });
  return response.status === 429 ? call(url, method, name, note) : response.json();
}
const described = (note: any) => (note ? { id: note.inputs.name, inputs: note.inputs, outputs: {} } : undefined);

const Note = defineResource({
  inputs: { name: { type: 'string', optional: true, replaces: true }, body: { type: 'string', optional: true } },
  naming: { maxLength: 40 },
  claim: ({ inputs }) => inputs.name,
  async create({ client, inputs, mark }) {
    const note = await call(client, 'POST', inputs.name, { inputs, mark });
    if (note.mark !== mark) throw new ProviderError('taken', { code: 'already-exists' });
    return { id: note.inputs.name };
  },
  read: async ({ client, id }) => described(await call(client, 'GET', id)),
  async update({ client, id, inputs, mark }) {
    await call(client, 'PUT', id, { inputs, mark });
  },
  delete: ({ client, id }) => call(client, 'DELETE', id),
  async find({ client, inputs, mark }) {
    const note = await call(client, 'GET', inputs.name);
    return described(note?.mark === mark && note);
  },
  import: async ({ client, id }) => described(await call(client, 'GET', id)),
  lookup: { by: ['name'], id: ({ inputs }) => inputs.name ?? '' },
});
const providerWith = (hooks: Partial<typeof Note> = {}) =>
  defineProvider({
    resources: { Note: { ...Note, ...hooks } },
    connect: ({ sandboxUrl }) => ({ client: sandboxUrl, place: {} }),
    sandbox: () => Promise.resolve(emulator),
  });
const sample: TypeSample = {
  type: 'Note',
  inputs: {},
  changes: [
    { set: { body: 'new' }, action: 'update' },
    { from: { name: 'a' }, set: { name: 'b' }, action: 'replace' },
  ],
};

async function failures(hooks: Partial<typeof Note>, options?: HarnessOptions, given = sample) {
  const failed: string[] = [];
  for (const { name, run } of conformanceCases(providerWith(hooks), given, options)) {
    await run().catch((thrown: Error) => failed.push(`${name}: ${thrown.message}`));
  }
  return failed;
}

test.each([undefined, 'throttling', 'lost-replies'] as const)(
  'a sound provider passes with faults: %s',
  async (faults) => {
    expect(await failures({}, { faults })).toEqual([]);
  },
);

test.each<[string, Partial<typeof Note>]>([
  ['the plan is "update" and not empty', { update: () => undefined }],
  ['shows no difference', { read: ({ inputs }) => ({ inputs }) }],
  ['still sees the object', { delete: () => undefined }],
  ['find does not see', { find: () => undefined }],
  [
    'should have been refused',
    {
      create: async ({ client, inputs, mark }) => ({
        id: (await call(client, 'PUT', inputs.name, { inputs, mark })).inputs.name,
      }),
    },
  ],
  ['broke its plan', { predict: { id: () => 'other' } }],
])('a faulty provider is caught: %s', async (words, hooks) => {
  expect((await failures(hooks)).join('\n')).toContain(words);
});

test('an input that no change covers is named', async () => {
  expect(await failures({}, {}, { type: 'Note', inputs: {}, unchanged: ['name'] })).toEqual([
    expect.stringContaining('no change covers body'),
  ]);
});

test('a create whose reply is lost is found, and not sent again', async () => {
  const harness = await openProvider(providerWith());
  harness.sandbox.inject = ({ method }) => (method === 'POST' ? 'lose-reply' : undefined);
  expect(await harness.create('Note', { name: 'n' })).toMatchObject({ id: 'n' });
  expect(harness.requests).toMatchObject([{ method: 'POST', json: { inputs: { name: 'n' } } }, { method: 'GET' }]);
  await harness.close();
});
