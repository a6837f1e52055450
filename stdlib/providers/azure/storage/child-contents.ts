/** What deleting a container or a share would take with it. These throw if they cannot list the contents. */
import type { StorageAccount } from '@azure/arm-storage';
import { ProviderError } from '../../../../src/plugin/index.js';
import type { ChildAccess } from '../client/azure.js';
import { look } from '../client/send.js';
import type { Call } from '../define.js';
import { firstNames } from '../refusals.js';
import { keysIfAllowed } from './account-keys.js';
import type { ChildRequest } from './child-lifecycle.js';
import { getReadyAccount } from './locate-account.js';

const READER_ROLES = { blob: 'Storage Blob Data Reader', file: 'Storage File Data Privileged Reader' };

async function contents(
  call: Call,
  [group, account, name]: ChildRequest['at'],
  label: string,
  service: keyof typeof READER_ROLES,
  list: (access: ChildAccess, signal: AbortSignal, parent: StorageAccount) => Promise<string[]>,
): Promise<string[]> {
  const parent = await getReadyAccount(call, group, account);
  if (!parent) return [];
  const hint = `The account must accept this computer's network and, if its keys are switched off, you need the role ${READER_ROLES[service]}. To delete it with whatever is in it, set "forceDestroy: true" on it and run "drystone up" first.`;
  const { allowSharedKeyAccess = true, primaryEndpoints } = parent.account;
  const key = allowSharedKeyAccess ? (await keysIfAllowed(call, parent)).primaryKey : undefined;
  const serviceUrl = primaryEndpoints?.[service];
  if (serviceUrl === undefined) throw new ProviderError(`Azure gave no address for ${label}`, { hint });
  try {
    const names = await look(call, `check that ${label} is empty`, ({ abortSignal }) =>
      list({ account, serviceUrl, name, key }, abortSignal, parent.account),
    );
    return [...new Set(names)];
  } catch (thrown) {
    if (!(thrown instanceof ProviderError)) throw thrown;
    throw new ProviderError(thrown.message, { code: thrown.code, hint });
  }
}

export function containerContents(call: Call, at: ChildRequest['at'], label: string): Promise<string[]> {
  return contents(call, at, label, 'blob', async (access, abortSignal, { isHnsEnabled }) => {
    // A data lake has no versions.
    const options = { abortSignal, includeVersions: !isHnsEnabled, includeUncommitedBlobs: true };
    return firstNames((await call.client.blobs(access)).listBlobsFlat(options), (blob) => `"${blob.name}"`);
  });
}

export function shareContents(call: Call, at: ChildRequest['at'], label: string): Promise<string[]> {
  return contents(call, at, label, 'file', async (access, abortSignal) => {
    const xml = await call.client.listFiles(access, abortSignal);
    if (!xml.includes('<Entries')) throw new ProviderError(`Azure gave no list of the files in ${label}`);
    const names = [...xml.matchAll(/<Name\b[^>]*>([^<]*)/g)].map(([, name]) => `"${name}"`);
    // A page can be empty although more follow.
    return names.length === 0 && /<NextMarker>[^<]/.test(xml) ? ['files'] : names;
  });
}
