import { SIGN_IN_HINT } from '../../../../src/cloud/azure/credential.js';
import { SignInError } from '../../../../src/cloud/token-cache.js';
import { ProviderError, type ProviderErrorOptions } from '../../../../src/plugin/index.js';
import { failureOf, type Failure } from './failure.js';

export type Remedy = Pick<ProviderErrorOptions, 'code' | 'hint' | 'path'>;

const NAME_TAKEN: Remedy = {
  code: 'already-exists',
  path: ['name'],
  hint: 'The name of a storage account is unique across all of Azure. Choose another, or leave "name" out to generate one.',
};
const BAD_LOCATION: Remedy = {
  code: 'invalid-value',
  path: ['location'],
  hint: 'Choose another region. To list yours: az account list-locations',
};
const BAD_SUBSCRIPTION: Remedy = {
  code: 'no-credentials',
  hint: 'Check the provider\'s "subscription", and that you are signed in to its directory: az account list',
};
const BILLING: Remedy = { hint: 'The subscription is disabled. Its owner can reactivate it in the Azure portal.' };

const REMEDIES = new Map<string, Remedy>([
  ['StorageAccountAlreadyTaken', NAME_TAKEN],
  ['StorageAccountAlreadyExists', NAME_TAKEN],
  ['StorageAccountInAnotherResourceGroup', NAME_TAKEN],
  ['LocationNotAvailableForResourceGroup', BAD_LOCATION],
  ['LocationNotAvailableForResourceType', BAD_LOCATION],
  ['SubscriptionNotFound', BAD_SUBSCRIPTION],
  ['InvalidAuthenticationTokenTenant', BAD_SUBSCRIPTION],
  ['ReadOnlyDisabledSubscription', BILLING],
  [
    'ResourceGroupNotFound',
    {
      code: 'not-found',
      path: ['resourceGroup'],
      hint: 'Check the name. If this program creates the group, refer to it, as in "resourceGroup: ${my-group}".',
    },
  ],
  [
    'MissingSubscriptionRegistration',
    { hint: 'Register the storage service for this subscription: az provider register --namespace Microsoft.Storage' },
  ],
  [
    'ScopeLocked',
    {
      code: 'permission-denied',
      hint: 'Someone has locked it. Remove the lock under "Locks" in the Azure portal, and try again.',
    },
  ],
  [
    'RequestDisallowedByPolicy',
    { hint: "A policy of your organisation forbids this. Change the resource, or ask the subscription's owner." },
  ],
]);

function remedyFor({ status, code }: Failure): Remedy {
  const known = REMEDIES.get(code);
  if (known) return known;
  if (status === undefined) return { hint: 'Check your network connection, and run the command again.' };
  if (status === 401) return { code: 'no-credentials', hint: SIGN_IN_HINT };
  if (status === 403) {
    return {
      code: 'permission-denied',
      hint: "Ask the subscription's owner for a role that allows this, such as Contributor. A new role takes some minutes to work.",
    };
  }
  if (status === 429) return { hint: 'Azure is limiting requests. Wait some minutes, or use a lower --parallel.' };
  if (status >= 500) return { hint: "The fault is on Azure's side. Run the command again in a while." };
  if (status === 400) return { code: 'invalid-value', hint: 'Change the property that Azure names, and try again.' };
  return { hint: 'Look at the resource in the Azure portal, and run the command again once the cause is gone.' };
}

/** A remedy that depends on what was asked. It comes before the usual one. */
export type Advise = (failure: Failure, usual: Remedy | undefined) => Remedy | undefined;

/** `doing` finishes the sentence "could not". Any other error, such as a bug, is returned unchanged. */
export function explainFailure(thrown: unknown, doing: string, uncertain: boolean, advise?: Advise): unknown {
  if (thrown instanceof SignInError) {
    const code = thrown.reason === 'unreachable' ? 'provider-error' : 'no-credentials';
    return new ProviderError(thrown.message, { code, hint: thrown.hint, uncertain });
  }
  if (thrown instanceof ProviderError) {
    const { message, code, hint, path } = thrown;
    return uncertain ? new ProviderError(message, { code, hint, path, uncertain }) : thrown;
  }
  const failure = failureOf(thrown);
  // The SDK reports a long operation that ended badly as a plain error.
  const fromPoller = /^The long-running operation has failed|^Operation was canceled/.test(failure.message);
  if (failure.request === undefined && failure.code === '' && !fromPoller) return thrown;

  const said = failure.message.split(/\r?\nRequestId:/)[0]?.slice(0, 1000) ?? '';
  const code = failure.code === '' || said.includes(failure.code) ? '' : ` (${failure.code})`;
  const source = failure.status === undefined && !fromPoller ? 'Azure did not answer' : 'Azure says';
  // The SDK's error is not kept as the cause, because it holds the request with its token.
  return new ProviderError(`could not ${doing}. ${source}: ${said}${code}`, {
    ...(advise?.(failure, REMEDIES.get(failure.code)) ?? remedyFor(fromPoller ? { ...failure, status: 500 } : failure)),
    uncertain,
  });
}
