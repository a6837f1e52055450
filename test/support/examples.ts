import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder } from './folder.js';

export const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));

/** A copy outside the checkout, without whatever state trying the example has left in it. */
export function copyExample(name: string) {
  const dir = tempFolder();
  cpSync(join(EXAMPLES, name), dir, { recursive: true, filter: (path) => basename(path) !== '.drystone' });
  return dir;
}
