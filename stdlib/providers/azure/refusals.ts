import { ProviderError } from '../../../src/plugin/index.js';

const NAMES_SHOWN = 5;

/** `what` is such as `the queue "orders"`. */
export function notOurs(what: string, id: string): ProviderError {
  return new ProviderError(`${what} already exists, and was not created for this resource`, {
    code: 'already-exists',
    path: ['name'],
    hint: `Choose another name. To manage the existing one, add this under the resource's options: import: ${id}`,
  });
}

export function notEmpty(what: string, contents: readonly string[]): ProviderError {
  const more = contents.length > NAMES_SHOWN ? ' and more' : '';
  return new ProviderError(
    `${what} was not deleted, because it holds ${contents.slice(0, NAMES_SHOWN).join(', ')}${more}`,
    {
      code: 'not-empty',
      hint: 'Empty it first. Or, to delete its contents too, set "forceDestroy: true" on it, run "drystone up", and try again.',
    },
  );
}

export function vanished(what: string): ProviderError {
  return new ProviderError(`${what} no longer exists`, {
    code: 'not-found',
    hint: 'Run the command again to recreate it.',
  });
}

/** The first items of a list that pages: enough to tell the user what is in the way. */
export async function firstNames<T>(items: AsyncIterable<T>, name: (item: T) => string | undefined): Promise<string[]> {
  const names: string[] = [];
  for await (const item of items) {
    const text = name(item);
    if (text !== undefined && names.push(text) > NAMES_SHOWN) break;
  }
  return names;
}
