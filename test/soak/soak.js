// Kills the built CLI at seeded moments and checks what one plain rerun makes of it.
// docs/internals/testing.md gives the method.
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { createJiti } from 'jiti';

createRequire(import.meta.url)('../support/loopback-only.cjs');

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    store: { type: 'string', multiple: true, default: ['local', 's3'] },
  },
});
const [kills, seed] = [Number(values.kills), Number(values.seed)];
if (!(kills >= 1) || !Number.isInteger(seed) || values.store.some((store) => !['local', 's3'].includes(store))) {
  console.error('Usage: soak.js [--kills N] [--seed N] [--store local] [--store s3]');
  process.exit(1);
}

const { soakStore } = await createJiti(import.meta.url).import('./soak-store.ts');
const share = Math.ceil(kills / values.store.length);
const results = await Promise.all(values.store.map((store) => soakStore(store, share, seed, console.error)));
console.log(JSON.stringify({ seed, results }, null, 2));
process.exitCode = results.some(({ faults }) => faults.length > 0) ? 1 : 0;
