import { ProviderError } from '../../../src/plugin/index.js';

/** The error for an existing object that does not have our mark. `input` is the property that holds its name. */
export function alreadyExists(what: string, id: string, input: string): ProviderError {
  return new ProviderError(`${what} already exists, and this resource did not create it`, {
    code: 'already-exists',
    path: [input],
    hint: `Choose another ${input}, or manage the existing one by adding "import: ${id}" to the resource's options.`,
  });
}
