import { formatAddress, parseAddress, type Address } from '../core/address.js';
import { addressOfUrn } from './addresses.js';

/**
 * The name by which a Pulumi provider knows a resource: `queues[orders]` is `queues-orders`. A resource of a Pulumi
 * program or component keeps the name that it was given there.
 */
export function nameOfAddress(address: Address, token: string): string {
  const parts = parseAddress(address) ?? [{ name: address }];
  const name = parts.at(-1)?.key;
  if (name !== undefined && formatAddress(parts.slice(-1)) === addressOfUrn({ parents: [], type: token, name })) return name;
  return parts.flatMap((part) => (part.key === undefined ? [part.name] : [part.name, part.key])).join('-');
}
