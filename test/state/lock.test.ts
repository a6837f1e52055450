import { spawnSync } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pathOf } from '../../src/state/format.js';
import { forceUnlock, lockHolders, lockPath } from '../../src/state/lock-holders.js';
import { acquireLock } from '../../src/state/lock.js';
import { thisProcess } from '../../src/state/this-process.js';
import { MemoryFiles } from '../support/memory-store.js';
import { begin, keysIn, open, PROVIDER, put, refusal, run } from './support.js';

const ANN = {
  format: 1,
  user: 'ann',
  host: 'laptop',
  pid: 7,
  operation: 'destroy',
  since: '2001-02-03T04:05:06Z',
  leaseMs: 30_000,
};

async function lockedBy(holder: unknown) {
  const memory = new MemoryFiles();
  await memory.view().replace(lockPath('theirs'), JSON.stringify(holder));
  return memory;
}

test("a lock names its holder, and lasts for the holder's lease on the store's clock", async () => {
  const memory = await lockedBy(ANN);
  memory.now = 30_000;
  expect(await refusal(acquireLock(memory.view(), 'up', { leaseMs: 1000 }))).toMatchObject({
    code: 'state-locked',
    message: 'this stack is locked: ann on laptop (process 7) has been running "destroy" since 2001-02-03T04:05:06Z',
    hint: expect.stringContaining('30 seconds'),
  });
  expect([...memory.files.keys()]).toEqual([lockPath('theirs')]);
  memory.now++;
  await (await acquireLock(memory.view(), 'up')).release();
  expect(memory.files.size).toBe(0);
});

test('the lock of a process that has ended on this computer is free at once', async () => {
  const { pid } = spawnSync(process.execPath, ['--version']);
  const memory = await lockedBy({ ...ANN, ...thisProcess(), pid });
  expect(await lockHolders(memory.view())).toMatchObject([{ dead: true }]);
  await run(memory.view(), put('a'));
  for (const elsewhere of [{ host: 'laptop' }, { space: 'another container' }]) {
    const other = await lockedBy({ ...ANN, ...thisProcess(), pid, ...elsewhere });
    expect((await refusal(open(other.view()))).code).toBe('state-locked');
  }
});

test.each([null, 'text', { ...ANN, leaseMs: 'long' }, { ...ANN, pid: -1 }])(
  'a lock file that holds %j counts until it expires',
  async (content) => {
    const memory = await lockedBy(content);
    await memory.view().replace('locks/draft.json.ab.tmp', '');
    expect((await refusal(open(memory.view()))).message).toBe('this stack is locked: another run holds it');
    memory.now = 60_001;
    await (await open(memory.view())).close();
    expect(memory.files.size).toBe(0);
  },
);

test('the heartbeat keeps a lock past its lease, outlives a failed beat, and does not bring back a lost lock', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const memory = new MemoryFiles();
  const lock = await acquireLock(
    memory.view(() => (memory.now === 30_000 ? Promise.reject(new Error('no answer')) : undefined)),
    'up',
  );
  const beat = () => ((memory.now += 15_000), vi.advanceTimersByTime(15_000), nextTurn());
  for (let n = 0; n < 8; n++) await beat();
  expect((await refusal(open(memory.view()))).code).toBe('state-locked');
  await forceUnlock(memory.view());
  await beat();
  expect(await lock.isHeld()).toBe(false);
});

test('a wait is announced once, and ends when the holder does', async () => {
  const store = new MemoryFiles().view();
  const first = await begin(store, [put('a')]);
  const onWait = vi.fn(() => void first.close());
  const second = await open(store, { timeoutMs: 60_000, onWait });
  expect(second.state.objects).toHaveLength(1);
  expect(onWait.mock.calls).toMatchObject([[{ pid: process.pid }]]);
});

test('a wait ends with its time, or with a signal', async () => {
  const store = (await lockedBy(ANN)).view();
  expect((await refusal(open(store, { timeoutMs: 200 }))).code).toBe('state-locked');
  const stop = new AbortController();
  expect(
    (await refusal(open(store, { timeoutMs: 60_000, signal: stop.signal, onWait: () => stop.abort() }))).code,
  ).toBe('interrupted');
  expect(await store.list('locks')).toEqual(['theirs.json']);
});

test('of ten who come at the same moment, exactly one gets the lock', async () => {
  const memory = new MemoryFiles();
  const outcomes = await Promise.allSettled(Array.from({ length: 10 }, () => acquireLock(memory.view(), 'up')));
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  expect(memory.files.size).toBe(1);
});

test('unlocking the holder that was shown spares one that came later', async () => {
  const store = (await lockedBy(ANN)).view();
  const shown = await lockHolders(store);
  expect(await forceUnlock(store)).toMatchObject([ANN]);
  const later = await acquireLock(store, 'up');
  await forceUnlock(store, shown);
  expect(await later.isHeld()).toBe(true);
});

test('a holder that is paused before any one of its writes changes nothing once it has lost the lock', async () => {
  for (let moment = 1, reached = true; reached; moment++) {
    const memory = new MemoryFiles();
    await run(memory.view(), put('old'));
    let writes = 0;
    let expected: string[] | undefined;
    const overtake = async () => {
      if (writes++ !== moment) return;
      memory.now += 61_000;
      for (const key of ['x', 'y']) await run(memory.view(), put(key));
      expected = await keysIn(memory.view());
    };
    const locked = await open(memory.view(overtake));
    const acknowledged = ['old'];
    for (const key of ['a', 'b']) {
      locked.journal.record(PROVIDER);
      locked.journal.record(put(key));
      if (await locked.journal.flush()) acknowledged.push(key);
    }
    await locked.close();
    reached = expected !== undefined;
    expect(await keysIn(memory.view())).toEqual(expected ?? acknowledged);
    if (reached) expect(expected).toEqual([...acknowledged, 'x', 'y']);
  }
});

test('a holder whose last heartbeat lands late still cannot write into a number that compaction has freed', async () => {
  const memory = new MemoryFiles();
  const first = await open(memory.view());
  const lockFile = [...memory.files][0]!;
  memory.now += 61_000;
  await run(memory.view(), put('b'));
  memory.files.set(...lockFile);
  first.journal.record(PROVIDER);
  expect(await first.journal.flush()).toBe(false);
  expect(memory.files.has(pathOf('journal', 2))).toBe(false);
});

test('a holder that lost the lock before it wrote anything does not get in the way of the next', async () => {
  const memory = new MemoryFiles();
  const first = await open(memory.view());
  memory.now += 61_000;
  const second = await open(memory.view());
  for (const { journal } of [first, second]) journal.record(PROVIDER);
  expect([await first.journal.flush(), await second.journal.flush()]).toEqual([false, true]);
});
