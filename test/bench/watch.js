// Measures the time from a save to the rendered plan, and memory over many saves. It needs a build:
//   npm run build && node test/bench/watch.js
// It ends with status 1 if a target is missed. Times mean little on a busy machine.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { openStack, watchStack } from '../../dist/src/index.js';
import { renderPlan } from '../../dist/src/ui/render-plan.js';
import { PLAIN } from '../../dist/src/ui/style.js';

const TIMED_SAVES = 31;
const TARGETS = [
  { resources: 100, milliseconds: 100 },
  { resources: 1000, milliseconds: 300 },
];
const MEMORY = { resources: 100, warmUp: 100, saves: 500, pluginEvery: 5, megabytes: 3 };

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

/** Each table has an expression, and every tenth refers to the one before it. One tag holds the save's number. */
function program(resources, save) {
  const tables = Array.from(
    { length: resources },
    (_, index) => `  table${index}:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: id, type: string }
      tags:
        team: \${${index === 1 ? '$team()' : 'config.team'}}
        note: ${index === 0 ? `save-${save}` : index % 10 === 0 ? `\${table${index - 1}.name}` : 'none'}
`,
  );
  return `name: bench
config:
  team: { default: shop }
functions:
  team: ./team.ts
providers:
  aws: { config: { region: eu-west-1 } }
resources:
${tables.join('')}`;
}

const PLUGIN = `import { defineFunction } from 'drystone';
import { label } from './label.js';
export default defineFunction({ run: (): string => label });
`;
const label = (save) => `export const label: string = 'save-${save}';\n`;

/** Gives `work` a function that saves a file, and resolves when the plan that shows it has been rendered. */
async function watching(resources, { deployed, isolate }, work) {
  const dir = mkdtempSync(join(tmpdir(), 'drystone-bench-'));
  const write = (path, text) => writeFileSync(join(dir, path), text);
  mkdirSync(join(dir, 'stacks'));
  write('stacks/dev.yaml', 'sandbox: true\n');
  write('drystone.yaml', program(resources, 0));
  write('team.ts', PLUGIN);
  write('label.ts', label(0));
  const env = { HOME: dir };
  let watcher;
  try {
    if (deployed) await (await openStack({ dir, env })).up();
    let receive;
    const next = async () => {
      const update = await new Promise((resolve) => (receive = resolve));
      if (update.type !== 'plan') throw new Error(JSON.stringify(update.diagnostics));
      return { report: update.report, rendered: renderPlan(update.report, PLAIN) };
    };
    const first = next();
    watcher = await watchStack({ dir, env, isolate, onUpdate: (update) => receive(update) });
    await first;

    let saves = 0;
    return await work(async (inPlugin = false) => {
      saves++;
      const [path, text] = inPlugin ? ['label.ts', label(saves)] : ['drystone.yaml', program(resources, saves)];
      await sleep(20);
      const started = performance.now();
      write(path, text);
      const { report, rendered } = await next();
      const wall = performance.now() - started;
      if (!JSON.stringify(report).includes(`"save-${saves}"`)) throw new Error(`Save ${saves} is not in:\n${rendered}`);
      return wall;
    });
  } finally {
    await watcher?.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function conclude(text, met) {
  console.log(`${text}: ${met ? 'met' : 'MISSED'}`);
  if (!met) process.exitCode = 1;
}

async function measureTime({ resources, milliseconds }, deployed) {
  const samples = [];
  await watching(resources, { deployed }, async (save) => {
    while (samples.length < TIMED_SAVES) samples.push(await save());
  });
  const wall = Math.round(median(samples));
  const subject = `${resources} ${deployed ? 'deployed' : 'new'} resources`;
  conclude(`${subject}: median ${wall} ms, target ${milliseconds} ms`, wall <= milliseconds);
}

async function measureMemory({ resources, warmUp, saves, pluginEvery, megabytes }) {
  const sizes = [];
  // The caches have to be in this process for its heap to show them.
  await watching(resources, { deployed: true, isolate: false }, async (save) => {
    for (let count = 1; count <= warmUp + saves; count++) {
      await save(count % pluginEvery === 0);
      if (count < warmUp || count % 100 !== 0) continue;
      collect();
      await sleep(50);
      collect();
      const { heapUsed, external } = process.memoryUsage();
      sizes.push((heapUsed + external) / 2 ** 20);
    }
  });
  const shown = sizes.map((size) => size.toFixed(1)).join(', ');
  const subject = `memory at every 100th of ${saves} saves, one in ${pluginEvery} to a plugin`;
  conclude(`${subject}: ${shown} MB, target under ${megabytes} MB of growth`, sizes.at(-1) - sizes[0] < megabytes);
}

const [only] = process.argv.slice(2);
console.log(`Node ${process.version}, load ${loadavg()[0].toFixed(1)}`);
if (only !== 'memory')
  for (const target of TARGETS) for (const deployed of [false, true]) await measureTime(target, deployed);
if (only !== 'time') await measureMemory(MEMORY);
