import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { unzip } from '../../platform/unzip.js';
import { isWithin } from '../../project/archives/list-folder.js';
import { programsIn } from '../../project/project-folder.js';
import { SOURCE_LIMITS } from '../protocol.js';

/** Unpacks a run's source into a new folder `root`, and gives the program's folder in it. */
export async function unpackSource(archive: string, root: string, folder: string): Promise<string> {
  mkdirSync(root);
  const hint = 'Send it again with the option --remote of a command, which makes the zip.';
  await unzip(archive, root, {
    maxFiles: SOURCE_LIMITS.files,
    maxMegabytes: SOURCE_LIMITS.megabytes,
    refusal: (cause) => new Failure(error('job-failed', `the program's zip was refused: ${cause}`, { hint })),
  });
  const dir = join(root, folder);
  // The search for a project goes upwards, and must not find another one.
  if (isWithin(root, dir) && programsIn(dir).length > 0) return dir;
  const where = folder ? `in the folder ${JSON.stringify(folder)}` : 'at the top';
  throw new Failure(
    error('no-project', `there is no drystone.yaml ${where} of the source`, {
      hint: "Check the folder in the stack's deployment settings.",
    }),
  );
}
