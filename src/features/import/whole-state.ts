/** Moving over from Terraform or Pulumi. The code loads when it is called. */
import { checked, CHOICE, PROJECT } from '../../project/check-options.js';
import { withoutWorkspace } from '../../project/workspace.js';
import type { StateImport, StateImportOptions } from './state-file/api.js';

const EXPECTED = { ...PROJECT, ...CHOICE, file: 'text', takeOver: 'true or false', signal: 'an object' } as const;

export async function importTerraformState(options: StateImportOptions): Promise<StateImport> {
  const { importState } = await import('./terraform/import-state.js');
  return withoutWorkspace(() => importState(checked('importTerraformState', options, EXPECTED)));
}

export async function importPulumiStack(options: StateImportOptions): Promise<StateImport> {
  const { importExport } = await import('./pulumi/import-export.js');
  return withoutWorkspace(() => importExport(checked('importPulumiStack', options, EXPECTED)));
}
