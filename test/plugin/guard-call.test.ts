import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const source = (path: string) => JSON.stringify(fileURLToPath(new URL(`../../src/${path}`, import.meta.url)));

// Only a process of its own can run out of things to wait for.
test('calls that never settle end one after another, even with a sandbox being served', () => {
  const script = `
    const jiti = require(${JSON.stringify(createRequire(import.meta.url).resolve('jiti'))}).createJiti('/', { fsCache: false });
    const { guardCall } = jiti(${source('plugin/guard-call.ts')});
    const { serveSandbox, memoryStorage } = jiti(${source('providers/serve-sandbox.ts')});
    const hang = (what) => guardCall(() => new Promise(() => {}), { what, dir: '/' });
    (async () => {
      const { url } = await serveSandbox({ handle: () => ({ status: 204 }) }, memoryStorage());
      await fetch(url);
      const results = [await hang('first'), ...(await Promise.all([hang('second'), hang('third')]))];
      console.log(results.map(({ problems }) => problems[0].message).join(), process.listenerCount('beforeExit'));
    })();`;
  expect(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' })).toBe(
    'first never finished,second never finished,third never finished 0\n',
  );
});
