import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { removeDeployed } from '../../language/index.js';
import type { StackHandle } from '../session.js';
import type { PlanInputs } from './plan-inputs.js';

function differsOnlyInNote(path: string, inputs: PlanInputs): boolean {
  const bare = (bytes: Uint8Array): string => Buffer.from(removeDeployed(path, bytes)).toString().trim();
  try {
    return bare(inputs.read(path)) === bare(readFileSync(resolve(inputs.dir, path)));
  } catch {
    return false;
  }
}

/** The files that have changed since `inputs` saw them, but for the note that an apply writes in the stack file. */
export function savesSince(inputs: PlanInputs, { dir, stack }: StackHandle): string[] {
  const isOwn = (file: string): boolean =>
    typeof stack === 'string' && file === resolve(dir, stack) && differsOnlyInNote(stack, inputs);
  return inputs.changed().filter((file) => !isOwn(file));
}
