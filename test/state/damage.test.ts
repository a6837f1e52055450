import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../src/core/diagnostic.js';
import { secret } from '../../src/core/value.js';
import { pathOf } from '../../src/state/format.js';
import { forceUnlock } from '../../src/state/lock-holders.js';
import { readState } from '../../src/state/read-state.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, codec, codecWith, keysIn, open, put, refusal, run } from './support.js';

const journal = (number: number) => pathOf('journal', number);
const snapshot = (number: number) => pathOf('snapshots', number);

function copyOf({ files }: MemoryFiles) {
  return Object.assign(new MemoryFiles(), { files: new Map(files) });
}

function edit(memory: MemoryFiles, path: string, change: (text: string) => string | undefined) {
  const text = change(memory.files.get(path)!.text);
  if (text === undefined) memory.files.delete(path);
  else memory.files.set(path, { text, modified: 0 });
}

/** Snapshots 3 (a) and 6 (a, b), then a run that was killed: its claim is file 7, c is in 8, and d and e are in 9. */
async function crashed() {
  const memory = new MemoryFiles();
  const store = memory.view();
  await run(store, put('a'));
  await run(store, put('b'));
  const { journal: writer } = await begin(store, [put('c')]);
  writer.record(put('d'));
  writer.record(put('e', { note: 'é😀' }));
  await writer.flush();
  await forceUnlock(store);
  return memory;
}

test('a journal cut at any byte of its last file keeps the whole entries, and the next run goes on from them', async () => {
  const original = await crashed();
  const bytes = Buffer.from(original.files.get(journal(9))!.text);
  for (let length = 0; length <= bytes.length; length++) {
    const memory = copyOf(original);
    edit(memory, journal(9), () => bytes.subarray(0, length).toString());
    const kept = [
      'a',
      'b',
      'c',
      ...(length >= bytes.indexOf('\n') ? ['d'] : []),
      ...(length >= bytes.length - 1 ? ['e'] : []),
    ];
    expect(await keysIn(memory.view())).toEqual(kept);
    const locked = await begin(memory.view(), [put('f')]);
    expect(await keysIn(memory.view())).toEqual([...kept, 'f']);
    expect(await locked.close()).toEqual([]);
    expect(await keysIn(memory.view())).toEqual([...kept, 'f']);
  }
});

test.each<[string, string, (text: string) => string | undefined, string?]>([
  ['a changed entry in the middle', journal(8), (text) => text.replace('"c"', '"x"')],
  ['a changed last entry', journal(9), (text) => text.replace('"e"', '"x"')],
  ['a cut file in the middle', journal(8), (text) => text.slice(0, -9)],
  ['an empty file in the middle', journal(8), () => ''],
  ['a missing file in the middle', journal(8), () => undefined],
  ['a missing line', journal(9), (text) => text.slice(text.indexOf('\n') + 1)],
  ['a repeated line', journal(9), (text) => text + text],
  ['a changed snapshot', snapshot(6), (text) => text.replace('"a"', '"x"')],
  ['a cut snapshot', snapshot(6), (text) => text.slice(0, 100)],
  ['an empty snapshot', snapshot(6), () => ''],
  ['a missing snapshot', snapshot(6), () => undefined, journal(4)],
])('%s is an error that names the file, and nothing is touched', async (_, path, change, named = path) => {
  const memory = await crashed();
  edit(memory, path, change);
  const before = new Map(memory.files);
  for (const work of [keysIn, open]) {
    expect(await refusal(work(memory.view()))).toMatchObject({
      code: 'state-damaged',
      message: expect.stringContaining(named),
    });
  }
  expect(memory.files).toEqual(before);
});

test('the loss of the only snapshot is not an empty stack', async () => {
  const memory = new MemoryFiles();
  await run(memory.view(), put('a'));
  memory.files.delete(snapshot(3));
  expect((await refusal(keysIn(memory.view()))).code).toBe('state-damaged');
});

test('an older snapshot under the name of the newest is noticed', async () => {
  const memory = await crashed();
  edit(memory, snapshot(6), () => memory.files.get(snapshot(3))!.text);
  expect((await refusal(keysIn(memory.view()))).message).toContain('belongs in another file');
});

test('an earlier snapshot takes over once the later files are moved away', async () => {
  const memory = await crashed();
  for (const path of [snapshot(6), ...[6, 7, 8, 9].map(journal)]) memory.files.delete(path);
  await run(memory.view(), put('z'));
  expect(await keysIn(memory.view())).toEqual(['a', 'z']);
});

test('Windows line ends and stray files change nothing', async () => {
  const memory = await crashed();
  for (const path of memory.files.keys()) edit(memory, path, (text) => text.replaceAll('\n', '\r\n'));
  for (const path of ['journal/.DS_Store', `${journal(10)}.ab.tmp`, 'snapshots/copy.log'])
    await memory.view().create(path, 'x');
  expect(await keysIn(memory.view())).toEqual('abcde'.split(''));
});

test.each([snapshot(6), journal(9)])('a newer format in %s is refused', async (path) => {
  const memory = await crashed();
  edit(memory, path, () => 'v3 anything at all');
  const before = new Map(memory.files);
  expect((await refusal(open(memory.view()))).code).toBe('newer-format');
  expect(memory.files).toEqual(before);
});

test.each(['journal', 'snapshot'])(
  'a wrong or missing key for a secret in the %s is an error, and nothing is touched',
  async (where) => {
    const memory = new MemoryFiles();
    const locked = await begin(memory.view(), [put('a', { password: secret('hunter2') })]);
    await (where === 'snapshot' ? locked.close() : forceUnlock(memory.view()));
    const before = new Map(memory.files);
    const stranger = { DRYSTONE_KEY_FILE: `${process.env.HOME}/${where}.key` };
    expect((await refusal(open(memory.view(), { codec: codecWith(stranger) }))).code).toBe('no-key');
    codecWith(stranger).encode(secret('makes the key file'));
    expect((await refusal(open(memory.view(), { codec: codecWith(stranger) }))).code).toBe('wrong-key');
    expect(memory.files).toEqual(before);
    expect(memory.text()).not.toContain('hunter2');
  },
);

test('whatever is done to a file, the reader gives a clear error or a state that really was', async () => {
  const original = await crashed();
  const whole = (await readState(original.view(), codec)).state.objects;
  const paths = [snapshot(6), ...[7, 8, 9].map(journal)];
  const pieces = fc.oneof(
    fc.constantFrom('', '\n', '\0', 'v1 ', '{}', original.files.get(journal(8))!.text),
    fc.string(),
  );
  const splice = fc.record({ at: fc.nat(999), length: fc.constantFrom(0, 1, 2, 40, 300, 9999), piece: pieces });
  const damage = fc.tuple(fc.constantFrom(...paths), fc.array(splice, { minLength: 1, maxLength: 3 }));
  const property = fc.asyncProperty(damage, async ([path, splices]) => {
    const memory = copyOf(original);
    for (const { at, length, piece } of splices) {
      edit(
        memory,
        path,
        (text) => text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + length),
      );
    }
    const outcome = await readState(memory.view(), codec).catch((thrown: Failure) => thrown);
    if (outcome instanceof Failure) {
      expect(outcome.diagnostics[0]!.code).toMatch(/^(state-damaged|newer-format)$/);
      return;
    }
    // Only the last file can be torn.
    const { objects } = outcome.state;
    expect(objects).toEqual(path === journal(9) ? whole.slice(0, Math.max(3, objects.length)) : whole);
  });
  await fc.assert(property, { seed: 6, numRuns: 2000 });
});
