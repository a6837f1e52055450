// What every store must do. `make` gives the store of a stack in one place, which is empty at the start of each test.
import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { secret } from '../../src/core/value.js';
import { copyState } from '../../src/state/copy-state.js';
import { forceUnlock, lockHolders, lockPath } from '../../src/state/lock-holders.js';
import { listKept } from '../../src/state/kept-states.js';
import type { StateStore } from '../../src/state/store.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, keysIn, open, put, refusal, run } from './support.js';

export function storeConformance(make: (stack: string) => StateStore) {
  const fresh = () => make(randomUUID());

  test('an unused place is empty', async () => {
    const store = fresh();
    expect([await store.list('journal'), await store.paths(), await keysIn(store)]).toEqual([[], [], []]);
    expect([await store.read('a/b'), await store.modified('a/b')]).toEqual([undefined, undefined]);
    await store.remove('a/b');
  });

  test.each([
    ['nothing', ''],
    ['awkward text', "\uFEFFé😀\0\r\n--\r\n\r\n'; DROP TABLE x; {{projectId}} \\x41 \n"],
    ['three megabytes', 'é0123456789'.repeat(250_000)],
  ])('a file of %s comes back as it was written', async (_, text) => {
    const store = fresh();
    expect(await store.create('a/made', text)).toBe(true);
    await store.replace('a/put', text);
    expect([(await store.read('a/made')) === text, (await store.read('a/put')) === text]).toEqual([true, true]);
  });

  test('create never overwrites, replace does, and remove frees the name', async () => {
    const store = fresh();
    expect([await store.create('a/b', '1'), await store.create('a/b', '2'), await store.create('a/b', '1')]).toEqual([
      true,
      false,
      false,
    ]);
    expect(await store.read('a/b')).toBe('1');
    await store.replace('a/b', '3');
    expect(await store.read('a/b')).toBe('3');
    await store.remove('a/b');
    expect(await store.paths()).toEqual([]);
    expect(await store.create('a/b', '4')).toBe(true);
  });

  test('of ten who create one file, one wins', async () => {
    const stack = randomUUID();
    const won = await Promise.all(Array.from({ length: 10 }, (_, n) => make(stack).create('a/b', String(n))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await make(stack).read('a/b')).toBe(String(won.indexOf(true)));
  });

  test('a listing has the whole folder, and nothing of a folder or stack with a like name', async () => {
    const stack = randomUUID();
    const store = make(stack);
    const names = [...Array.from({ length: 20 }, (_, n) => `${n}.log`), 'a b+c&d%41.log'].sort();
    await Promise.all(names.map((name) => store.create(`a_/${name}`, name)));
    await Promise.all([store.create('a_b/x', ''), store.create('ab/x', ''), make(`${stack}2`).create('a_/x', '')]);
    expect((await store.list('a_')).sort()).toEqual(names);
    expect((await store.paths()).sort()).toEqual([...names.map((name) => `a_/${name}`), 'a_b/x', 'ab/x']);
  });

  test('writing the same text again moves the time of a file on', async () => {
    const store = fresh();
    await store.replace('a/b', 'same');
    const first = (await store.modified('a/b'))!;
    expect(Math.abs(first - Date.now())).toBeLessThan(600_000);
    const later = async () => {
      await store.replace('a/b', 'same');
      expect(await store.modified('a/b')).toBeGreaterThan(first);
    };
    await vi.waitFor(later, { timeout: 60_000, interval: 200 });
  });

  test('a run holds the lock, shows its progress to readers, and leaves a snapshot', async () => {
    const store = fresh();
    const locked = await begin(store, [put('a'), put('b')]);
    expect(await keysIn(store)).toEqual(['a', 'b']);
    expect(await lockHolders(store)).toMatchObject([{ pid: process.pid, operation: 'up', dead: false }]);
    expect((await refusal(open(store))).code).toBe('state-locked');
    expect(await locked.close()).toEqual([]);
    expect((await store.paths()).sort()).toEqual(['journal/000000000004.log', 'snapshots/000000000004.log']);
    expect(await keysIn(store)).toEqual(['a', 'b']);
  });

  test('a damaged state is listed as such, and can be replaced', async () => {
    const store = fresh();
    await run(store, put('a'));
    await run(store, put('b'));
    await store.replace((await listKept(store))[0]!.name, 'v1 cut');
    expect(await listKept(store)).toMatchObject([{ damaged: true }, { damaged: false, resources: 1 }]);
    const locked = await open(store, { replacingFrom: 0 });
    locked.journal.record({ kind: 'restore', state: locked.state });
    expect(await locked.close()).toEqual([]);
    await run(store, put('c'));
    expect(await keysIn(store)).toEqual(['a', 'c']);
  });

  test('a long journal is removed by compaction, and no other stack loses a file', async () => {
    const stack = randomUUID();
    const [store, other] = [make(stack), make(`${stack}2`)];
    await other.create('journal/000000000002.log', '');
    await run(store, ...Array.from({ length: 40 }, (_, n) => put(`r${n}`)));
    expect((await store.paths()).sort()).toEqual(['journal/000000000042.log', 'snapshots/000000000042.log']);
    expect([(await keysIn(store)).length, (await other.paths()).length]).toEqual([40, 1]);
  });

  test('the lock of a silent holder elsewhere expires', async () => {
    const store = fresh();
    const holder = { user: 'ann', host: 'elsewhere', pid: 7, operation: 'up', since: '2999-01-01', leaseMs: 300 };
    await store.replace(lockPath('old'), JSON.stringify(holder));
    await (await open(store, { timeoutMs: 60_000 })).close();
    expect(await store.paths()).toEqual([]);
  });

  test('a holder whose lock was taken can write no more, also after compaction', async () => {
    const store = fresh();
    const first = await begin(store, [put('a')]);
    await forceUnlock(store);
    await run(store, put('b'));
    first.journal.record(put('late'));
    expect(await first.close()).toMatchObject([{ code: 'lock-lost' }]);
    expect(await keysIn(store)).toEqual(['a', 'b']);
  });

  test('a stack can be copied in and out', async () => {
    const [from, store, back] = [new MemoryFiles(), fresh(), new MemoryFiles()];
    await run(from.view(), put('a', { password: secret('hunter2') }));
    await from.view().create('history/1.json', '{}');
    await copyState(from.view(), store);
    await copyState(store, back.view());
    expect(back.files).toEqual(from.files);
  });
}
