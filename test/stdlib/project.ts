import { openStack } from '../../src/index.js';
import { tempFolder, writeFiles } from '../support/folder.js';

const HEAD = `name: shop
providers: { aws: { config: { region: eu-west-1 } }, azure: { config: { location: westeurope } }, gcp: { config: { location: EU } } }
`;

/** A sandbox stack on all three clouds. The program's own text starts on line 3. */
export async function sandboxProject(program: string, files: Record<string, string> = {}, name = 'dev') {
  const dir = tempFolder({ 'drystone.yaml': HEAD + program, [`stacks/${name}.yaml`]: 'sandbox: true', ...files });
  const stack = await openStack({ dir, stack: name });
  return {
    dir,
    stack,
    write: (text: string) => writeFiles(dir, { 'drystone.yaml': HEAD + text }),
    inputsOf: async (address: string) => (await stack.state.show(address))[0]?.inputs,
  };
}
