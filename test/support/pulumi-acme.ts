// The Pulumi provider in Go that tests use, and the folder in which it keeps its objects.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder, writeFiles } from './folder.js';
import { goProgram } from './pulumi.js';

const SOURCE = fileURLToPath(new URL('../integration/fixtures/pulumi-resource-acme', import.meta.url));

export const acmeProvider = () => goProgram(SOURCE);

export function acmeFolder() {
  const folder = tempFolder();
  const calls = join(folder, 'calls');
  return {
    folder,
    ids: () => readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? name.slice(0, -'.json'.length) : [])),
    read: (id: string) => JSON.parse(readFileSync(join(folder, `${id}.json`), 'utf8')),
    write: (id: string, object: object) => writeFiles(folder, { [`${id}.json`]: JSON.stringify(object) }),
    /** What the next creates and updates of a note do once they have saved it. */
    fault: (fault: 'halfway' | 'crash' | 'hang' | 'none') => writeFiles(folder, { fault }),
    /** The changes since this was last asked, such as `create a`. */
    takeCalls() {
      const lines = existsSync(calls) ? readFileSync(calls, 'utf8').trim().split('\n') : [];
      rmSync(calls, { force: true });
      return lines;
    },
  };
}
