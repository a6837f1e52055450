import type { GenericResourceExpanded } from '@azure/arm-resources';
import { look, settle } from '../client/send.js';
import type { Call } from '../define.js';

const STORAGE_API_VERSION = '2025-06-01';

const isAccount = ({ type }: GenericResourceExpanded): boolean =>
  type?.toLowerCase() === 'microsoft.storage/storageaccounts';

async function listContents(call: Call, group: string): Promise<GenericResourceExpanded[]> {
  const { resources } = await call.client.resources();
  const doing = `list what is in the resource group "${group}"`;
  const listed = await look(call, doing, async (options) => {
    const items: GenericResourceExpanded[] = [];
    for await (const item of resources.listByResourceGroup(group, options)) items.push(item);
    return items;
  });
  const contents: GenericResourceExpanded[] = [];
  for (const item of listed ?? []) {
    const { id } = item;
    const gone =
      id !== undefined &&
      isAccount(item) &&
      !(await look(call, doing, (options) => resources.getById(id.slice(1), STORAGE_API_VERSION, options)));
    if (!gone) contents.push(item);
  }
  return contents;
}

/**
 * What deleting a group would take with it. Azure goes on listing a resource for a while after its deletion: a storage
 * account is asked directly, and anything else is given time to drop out.
 */
export async function groupContents(call: Call, group: string): Promise<string[]> {
  const contents = await settle(
    call,
    () => listContents(call, group),
    (items) => items.length === 0 || items.some(isAccount),
  );
  return contents.map(({ name, type }) => `"${name}" (${type})`);
}
