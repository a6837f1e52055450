import { expect, onTestFinished, test } from 'vitest';
import type { Emulator } from '../../src/plugin/index.js';
import { memoryStorage, serveSandbox, type Fault } from '../../src/providers/serve-sandbox.js';

const emulator: Emulator = {
  handle({ url, rawPath, body }, storage) {
    if (rawPath === '/bug') throw new Error('boom');
    storage.set(rawPath, Buffer.from(body).toString());
    return { status: 201, body: url.origin };
  },
  throttle: () => ({ status: 429 }),
};

async function serve(fault?: Fault) {
  const storage = memoryStorage();
  const served = await serveSandbox(emulator, storage, { fault: () => fault });
  onTestFinished(() => served.close());
  return { storage, url: served.url, put: (path: string) => fetch(served.url + path, { method: 'PUT', body: 'x' }) };
}

test('an emulator gets the path as sent, under its own address', async () => {
  const { storage, url, put } = await serve();
  expect(await (await put('//a%2Fb?c')).text()).toBe(url);
  expect(storage.get('//a%2Fb')).toBe('x');
});

test("an emulator's exception is a 500", async () => {
  expect((await (await serve()).put('/bug')).status).toBe(500);
});

test('a throttled request has no effect, and one whose reply is lost has', async () => {
  const [throttled, lossy] = [await serve('throttle'), await serve('lose-reply')];
  expect((await throttled.put('/a')).status).toBe(429);
  await expect(lossy.put('/a')).rejects.toThrow('fetch failed');
  expect([throttled.storage.keys(''), lossy.storage.keys('')]).toEqual([[], ['/a']]);
});
