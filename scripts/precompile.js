// Stores V8's compiled code beside the joined files in a folder. V8 compiles a function when it is first called, so
// small commands are run first. Compiling every function instead would take twice as long to load.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PROGRAM = `name: warm-up
config:
  size: { default: 2, min: 1 }
resources:
  first: { type: core:Value, properties: { input: "\${stack = 'dev' ? config.size : 1}" } }
  others:
    type: core:Value
    forEach: [a, b]
    properties:
      input: \${each.key}-\${first.id}
outputs:
  ids: \${others.*.id}
`;
const COMMANDS = [['--help'], ['preview'], ['up', '--yes'], ['preview']];

/** Each command adds to what the earlier ones stored, and runs by itself since it ends its process. */
export function precompile(folder) {
  const cwd = mkdtempSync(join(tmpdir(), 'drystone-build-'));
  try {
    mkdirSync(join(cwd, 'stacks'));
    writeFileSync(join(cwd, 'stacks/dev.yaml'), '');
    writeFileSync(join(cwd, 'drystone.yaml'), PROGRAM);
    const env = { HOME: cwd, USERPROFILE: cwd, SystemRoot: process.env.SystemRoot };
    for (const words of COMMANDS) {
      execFileSync(process.execPath, [import.meta.filename, folder, ...words], { cwd, env, stdio: 'pipe' });
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  const [folder, ...words] = process.argv.slice(2);
  const { compiledPath, loaded, loadJoined } = createRequire(import.meta.url)(join(folder, 'load-joined.cjs'));
  process.on('exit', () => {
    for (const [file, { script }] of loaded) {
      writeFileSync(compiledPath(file), Buffer.concat([readFileSync(file), script.createCachedData()]));
    }
  });
  await loadJoined('main.cjs').main(words);
}
