// Uses the built package, so `dist/` must be fresh. `npm test` sees to that.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** Makes the checkout the `drystone` that code in this folder imports, as an install would. */
export function withPackage(dir: string) {
  mkdirSync(join(dir, 'node_modules'), { recursive: true });
  symlinkSync(CHECKOUT, join(dir, 'node_modules/drystone'), 'junction');
  return dir;
}

/** Runs Node in a folder, and gives its exit status and all that it printed. */
export function runNode(cwd: string, ...args: string[]): Promise<{ status: number; stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, args, { cwd, maxBuffer: 2 ** 26 }).then(
    (output) => ({ ...output, status: 0 }),
    ({ code, stdout, stderr }) => ({ status: code, stdout, stderr }),
  );
}
