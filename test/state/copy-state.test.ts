import { expect, test } from 'vitest';
import { copyState } from '../../src/state/copy-state.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, keysIn, put, refusal, run } from './support.js';

/** A snapshot, the journal of a run that has not ended, and files in other folders. */
async function source() {
  const store = new MemoryFiles().view();
  await run(store, put('a'));
  await begin(store, [put('b'), put('c')]);
  for (const path of ['history/1.json', 'later/deep/file', 'sandbox/aws.log', 'recovery/x.log', 'journal/1.tmp'])
    await store.create(path, path);
  return store;
}

test('every folder is copied, except what belongs to one place', async () => {
  const to = new MemoryFiles().view();
  const paths = await copyState(await source(), to);
  expect((await to.paths()).sort()).toEqual(paths);
  expect([...new Set(paths.map((path) => path.split('/')[0]))]).toEqual(['history', 'journal', 'later', 'snapshots']);
  expect(await keysIn(to)).toEqual(['a', 'b', 'c']);
});

test('a copy that is cut short never reads as an older state, and can be finished', async () => {
  const from = await source();
  for (let room = 1; room < 7; room++) {
    const to = new MemoryFiles();
    let writes = 0;
    await refusal(
      copyState(
        from,
        to.view(() => (writes++ >= room ? Promise.reject(new Error('no answer')) : undefined)),
      ),
    );
    expect(String(await keysIn(to.view()).catch((thrown: Error) => thrown.message))).toMatch(/^a,b,c$|is damaged/);
    await copyState(from, to.view());
    expect(await keysIn(to.view())).toEqual(['a', 'b', 'c']);
  }
});

test('a place that holds another state is left alone', async () => {
  const to = new MemoryFiles();
  await run(to.view(), put('other'));
  const before = new Map(to.files);
  expect((await refusal(copyState(await source(), to.view()))).code).toBe('state-mismatch');
  expect(to.files).toEqual(before);
});

test('a copy that reads back differently, or whose original has grown, is an error', async () => {
  const [from, to] = [await source(), new MemoryFiles().view()];
  const garbling = {
    ...to,
    create: (path: string, text: string) => to.create(path, text.replace('history', 'History')),
  };
  expect((await refusal(copyState(from, garbling))).message).toContain('history/1.json is different');
  const meddling = new MemoryFiles().view(() => from.replace('history/2.json', ''));
  expect((await refusal(copyState(from, meddling))).message).toContain('do not list the same files');
});
