/** Installing and listing Terraform providers. Each function loads its code when it is called. */
import { checked, PROJECT } from '../../project/check-options.js';
import type { ProjectOptions } from '../../project/options.js';
import { Workspace, withoutWorkspace } from '../../project/workspace.js';
import { projectHandle } from '../../project/stack-names.js';
import type { AddProviderOptions, AddedProvider, ProviderEntry } from './types.js';

export type * from './types.js';

/** Installs a Terraform provider, declares it in the program unless it is there, and locks its version. */
export async function addProvider(options: AddProviderOptions): Promise<AddedProvider> {
  await withoutWorkspace(() =>
    checked('addProvider', options, {
      ...PROJECT,
      source: 'text',
      version: 'text',
      name: 'text',
      upgrade: 'true or false',
      signal: 'an object',
    }),
  );
  const { addProviderTo } = await import('./add-provider.js');
  return withoutWorkspace(() =>
    new Workspace(projectHandle(options)).run((workspace) => addProviderTo(workspace, options)),
  );
}

/** The providers that the program declares. */
export async function listProviders(options: ProjectOptions = {}): Promise<ProviderEntry[]> {
  const { listProvidersOf } = await import('./add-provider.js');
  return withoutWorkspace(() =>
    new Workspace(projectHandle(checked('listProviders', options, PROJECT))).run(listProvidersOf),
  );
}
