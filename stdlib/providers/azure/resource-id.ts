import { ProviderError } from '../../../src/plugin/index.js';
import type { Call } from './define.js';

export const ACCOUNTS_PATH = 'providers/Microsoft.Storage/storageAccounts';

/** What the id of one type looks like. */
export interface IdForm {
  readonly noun: string;
  /** What follows the subscription, with `<...>` for each name. */
  readonly path: string;
  /** The pattern of each name. They keep out `..`, which a URL would take as a step to another resource. */
  readonly names: readonly string[];
}

export function formatId({ client }: Call, form: IdForm, names: readonly string[]): string {
  let next = 0;
  return `/subscriptions/${client.subscription}/${form.path.replaceAll(/<\w+>/g, () => names[next++] ?? '')}`;
}

/** The names in an id, in order. An id in another subscription is refused, since here it would look as if gone. */
export function parseId({ client }: Call, form: IdForm, id: string): string[] {
  const path = form.path.replaceAll('.', '\\.').replaceAll(/<\w+>/g, '([^/]+)');
  const [, subscription, ...names] = new RegExp(`^/subscriptions/([^/]+)/${path}/?$`, 'i').exec(id) ?? [];
  const valid = form.names.every((pattern, index) => new RegExp(pattern, 'i').test(names[index] ?? ''));
  if (subscription === undefined || !valid) {
    throw new ProviderError(`"${id}" is not the id of a ${form.noun}`, {
      code: 'invalid-value',
      hint: `The id looks like /subscriptions/${client.subscription}/${form.path}`,
    });
  }
  if (subscription.toLowerCase() !== client.subscription) {
    throw new ProviderError(
      `this ${form.noun} is in the subscription ${subscription}, but the provider works in ${client.subscription}`,
      { code: 'invalid-value', hint: `Use a provider whose "subscription" is ${subscription}.` },
    );
  }
  return names;
}
