/** Keeps addresses that users give away from the networks that only the server can reach. */
import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { error, Failure } from '../core/diagnostic.js';

function isListed(address: ipaddr.IPv4 | ipaddr.IPv6, entry: string): boolean {
  if (ipaddr.isValid(entry)) return ipaddr.process(entry).toString() === address.toString();
  if (!ipaddr.isValidCIDR(entry)) return false;
  const range = ipaddr.parseCIDR(entry);
  return range[0].kind() === address.kind() && address.match(range);
}

/**
 * The IP address to connect to for a host. It must be public, unless `allowed` has its name, its address or a range
 * that holds it. The caller must connect to the result, since a second look-up could give another address.
 */
export async function allowedAddress(hostname: string, allowed: readonly string[]): Promise<string> {
  const host = hostname.replace(/^\[|\]$/g, '').toLowerCase();
  const { address } = await lookup(host);
  const parsed = ipaddr.process(address);
  if (
    parsed.range() === 'unicast' ||
    allowed.some((entry) => entry.toLowerCase() === host || isListed(parsed, entry))
  ) {
    return address;
  }
  const hint = `If the server should reach it, an administrator can start the server with: --allow-network ${host}`;
  throw new Failure(error('usage', `${host} is in a private network, which the server may not reach`, { hint }));
}
