import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../core/text.js';
import { removeDeployed } from '../../language/index.js';
import type { StackHandle } from '../../project/workspace.js';
import type { PlanInputs } from './plan-inputs.js';

/**
 * True if the file is the stack file, and only its `deployed` entry has changed since `inputs` read it. Drystone writes
 * that entry itself. If it counted as a save, a destroy in another terminal would make the watch create everything again.
 */
export function onlyMarkerChanged(file: string, inputs: PlanInputs, { dir, stack }: StackHandle): boolean {
  const before = inputs.seen(file);
  if (typeof stack !== 'string' || file !== resolve(dir, stack) || !before) return false;
  const bare = (bytes: Uint8Array): string => decodeText(removeDeployed(stack, bytes)).text.trim();
  try {
    return bare(before) === bare(readFileSync(file));
  } catch {
    return false;
  }
}
