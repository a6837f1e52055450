import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText } from '../../core/text.js';
import { removeDeployed } from '../../language/index.js';
import type { StackHandle } from '../../project/workspace.js';
import type { PlanInputs } from './plan-inputs.js';

/**
 * True for the stack file if only its note of the deployment differs from what `inputs` saw. That is no save: taken
 * for one, a destroy in another terminal would have everything created again.
 */
export function isOnlyNoted(file: string, inputs: PlanInputs, { dir, stack }: StackHandle): boolean {
  const before = inputs.seen(file);
  if (typeof stack !== 'string' || file !== resolve(dir, stack) || !before) return false;
  const bare = (bytes: Uint8Array): string => decodeText(removeDeployed(stack, bytes)).text.trim();
  try {
    return bare(before) === bare(readFileSync(file));
  } catch {
    return false;
  }
}
