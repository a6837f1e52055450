/** Moving over from Terraform. The code loads when it is called. */
import { withoutWorkspace } from '../../../project/workspace.js';
import type { TerraformImport, TerraformImportOptions } from './api.js';
import { checked, CHOICE, PROJECT } from '../../../project/check-options.js';

export type * from './api.js';

/** Writes a program and a state for all that a Terraform state file holds. It starts a project if there is none. */
export async function importTerraformState(options: TerraformImportOptions): Promise<TerraformImport> {
  const { importState } = await import('./import-state.js');
  const expected = { ...PROJECT, ...CHOICE, file: 'text', takeOver: 'true or false', signal: 'an object' } as const;
  return withoutWorkspace(() => importState(checked('importTerraformState', options, expected)));
}
