/** Installing Terraform providers, and moving over from Terraform. Each function loads its code when it is called. */
import { projectHandle } from '../../../api/project.js';
import { Session, withoutSession } from '../../../project/session.js';
import type { ProjectOptions } from '../../../deploy/types.js';
import type {
  AddedProvider,
  AddProviderOptions,
  ProviderEntry,
  TerraformImport,
  TerraformImportOptions,
} from './api.js';
import { checked, CHOICE, PROJECT } from '../../../project/check-options.js';

export type * from './api.js';

/** Installs a Terraform provider, declares it in the program unless it is there, and locks its version. */
export async function addProvider(options: AddProviderOptions): Promise<AddedProvider> {
  await withoutSession(() =>
    checked('addProvider', options, {
      ...PROJECT,
      source: 'text',
      version: 'text',
      name: 'text',
      upgrade: 'true or false',
      signal: 'an object',
    }),
  );
  const { addProviderTo } = await import('../../providers/add-provider.js');
  return withoutSession(() => new Session(projectHandle(options)).run((session) => addProviderTo(session, options)));
}

/** The providers that the program declares. */
export async function listProviders(options: ProjectOptions = {}): Promise<ProviderEntry[]> {
  const { listProvidersOf } = await import('../../providers/add-provider.js');
  return withoutSession(() =>
    new Session(projectHandle(checked('listProviders', options, PROJECT))).run(listProvidersOf),
  );
}

/** Writes a program and a state for all that a Terraform state file holds. It starts a project if there is none. */
export async function importTerraformState(options: TerraformImportOptions): Promise<TerraformImport> {
  const { importState } = await import('./import-state.js');
  return withoutSession(() =>
    importState(checked('importTerraformState', options, { ...PROJECT, ...CHOICE, file: 'text', signal: 'an object' })),
  );
}
