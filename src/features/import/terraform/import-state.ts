import { resolve } from 'node:path';
import type { Diagnostic } from '../../../core/diagnostic.js';
import { engineOptions } from '../../../deploy/plan-stack.js';
import { withEngine } from '../../../project/with-engine.js';
import { adoptObjects, sensitiveParts } from '../state-file/adopt-objects.js';
import type { StateImport, StateImportOptions } from '../state-file/api.js';
import { aboutSome, refuse, refuseManaged, startImport, writeProgram } from '../state-file/finish-import.js';
import { openDestination, type Destination } from '../state-file/open-destination.js';
import type { FileInstance } from '../state-file/types.js';
import { matchProviders, type TerraformMatch } from './match-providers.js';
import { BUILT_IN_SOURCE, readStateFile, type StateFile } from './read-state-file.js';

const isBuiltIn = ({ provider, status }: FileInstance): boolean =>
  provider.source === BUILT_IN_SOURCE && status !== 'data';

function specialCases({ instances }: StateFile): Diagnostic[] {
  const having = (status: FileInstance['status']): string[] =>
    instances.filter((one) => one.status === status && !isBuiltIn(one)).map(({ from }) => from);
  return [
    ...aboutSome(
      having('data'),
      'data sources were left out',
      'What they gave is written as fixed values. To read one afresh, add it under "lookups".',
    ),
    ...aboutSome(
      instances.filter(isBuiltIn).map(({ from }) => from),
      "Terraform's own resources were left out",
      'They exist only in state. The type core:Value does the same job.',
    ),
    ...aboutSome(
      having('tainted'),
      'tainted, and so replaced by the next up',
      'To keep one, run terraform untaint and import afresh.',
    ),
    ...aboutSome(
      having('deposed'),
      'replaced earlier, with an old copy that the next up deletes',
      'Terraform would have done the same.',
    ),
  ];
}

async function importInto(
  destination: Destination,
  file: StateFile,
  options: StateImportOptions,
): Promise<StateImport> {
  const { workspace } = destination;
  workspace.redactor.learn([file.instances.map(sensitiveParts), file.outputs.map(([, value]) => value)]);
  const managed = file.instances.filter((instance) => instance.status !== 'data' && !isBuiltIn(instance));
  if (managed.length === 0)
    throw refuse(`${options.file} holds no resources to import`, 'Check that it is the right file.');

  const importing = await startImport(destination, options, specialCases(file));
  const { prepared, program, before, taken, warnings } = importing;
  const groups = await withEngine(
    workspace,
    engineOptions(prepared, before, { signal: options.signal }),
    async (context) => {
      const providers = await matchProviders(managed, {
        prepared,
        program,
        state: before,
        context,
        versions: file.versions,
        warnings,
      });
      const adopted = await adoptObjects(managed, {
        describe: (instance, relations, key) =>
          (providers.get(instance.provider.address) as TerraformMatch).adapter.adopt({ ...instance, relations }, key),
        providers,
        taken,
        existing: before.objects,
        files: workspace.files,
        context,
        warnings,
      });
      await refuseManaged(adopted, before);
      return adopted;
    },
  );
  return writeProgram(importing, groups, file.outputs);
}

export function importState(options: StateImportOptions): Promise<StateImport> {
  const file = readStateFile(resolve(options.dir ?? '.', options.file), options.file);
  const destination = openDestination(options, 'terraform');
  return destination.workspace.run(() => importInto(destination, file, options));
}
