// Kills servers and runners at seeded moments of deployments. docs/server/operating.md gives the method.
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { LAYOUTS, soakServer, type Layout } from './soak-server.js';

createRequire(import.meta.url)('../support/loopback-only.cjs');

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '51' },
    seed: { type: 'string', default: '1' },
    lease: { type: 'string', default: '8' },
    layout: { type: 'string', multiple: true, default: Object.keys(LAYOUTS) },
  },
});
const [kills, seed, lease] = [values.kills, values.seed, values.lease].map(Number) as [number, number, number];
if (!(kills >= 1 && lease >= 1) || !Number.isInteger(seed) || values.layout.some((one) => !(one in LAYOUTS))) {
  console.error(`Usage: [--kills N] [--seed N] [--lease SECONDS] [--layout ${Object.keys(LAYOUTS).join('|')}]`);
  process.exit(1);
}

const share = Math.ceil(kills / values.layout.length);
const results = await Promise.all(values.layout.map((layout) => soakServer(layout as Layout, share, seed, lease)));
console.log(JSON.stringify({ seed, results }, null, 2));
process.exit(results.some(({ faults }) => faults.length > 0) ? 1 : 0);
