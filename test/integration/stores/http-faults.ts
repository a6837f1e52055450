// How every store that speaks HTTP must bear a bad network and a refusing service.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { expect, test } from 'vitest';
import { localStore } from '../../../src/state/stores/local-store.js';
import { begin, keysIn, open, put, refusal, run } from '../../state/support.js';
import { tempFolder } from '../../support/folder.js';
import { faultyProxy, type Fault } from './faulty-proxy.js';
import { storeAt, type Place } from './places.js';

const writesJournal = ({ method, url }: IncomingMessage) => /^(PUT|POST)$/.test(method!) && url!.includes('journal');

export async function behindProxy(place: Place) {
  const [proxy, stack] = [await faultyProxy(place.url), randomUUID()];
  const make = () => storeAt(place.setting({ url: proxy.url }), stack, place.env);
  return { proxy, make, store: make() };
}

export function httpFaults(place: () => Place, { busy, written }: { busy: number; written: Fault }) {
  test('a missing bucket is an error for every kind of request', async () => {
    const store = storeAt(place().setting({ container: 'absent' }), 'dev', place().env);
    for (const work of [() => keysIn(store), () => open(store), () => store.read('a/b'), () => store.modified('a/b')]) {
      expect((await refusal(work)).message).toMatch(/there is no (bucket|container) named absent/);
    }
  });

  test('a refusal names the permission that is needed, and is not tried again', async () => {
    const { proxy, store } = await behindProxy(place());
    let requests = 0;
    proxy.fault = () => (requests++, { status: 403 });
    expect(await refusal(keysIn(store))).toMatchObject({
      message: expect.stringContaining('permission was refused'),
      hint: expect.stringContaining('They need'),
    });
    expect(requests).toBe(1);
  });

  test('a web page in place of the service is not an empty stack', async () => {
    const { proxy, store } = await behindProxy(place());
    proxy.fault = () => ({
      status: 200,
      body: '<html><body>Sign in</body></html>',
      headers: { 'content-type': 'text/html' },
    });
    expect((await refusal(keysIn(store))).code).toBe('state-unavailable');
  });

  test('a run gets through throttling and lost answers', async () => {
    const { proxy, store } = await behindProxy(place());
    const tries = new Map<string, number>();
    proxy.fault = ({ method, url }) => {
      const kind = `${method} ${/journal|snapshots|locks/.exec(url!)?.[0]}`;
      const count = tries.get(kind) ?? 0;
      tries.set(kind, count + 1);
      return ([{ status: busy }, 'lose-reply'] as const)[count];
    };
    await run(store, put('a'), put('b'));
    expect(await keysIn(store)).toEqual(['a', 'b']);
    expect(await store.list('locks')).toEqual([]);
  });

  test("a retried create does not take another's file for its own", async () => {
    const { proxy, store } = await behindProxy(place());
    await store.create('journal/1', 'theirs');
    let tries = 0;
    proxy.fault = (request) => (writesJournal(request) && tries++ === 0 ? 'lose-reply' : undefined);
    expect([await store.create('journal/1', 'ours'), tries]).toEqual([false, 2]);
  });

  test('a service that goes away mid-run loses nothing', async () => {
    const { proxy, store } = await behindProxy(place());
    const recoveryPlaces = [localStore(tempFolder())];
    const locked = await begin(store, [put('a')], { recoveryPlaces });
    proxy.fault = (request) => (writesJournal(request) ? 'cut' : undefined);
    locked.journal.record(put('b'));
    expect(await locked.close()).toMatchObject([
      { message: expect.stringContaining('does not answer'), hint: expect.stringContaining('recovery/') },
    ]);
    proxy.fault = () => undefined;
    await (await open(store, { recoveryPlaces })).close();
    expect(await keysIn(store)).toEqual(['a', 'b']);
  });

  test('a service that ignores conditional writes is refused, and nothing is left in it', async () => {
    const { proxy, store } = await behindProxy(place());
    proxy.fault = ({ method }) => (/^(PUT|POST)$/.test(method!) ? written : undefined);
    expect((await refusal(open(store))).message).toContain('does not honour conditional writes');
    expect(await store.paths()).toEqual([]);
  });

  test('many calls share their connections', async () => {
    const { proxy, make } = await behindProxy(place());
    await make().replace('a/b', 'text');
    for (let n = 0; n < 10; n++) await Promise.all([make().list('a'), make().read('a/b'), make().read('a/none')]);
    expect(proxy.connections).toBeLessThan(10);
  });
}
