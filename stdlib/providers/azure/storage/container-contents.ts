import { ProviderError } from '../../../../src/plugin/index.js';
import { look } from '../client/send.js';
import type { Call } from '../define.js';
import { firstNames } from '../refusals.js';
import { keysIfAllowed } from './account-keys.js';
import type { ChildRequest } from './child-lifecycle.js';
import { getReadyAccount } from './locate-account.js';

const UNSEEN =
  'The account must accept this computer\'s network and, if its keys are switched off, you need the role Storage Blob Data Reader. To delete the container with whatever is in it, set "forceDestroy: true" on it and run "drystone up" first.';

/** What deleting a container would take with it. It throws if that cannot be seen. */
export async function containerContents(
  call: Call,
  [group, account, name]: ChildRequest['at'],
  label: string,
): Promise<string[]> {
  const parent = await getReadyAccount(call, group, account);
  if (!parent) return [];
  const { allowSharedKeyAccess = true, isHnsEnabled, primaryEndpoints } = parent.account;
  const key = allowSharedKeyAccess ? (await keysIfAllowed(call, parent)).primaryKey : undefined;
  const blobEndpoint = primaryEndpoints?.blob;
  if (blobEndpoint === undefined) throw new ProviderError(`Azure gave no address for ${label}`, { hint: UNSEEN });
  const blobs = await call.client.blobs({ account, blobEndpoint, name, key });
  try {
    const names = await look(call, `check that ${label} is empty`, ({ abortSignal }) =>
      // A data lake has no versions.
      firstNames(blobs.listBlobsFlat({ abortSignal, includeVersions: !isHnsEnabled }), (blob) => `"${blob.name}"`),
    );
    return [...new Set(names)];
  } catch (thrown) {
    if (!(thrown instanceof ProviderError)) throw thrown;
    throw new ProviderError(thrown.message, { code: thrown.code, hint: UNSEEN });
  }
}
