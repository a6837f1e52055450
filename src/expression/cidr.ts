import { isIPv4, isIPv6 } from 'node:net';
import { FunctionError } from './function-error.js';

const EXAMPLE = "For example, $cidrSubnet('10.0.0.0/16', 8, 2) gives 10.0.2.0/24.";

function parseIPv4(address: string): bigint {
  return address.split('.').reduce((total, part) => (total << 8n) | BigInt(part), 0n);
}

/** The URL parser gives the one standard spelling: lower case, no dotted part, and the longest run of zeros as `::`. */
function normalIPv6(address: string): string {
  return new URL(`http://[${address}]`).hostname.slice(1, -1);
}

function parseIPv6(address: string): bigint {
  const [head = [], tail = []] = normalIPv6(address)
    .split('::')
    .map((side) => (side ? side.split(':') : []));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

function formatAddress(address: bigint, width: number): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join('.');
  return normalIPv6(
    address
      .toString(16)
      .padStart(32, '0')
      .replace(/.{4}(?!$)/g, '$&:'),
  );
}

interface Network {
  /** Its first address. */
  readonly network: bigint;
  /** The bits of an address, and those of them that are fixed. */
  readonly width: number;
  readonly prefix: number;
}

function parseNetwork(cidr: string, hint: string): Network {
  const [, address = '', digits] = /^([^/%]+)\/(\d{1,3})$/.exec(cidr) ?? [];
  const width = isIPv4(address) ? 32 : isIPv6(address) ? 128 : 0;
  const prefix = Number(digits);
  if (width === 0 || prefix > width) {
    throw new FunctionError(`${JSON.stringify(cidr)} is not a network in the form address/length`, { hint });
  }
  const hostBits = BigInt(width - prefix);
  const network = ((width === 32 ? parseIPv4(address) : parseIPv6(address)) >> hostBits) << hostBits;
  return { network, width, prefix };
}

/** The address with this number in a network. A negative number counts back from its end. */
export function cidrHost(cidr: string, index: number): string {
  const { network, width, prefix } = parseNetwork(cidr, "For example, $cidrHost('10.0.2.0/24', 5) gives 10.0.2.5.");
  const hosts = 1n << BigInt(width - prefix);
  if (!Number.isSafeInteger(index) || BigInt(index) >= hosts || BigInt(index) < -hosts) {
    const hint = `Give a whole number from 0 to ${hosts - 1n}, or -1 for the last address.`;
    throw new FunctionError(`${cidr} has no address number ${index}`, { hint });
  }
  return formatAddress(network + ((BigInt(index) + hosts) % hosts), width);
}

/** Splits a network into 2^newBits equal parts, and gives the one at `index`. */
export function cidrSubnet(cidr: string, newBits: number, index: number): string {
  const { network, width, prefix } = parseNetwork(cidr, EXAMPLE);
  if (!Number.isSafeInteger(newBits) || newBits < 0 || prefix + newBits > width) {
    throw new FunctionError(`${cidr} cannot be made ${newBits} bits longer`, {
      hint: `Give a whole number from 0 to ${width - prefix}.`,
    });
  }
  const subnets = 1n << BigInt(newBits);
  if (!Number.isSafeInteger(index) || index < 0 || BigInt(index) >= subnets) {
    const hint = `Give a whole number from 0 to ${subnets - 1n}, or add more bits.`;
    throw new FunctionError(`${cidr} has no subnet number ${index} when it is made ${newBits} bits longer`, { hint });
  }
  const hostBits = BigInt(width - prefix);
  return `${formatAddress(network | (BigInt(index) << (hostBits - BigInt(newBits))), width)}/${prefix + newBits}`;
}
