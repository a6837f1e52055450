import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { error, Failure } from '../../src/core/diagnostic.js';
import { secret } from '../../src/core/value.js';
import { pathOf } from '../../src/state/format.js';
import { readSnapshot } from '../../src/state/read-state.js';
import type { StateStore } from '../../src/state/store.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, codec, keysIn, object, open, PROVIDER, put, refusal, run } from './support.js';

const noSpace = () => Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
const names = (count: number) => Array.from({ length: count }, (_, n) => `r${n}`);

/** A store whose requests are all answered together, so that `rounds` counts the round trips that were waited for. */
function distant(store: StateStore) {
  const meter = { rounds: 0, store };
  let round: Promise<unknown> | undefined;
  const wait = () =>
    (round ??= nextTurn()
      .then(() => nextTurn())
      .then(() => ((round = undefined), meter.rounds++)));
  const methods = Object.entries(store).map(([name, method]) => [
    name,
    typeof method === 'function' ? (...args: unknown[]) => wait().then(() => method(...args)) : method,
  ]);
  meter.store = Object.fromEntries(methods);
  return meter;
}

test('a run that records nothing writes nothing', async () => {
  const memory = new MemoryFiles();
  expect(await (await open(memory.view())).close()).toEqual([]);
  expect(memory.files.size).toBe(0);
});

test('a flush covers its entries even if another arrives while the claim is being written', async () => {
  const memory = new MemoryFiles();
  const locked = await open(
    memory.view((path) => (path === pathOf('journal', 1) ? locked.journal.record(put('b')) : undefined)),
  );
  locked.journal.record(PROVIDER);
  locked.journal.record(put('a'));
  await locked.journal.flush();
  expect(memory.text()).toContain('"key":"a"');
  await locked.close();
});

test('steps that run side by side share their round trips, in writing and in reading', async () => {
  const meter = distant(new MemoryFiles().view());
  const { journal } = await begin(meter.store, []);
  const todo = names(1600);
  const work = async () => {
    for (let key = todo.pop(); key; key = todo.pop()) {
      journal.record(put(key));
      await journal.flush();
    }
  };
  await Promise.all(Array.from({ length: 16 }, work));
  expect(meter.rounds).toBeLessThan(115);
  meter.rounds = 0;
  expect(await keysIn(meter.store)).toHaveLength(1600);
  expect(meter.rounds).toBeLessThan(10);
});

test('a step writes as many bytes in a large stack as in a small one', async () => {
  const bytesOfStep = async (size: number) => {
    const memory = new MemoryFiles();
    await run(memory.view(), ...names(size).map((key) => put(key)));
    const before = memory.text().length;
    await begin(memory.view(), [put('new')]);
    return memory.text().length - before;
  };
  expect((await bytesOfStep(300)) - (await bytesOfStep(1))).toBeLessThan(20);
});

test('a disk that fills up at any write loses nothing that was recorded', async () => {
  for (let room = 0, full = true; full; room++) {
    const [memory, recovery] = [new MemoryFiles(), new MemoryFiles()];
    await run(memory.view(), put('old'));
    let writes = 0;
    const fill = () => {
      if (writes++ >= room) throw noSpace();
    };
    const recoveryPlaces = [recovery.view(() => Promise.reject(noSpace())), recovery.view()];
    const opening = open(memory.view(fill), { recoveryPlaces });
    const recorded = ['old'];
    if (room === 0) expect((await refusal(opening)).message).toContain('no space left');
    else {
      const locked = await opening;
      // As the engine does, it goes on only while the journal can be written, and starts nothing before the claim is.
      locked.journal.record(PROVIDER);
      for (const key of ['a', 'b']) {
        if (!(await locked.journal.flush())) break;
        locked.journal.record(put(key));
        recorded.push(key);
      }
      for (const { code, message } of await locked.close())
        expect([code, message]).toEqual(['state-unavailable', expect.stringContaining('no space left')]);
    }
    full = writes > room;
    memory.now += 61_000;
    expect(await (await open(memory.view(), { recoveryPlaces: [recovery.view()] })).close()).toEqual([]);
    expect(await keysIn(memory.view())).toEqual(recorded);
    expect(recovery.text()).not.toContain('"put"');
  }
});

test.each([false, true])(
  'a store that goes away leaves a recovery file that counts once (its last write landed: %s)',
  async (lands) => {
    const [memory, recovery] = [new MemoryFiles(), new MemoryFiles()];
    const options = { recoveryPlaces: [recovery.view()] };
    let gone = false;
    const create: StateStore['create'] = async (path, text) => {
      if (!gone || lands) await memory.view().create(path, text);
      if (gone) throw new Error('connection reset');
      return true;
    };
    const locked = await begin({ ...memory.view(), create }, [put('a')], options);
    gone = true;
    locked.journal.record(put('b', { password: secret('hunter2') }));
    expect(await locked.journal.flush()).toBe(false);
    locked.journal.record(put('c'));
    expect(await locked.close()).toMatchObject([
      { severity: 'error', hint: expect.stringContaining([...recovery.files.keys()][0]!) },
    ]);
    expect(recovery.text()).not.toContain('hunter2');

    const next = await open(memory.view(), options);
    expect(next.state).toMatchObject({ serial: 4, objects: [{ key: 'a' }, { key: 'b' }, { key: 'c' }] });
    await next.close();
    expect(recovery.files.size).toBe(0);
  },
);

test('a recovery file is not applied on top of what another computer has written since', async () => {
  const [memory, recovery] = [new MemoryFiles(), new MemoryFiles()];
  const options = { recoveryPlaces: [recovery.view()] };
  const locked = await begin(
    memory.view((path) => (path === pathOf('journal', 3) ? Promise.reject(noSpace()) : undefined)),
    [put('a')],
    options,
  );
  locked.journal.record({ kind: 'remove', key: 'a' });
  await locked.close();
  await run(memory.view(), put('b'));
  await (await open(memory.view(), options)).close();
  expect(await keysIn(memory.view())).toEqual(['a', 'b']);
});

test('a reader gets a whole state, never older than its start, whichever of its requests a run comes between', async () => {
  for (let moment = 0, reached = true; reached; moment++) {
    const store = new MemoryFiles().view();
    await run(store, put('a'));
    const locked = await begin(store, [put('b'), put('c')]);
    let requests = 0;
    let meddling: Promise<unknown> | undefined;
    const between = () =>
      requests++ === moment ? (meddling = locked.close().then(() => run(store, put('d')))) : meddling;
    const reader: StateStore = {
      ...store,
      list: async (folder) => (await between(), store.list(folder)),
      read: async (path) => (await between(), store.read(path)),
    };
    expect((await keysIn(reader)).join('')).toMatch(/^abcd?$/);
    reached = requests > moment;
  }
});

test('a run that changes nothing still finishes the compaction of the one before', async () => {
  const memory = new MemoryFiles();
  const store = memory.view();
  await (
    await begin(
      {
        ...store,
        remove: (path) => (path.startsWith('journal') ? Promise.reject(new Error('no answer')) : store.remove(path)),
      },
      [put('a')],
    )
  ).close();
  expect(await store.list('journal')).toHaveLength(3);
  await (await open(store)).close();
  expect([(await store.list('journal')).length, await keysIn(store)]).toEqual([1, ['a']]);
});

test('ten snapshots are kept, and the drafts of killed runs are not', async () => {
  const store = new MemoryFiles().view();
  await store.create('snapshots/000000000001.log.ab.tmp', '');
  for (const key of names(12)) await run(store, put(key));
  expect([(await store.list('snapshots')).length, (await store.list('journal')).length]).toEqual([10, 1]);
});

test('text that becomes secret is scrubbed from kept snapshots and retired objects, wherever the scrubbing is cut short', async () => {
  for (let room = 0, cut = true; cut; room++) {
    const memory = new MemoryFiles();
    await run(memory.view(), put('a', { password: 'hunter2-long', size: 1 }));
    await run(memory.view(), {
      kind: 'put',
      object: { ...object('old', { url: 'db://hunter2-long' }), retired: true },
    });
    let writes = 0;
    const failing = memory.view((path) =>
      path.startsWith('snapshots') && writes++ >= room ? Promise.reject(noSpace()) : undefined,
    );
    cut = (await (await begin(failing, [put('a', { password: secret('hunter2-long') })])).close()).length > 0;
    if (cut) await (await open(memory.view())).close();
    expect(memory.text()).not.toContain('hunter2');
    expect((await readSnapshot(memory.view(), codec, 3)).state.objects[0]!.inputs).toEqual({
      password: secret('hunter2-long'),
      size: 1,
    });
  }
});

test('a snapshot that could not be fetched for scrubbing is kept for the next run', async () => {
  const store = new MemoryFiles().view();
  await run(store, put('a', { password: 'hunter2-long' }));
  const flaky = { ...store };
  const locked = await begin(flaky, [put('a', { password: secret('hunter2-long') })]);
  flaky.read = () => Promise.reject(new Failure(error('state-unavailable', 'no answer')));
  expect(await locked.close()).toMatchObject([{ severity: 'warning' }]);
  expect(await store.list('snapshots')).toHaveLength(1);
});

test.each([true, false])(
  'compaction removes singly only what removeMany may have left (all gone: %s)',
  async (whole) => {
    const memory = new MemoryFiles();
    const store = memory.view();
    const singly: string[] = [];
    await run(
      {
        ...store,
        remove: (path) => (singly.push(path), store.remove(path)),
        async removeMany(paths) {
          for (const path of whole ? paths : paths.slice(0, 5)) await store.remove(path);
          return whole;
        },
      },
      ...names(40).map((name) => put(name)),
    );
    expect([...memory.files.keys()]).toEqual([pathOf('journal', 42), pathOf('snapshots', 42)]);
    expect(singly.filter((path) => path.startsWith('journal/'))).toHaveLength(whole ? 0 : 41);
  },
);
