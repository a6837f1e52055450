/** Installing and listing Terraform providers, and fetching components. Each function loads its code when it is called. */
import { checked, PROJECT } from '../../project/check-options.js';
import type { ProjectOptions } from '../../project/options.js';
import { Workspace, withoutWorkspace } from '../../project/workspace.js';
import { projectHandle } from '../../project/stack-names.js';
import type {
  AddProviderOptions,
  AddedProvider,
  InstallComponentsOptions,
  InstalledComponent,
  ProviderEntry,
} from './types.js';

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

/** Fetches the program's components from git, and pins their commits. */
export async function installComponents(options: InstallComponentsOptions): Promise<InstalledComponent[]> {
  const { installComponentsOf } = await import('./install-components.js');
  return withoutWorkspace(() => {
    checked('installComponents', options, { ...PROJECT, repository: 'text', upgrade: 'true or false' });
    return new Workspace(projectHandle(options)).run((workspace) => installComponentsOf(workspace, options));
  });
}

const offline = (options: ProjectOptions): ProjectOptions => ({
  ...options,
  env: { ...(options.env ?? process.env), DRYSTONE_OFFLINE: '1' },
});

/** The providers that the program declares, and those that its components bring. */
export async function listProviders(options: ProjectOptions = {}): Promise<ProviderEntry[]> {
  const { listProvidersOf } = await import('./add-provider.js');
  return withoutWorkspace(() =>
    new Workspace(projectHandle(offline(checked('listProviders', options, PROJECT)))).run(listProvidersOf),
  );
}
