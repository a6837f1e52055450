// Measures the time from a keystroke to its diagnostics, through the real server:
//   npm run build && npx jiti test/bench/lsp.ts
// It ends with status 1 if the target is missed. Times mean little on a busy machine.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEditor } from '../support/lsp-client.js';

const RESOURCES = 200;
const TARGET_MS = 100;
const WARM_UP = 10;
const KEYSTROKES = 41;

/** Each table has an expression, and every tenth refers to the one before it. One misspelt key grows with each stroke. */
function program(stroke: number, withPlugin: boolean) {
  const tables = Array.from({ length: RESOURCES }, (_, index) => {
    const tag = index % 10 === 9 ? `table${index - 1}.name` : withPlugin ? '$same(stack)' : 'config.owner';
    return `  table${index}:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: id, type: string }
      tags:
        owner: team-\${${tag}}
${index === RESOURCES / 2 ? `      typo${stroke}: 1\n` : ''}`;
  });
  return `name: bench
config: { owner: { default: data } }
providers: { aws: { config: { region: eu-west-1 } } }
${withPlugin ? 'functions: { same: ./same.ts }' : ''}
resources:
${tables.join('')}`;
}

async function measure(title: string, stacks: string[], withPlugin: boolean) {
  const dir = mkdtempSync(join(tmpdir(), 'drystone-bench-'));
  mkdirSync(join(dir, 'stacks'));
  for (const stack of stacks) writeFileSync(join(dir, 'stacks', `${stack}.yaml`), 'sandbox: true\n');
  writeFileSync(join(dir, 'drystone.yaml'), program(0, withPlugin));
  const same =
    "import { defineFunction } from 'drystone';\nexport default defineFunction({ inputs: { text: 'string' }, run: ({ inputs }) => inputs.text });";
  writeFileSync(join(dir, 'same.ts'), same);
  const editor = await startEditor([dir]);
  const project = editor.project(dir);
  const times: number[] = [];
  for (let stroke = 0; stroke < WARM_UP + KEYSTROKES; stroke++) {
    const text = program(stroke, withPlugin);
    const start = performance.now();
    project.type('drystone.yaml', text);
    const found = await project.diagnostics('drystone.yaml', (all) => all.every(({ severity }) => severity === 1));
    times.push(performance.now() - start);
    if (found.length !== 1) throw new Error(`Expected one mistake, and got ${JSON.stringify(found.slice(0, 3))}`);
  }
  await editor.close();
  rmSync(dir, { recursive: true });
  const sorted = times.slice(WARM_UP).sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.9].map((part) => Math.round(sorted[Math.floor(part * KEYSTROKES)]!));
  console.log(`${title}: median ${median} ms, 90th percentile ${slow} ms, first check ${Math.round(times[0]!)} ms`);
  if (median! > TARGET_MS) process.exitCode = 1;
}

console.log(
  `${RESOURCES} resources, target ${TARGET_MS} ms, Node ${process.version}, load ${loadavg()[0]!.toFixed(1)}`,
);
await measure('one stack', ['dev'], false);
await measure('three stacks', ['dev', 'staging', 'prod'], false);
await measure('one stack, with a TypeScript function', ['dev'], true);
