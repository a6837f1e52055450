import { ProviderError } from '../../../src/plugin/index.js';

/** The refusal to take over something that bears no mark of ours. `input` is the property that names it. */
export function alreadyExists(what: string, id: string, input: string): ProviderError {
  return new ProviderError(`${what} already exists, and this resource did not create it`, {
    code: 'already-exists',
    path: [input],
    hint: `Choose another ${input}, or manage the existing one by adding "import: ${id}" to the resource's options.`,
  });
}
