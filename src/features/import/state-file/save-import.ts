import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure, hasErrors, type Diagnostic } from '../../../core/diagnostic.js';
import { valueAt } from '../../../core/path.js';
import { decodeText } from '../../../core/text.js';
import { entriesOf, isList, keysOf, mappingOf, type Json, type JsonObject, type Value } from '../../../core/value.js';
import { fromYaml, setConfigValue, setDeployed, setProgramEntry, toYaml } from '../../../language/index.js';
import { LOCK_FILE, lockTextWith } from '../../../providers/terraform/install/lock-file.js';
import type { Identity, State } from '../../../state/index.js';
import { encryptValue } from '../../../project/load-stack.js';
import { DATA_FOLDER } from '../../../project/project-folder.js';
import type { StackBackend } from '../../../deploy/storage/stack-backend.js';
import { writeChanges, type FileChanges } from '../../../project/file-changes.js';
import type { Destination } from './open-destination.js';

/** A new project gets the sections in its main file. An existing project gets them in a new file, which it includes. */
export function programChanges(
  { tool, workspace, programFile, fresh }: Destination,
  sections: Record<string, JsonObject>,
): FileChanges {
  const { files } = workspace;
  const filled = entriesOf(sections).filter(([, section]) => keysOf(section).length > 0);
  const text = filled.map(([key, section]) => toYaml({ [key]: section })).join('\n');
  const program = files.read(programFile);
  if (fresh.has(programFile)) return new Map([[programFile, Buffer.concat([program, Buffer.from(`\n${text}`)])]]);

  let path = `from-${tool}.yaml`;
  for (let count = 2; existsSync(join(files.dir, path)); count++) path = `from-${tool}-${count}.yaml`;
  const included = valueAt(fromYaml(decodeText(program).text), ['include']) ?? [];
  const include = [...(isList(included) ? included : [included]), path] as Json;
  return new Map([
    [path, Buffer.from(text)],
    [programFile, setProgramEntry(programFile, program, ['include'], include)],
  ]);
}

export interface Saving {
  readonly backend: StackBackend;
  /** The state that the import started from. */
  readonly before: State;
  readonly after: State & { readonly identity: Identity };
  readonly program: FileChanges;
  readonly secrets: ReadonlyMap<string, Value>;
}

function stackBytes({ workspace, stackFile, fresh }: Destination, { backend, after, secrets }: Saving): Uint8Array {
  const sealed = [...secrets].map(
    ([name, value]) => [name, { encrypted: encryptValue(backend.keyring, value) }] as const,
  );
  const start = workspace.files.read(stackFile);
  const bytes =
    fresh.has(stackFile) && sealed.length > 0
      ? Buffer.concat([start, Buffer.from(toYaml({ config: mappingOf(sealed) }))])
      : sealed.reduce((edited, [name, value]) => setConfigValue(stackFile, edited, name, value), start);
  return setDeployed(stackFile, bytes, { id: after.identity.lineage, state: backend.place });
}

/**
 * Writes the files first and then all resources in one state entry, because the next run would delete resources
 * that the program lacks. It returns the files that were written, and any warnings.
 */
export async function saveImport(destination: Destination, saving: Saving): Promise<[string[], Diagnostic[]]> {
  const { workspace, stackFile, locks } = destination;
  const { backend, before, after } = saving;
  const { dir } = workspace.handle;
  const hadData = existsSync(join(dir, DATA_FOLDER));
  let [locked, written]: [boolean, string[]] = [false, []];
  try {
    const [saved, unsaved] = await backend.locked('import', async ({ state, journal }) => {
      if (state.serial !== before.serial || state.identity?.lineage !== before.identity?.lineage) {
        throw new Failure(
          error('import-refused', 'the stack was changed in the meantime', { hint: 'Run the command again.' }),
        );
      }
      locked = true;
      backend.keyring.prepare();
      const changes = new Map([[stackFile, stackBytes(destination, saving)], ...saving.program]);
      if (locks.size > 0) changes.set(LOCK_FILE, Buffer.from(lockTextWith(dir, locks)));
      // Once this is in the store, the next run completes whatever this one fails to write after it.
      journal.record({ kind: 'identity', identity: after.identity });
      if (!(await journal.flush())) return false;
      writeChanges(workspace.files, changes);
      written = [...changes.keys()];
      journal.record({ kind: 'restore', state: after });
      return journal.flush();
    });
    if (!saved || hasErrors(unsaved)) throw new Failure(unsaved);
    return [written, unsaved];
  } catch (thrown) {
    if (locked && !hadData && written.length === 0) rmSync(join(dir, DATA_FOLDER), { recursive: true, force: true });
    throw thrown;
  }
}
