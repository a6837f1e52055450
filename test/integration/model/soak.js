// The long run of the model. Faults go to standard error as they are found, and the counts to standard output.
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { createJiti } from 'jiti';

createRequire(import.meta.url)('../../support/loopback-only.cjs');

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '100' },
    seed: { type: 'string', default: '1' },
    tables: { type: 'string', multiple: true, default: ['on', 'off'] },
    life: { type: 'string' },
  },
});
const [kills, seed] = [Number(values.kills), Number(values.seed)];
const only = values.life === undefined ? undefined : Number(values.life);
const isCount = (number) => Number.isInteger(number) && number >= 1;
const knownTables = values.tables.every((tables) => tables === 'on' || tables === 'off');
if (!isCount(kills) || !isCount(only ?? 1) || !Number.isInteger(seed) || !knownTables) {
  console.error('Usage: soak.js [--kills N] [--seed N] [--tables on] [--tables off] [--life N]');
  process.exit(1);
}

const { longRun } = await createJiti(import.meta.url).import('./long-run.ts');
const share = Math.ceil(kills / values.tables.length);
const results = await Promise.all(
  values.tables.map((tables) => longRun({ seed, tables, kills: share, only, log: console.error })),
);
console.log(JSON.stringify({ seed, results }, null, 2));
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
