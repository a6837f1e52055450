import { readFileSync } from 'node:fs';
import { builtIn } from '../../stdlib/index.js';
import { templates } from '../../stdlib/templates/index.js';

/** Whether a YAML file declares a Terraform provider, itself or through a standard component. */
function usesTerraform(file: string | URL): boolean {
  const text = readFileSync(file, 'utf8');
  const components = Object.entries(builtIn.modules).filter(([name]) => text.includes(`type: std:${name}`));
  return text.includes('terraform:') || components.some(([, one]) => !('load' in one) && usesTerraform(one.file));
}

/** Such a template is deployed by the integration tests, which have the real providers. */
export const templateUsesTerraform = (name: string) => usesTerraform(templates.find((one) => one.name === name)!.file);
